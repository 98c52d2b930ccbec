"""Train the recurrent network with PyTorch. mixing/_recurrent.pyx runs the same network."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from ngram.errors import OptionError
from ngram.markers import BOS
from ngram.store.metadata import RecurrentShape

Floats = NDArray[np.float32]
Batch = tuple[NDArray[np.uint16], NDArray[np.uint16]]
"""The tokens that are read and those that follow them, with a column for each stream of text."""

# Chosen by perplexity on slices of the training text.
_RATE = 0.005
_EMBEDDING_RATE = 0.012
_EMBEDDING_SPREAD = 0.05
_WARM_UP = 20  # steps
_LONGEST_GRADIENT = 0.5
# The softmax is over the batch's own words, the commonest ones, and about this many others.
_ALWAYS_SAMPLED = 512
_SAMPLED = 1024
# PyTorch keeps a kernel for each size of matrix, so `<s>`, which never follows, rounds sizes up.
_CHOSEN_STRIDE = 128


class Schedule(NamedTuple):
    steps: int
    steps_per_epoch: float
    tokens_per_step: int
    dropout: float


class Lstm(nn.Module):  # type: ignore[misc]
    """One LSTM layer, whose embeddings also give the output's logits."""

    def __init__(self, shape: RecurrentShape, frequencies: NDArray[np.float64]) -> None:
        super().__init__()
        width, hidden = shape["width"], shape["hidden"]
        self.embeddings = nn.Parameter(_EMBEDDING_SPREAD * torch.randn(shape["shortlist"], width))
        self.biases = nn.Parameter(torch.tensor(np.log(frequencies), dtype=torch.float32))
        self.lstm = nn.LSTM(width, hidden)
        self.projection = nn.Linear(hidden, width)
        with torch.no_grad():  # the forget gate starts open, so that distant words can be learned
            self.lstm.bias_ih_l0[hidden : 2 * hidden] += 1

    def forward(
        self, embedded: Tensor, state: tuple[Tensor, ...] | None = None, dropout: float = 0
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        """Return the vector that predicts each next token, and the state after the last."""
        inputs = _dropped(functional.layer_norm(embedded, embedded.shape[-1:]), dropout)
        outputs, after = self.lstm(inputs, state)
        return self.projection(_dropped(outputs, dropout)), tuple(each.detach() for each in after)

    def layers(self) -> dict[str, tuple[Floats, Floats]]:
        """Return the weights and the biases of each layer, as native code takes them."""
        found = {name: each.cpu().numpy() for name, each in self.state_dict().items()}
        gates = np.hstack([found["lstm.weight_ih_l0"], found["lstm.weight_hh_l0"]])
        return {
            "words": (found["embeddings"], found["biases"]),
            "gates": (gates, found["lstm.bias_ih_l0"] + found["lstm.bias_hh_l0"]),
            "projection": (found["projection.weight"], found["projection.bias"]),
        }


def _dropped(values: Tensor, dropout: float) -> Tensor:
    """Drop the same units at every step of a stream."""
    if not dropout:
        return values
    kept = torch.rand(values.shape[1:]) >= dropout
    return values * (kept / (1 - dropout)).to(values)


class _SampledSoftmax:
    """Chooses the words that each batch's targets compete with."""

    def __init__(self, frequencies: NDArray[np.float64], targets: int) -> None:
        self._random = np.random.default_rng(0)
        self._chances = np.ones(len(frequencies))
        others = np.sqrt(frequencies[_ALWAYS_SAMPLED:])
        self._chances[_ALWAYS_SAMPLED:] = np.minimum(_SAMPLED * others / (others.sum() or 1), 1)
        included = 1 - (1 - self._chances) * (1 - frequencies) ** targets
        self.corrections = -np.log(included).astype(np.float32)
        """What to add to each word's logit, to make up for how seldom it is chosen."""

    def choose(self, targets: NDArray[np.uint16]) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
        """Return the chosen words, and each target's place among them."""
        chosen = self._random.random(len(self._chances)) < self._chances
        chosen[targets] = True
        words = np.flatnonzero(chosen)
        words = np.pad(words, (0, -len(words) % _CHOSEN_STRIDE), constant_values=BOS)
        return words, (np.cumsum(chosen, dtype=np.int64) - 1)[targets]


def chosen_device(name: str | None) -> torch.device:
    """Return the device of that name, or else a GPU if there is one."""
    gpu = torch.accelerator.current_accelerator(check_available=True)
    if name is None:
        return gpu or torch.device("cpu")
    names = ["cpu"]
    if gpu:
        names += [gpu.type, *(f"{gpu.type}:{n}" for n in range(torch.accelerator.device_count()))]
    if name not in names:
        raise OptionError(f"--device {name}: PyTorch finds none here; give {' or '.join(names)}")
    return torch.device(name)


@contextmanager
def _own_settings(threads: int, seed: int) -> Iterator[None]:
    """Set PyTorch's threads and random numbers, and give the caller's back afterwards."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng(devices=[]), torch.enable_grad():
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(before)


def _optimiser(network: Lstm, schedule: Schedule) -> torch.optim.AdamW:
    """Make an optimiser whose weight decay forgets in about an epoch, whatever the text's size."""
    parameters = list(network.parameters())
    matrices = [each for each in parameters if each.ndim == 2 and each is not network.embeddings]
    biases = [each for each in parameters if each.ndim == 1]
    forgotten = 1 / schedule.steps_per_epoch
    groups = [
        {"params": each, "lr": rate, "weight_decay": decays * forgotten / rate}
        for each, rate, decays in [
            (matrices, _RATE, True),
            ([network.embeddings], _EMBEDDING_RATE, True),
            (biases, _EMBEDDING_RATE, False),
        ]
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)


def train(
    shape: RecurrentShape,
    frequencies: NDArray[np.float64],
    batches: Iterable[Batch],
    schedule: Schedule,
    device: torch.device,
    threads: int,
) -> Lstm:
    """Take a step for each batch. Each continues the streams of the one before."""
    # 16-bit floats double the speed of a processor that has instructions for them.
    halved = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    softmax = _SampledSoftmax(frequencies, schedule.tokens_per_step)
    corrections, state = torch.from_numpy(softmax.corrections).to(device), None
    with _own_settings(threads, seed=0):
        network = Lstm(shape, frequencies)
        network.to(device)
        optimiser = _optimiser(network, schedule)
        rates = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / _WARM_UP, 1 - step / schedule.steps)
        )
        for read, following in batches:
            words, targets = softmax.choose(following.ravel())
            # One lookup serves both the inputs and the outputs, so that it has one gradient.
            ids = torch.from_numpy(np.concatenate([read.ravel(), words])).to(device)
            rows = functional.embedding(ids, network.embeddings)
            biases = (network.biases + corrections)[ids[read.size :]]
            embedded, chosen = rows.split([read.size, len(words)])
            with torch.autocast("cpu", torch.bfloat16, enabled=halved):
                vectors, state = network(embedded.view(*read.shape, -1), state, schedule.dropout)
                logits = functional.linear(vectors.flatten(0, 1), chosen, biases)
            loss = functional.cross_entropy(logits, torch.from_numpy(targets).to(device))
            loss.backward()
            nn.utils.clip_grad_norm_(network.lstm.parameters(), _LONGEST_GRADIENT)
            optimiser.step()
            optimiser.zero_grad()
            rates.step()
    return network
