"""Read the shape of a Llama network from its config.json, and check it."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.errors import ModelFileError

# The most subwords that the network sees. A longer window costs time and memory for each typist.
MAX_WINDOW = 512

# Settings with the one value that the graph computes, which is also their default.
_FIXED = {
    "hidden_act": "silu",
    "attention_bias": False,
    "mlp_bias": False,
    "rope_interleaved": False,
    "partial_rotary_factor": 1,
    "quantization_config": None,
    "auto_map": None,
}


class Architecture(NamedTuple):
    size: int
    width: int
    inner_width: int
    layers: int
    heads: int
    key_heads: int
    head_width: int
    epsilon: float
    tied: bool
    start: int
    window: int
    frequencies: list[float]

    @property
    def cache_shape(self) -> tuple[int, ...]:
        """The shape of a layer's cached keys or values. The last position is for padding."""
        return (1, self.key_heads, self.window + 1, self.head_width)


def read_architecture(name: str, config: dict[str, Any]) -> Architecture:
    """Read a network's shape from its configuration.

    A missing or senseless value raises KeyError, TypeError, ValueError or ArithmeticError.
    """
    if config.get("model_type") != "llama":
        raise _unsupported(name, "the architecture", config.get("model_type"))
    for setting, value in _FIXED.items():
        if config.get(setting, value) != value:
            raise _unsupported(name, setting, config[setting])

    def count(setting: str, default: int | None = None) -> int:
        value = config.get(setting) or default
        if not isinstance(value, int) or value < 1:
            raise ValueError(f"{setting} is {config.get(setting)}")
        return value

    width, heads = count("hidden_size"), count("num_attention_heads")
    head_width = count("head_dim", width // heads)
    if head_width % 16:  # GroupQueryAttention rotates no other
        raise _unsupported(name, "a head size of", head_width)
    start = config.get("bos_token_id", 1)
    architecture = Architecture(
        size=count("vocab_size"),
        width=width,
        inner_width=count("intermediate_size"),
        layers=count("num_hidden_layers"),
        heads=heads,
        key_heads=count("num_key_value_heads", heads),
        head_width=head_width,
        epsilon=float(config.get("rms_norm_eps", 1e-6)),
        tied=bool(config.get("tie_word_embeddings")),
        start=int(config["eos_token_id"] if start is None else start),
        window=min(MAX_WINDOW, count("max_position_embeddings", 2048)),
        frequencies=_frequencies(name, config, head_width).tolist(),
    )
    if heads % architecture.key_heads or not 0 <= architecture.start < architecture.size:
        raise ValueError("its settings contradict each other")
    if architecture.window < 2:
        raise _unsupported(name, "max_position_embeddings", architecture.window)
    return architecture


def _frequencies(name: str, config: dict[str, Any], head_width: int) -> NDArray[np.float64]:
    """Give the angle by which each pair of a head's values turns from one position to the next."""
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    if rope.get("partial_rotary_factor", 1) != 1:
        raise _unsupported(name, "partial_rotary_factor", rope["partial_rotary_factor"])
    base = float(rope.get("rope_theta", config.get("rope_theta", 10_000)))
    plain = np.array([math.pow(base, -pair / head_width) for pair in range(0, head_width, 2)])
    match rope.get("rope_type", rope.get("type", "default")):
        case "default" | "dynamic":  # which differ only past max_position_embeddings
            return plain
        case "linear":
            return np.asarray(plain * (1 / float(rope["factor"])))
        case "llama3":
            turns = plain * float(rope["original_max_position_embeddings"]) / (2 * math.pi)
            kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
            return np.asarray(plain * (kept + (1 - kept) * (1 / float(rope["factor"]))))
        case other:
            raise _unsupported(name, "the rope scaling", other)


def _unsupported(name: str, setting: str, value: object) -> ModelFileError:
    return ModelFileError(
        f"{name}: has {setting} {value!r}, which is not supported; "
        "choose a plain Llama network, such as HuggingFaceTB/SmolLM2-360M"
    )
