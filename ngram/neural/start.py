"""Run the network on the start token without quantisation.

Networks give their first position activations in the thousands, which magnify the rounding of
the weights, and every later subword attends to it.
"""

from collections.abc import Iterator

import numpy as np

from ngram.neural.checkpoint import EMBEDDINGS, Checkpoint, Floats
from ngram.neural.graph import spread


def start_pass(checkpoint: Checkpoint) -> Iterator[Floats]:
    """Yield the start token's keys and values for each layer, and then its logits.

    Position 0 is not rotated, and attends only to itself.
    """
    shape = checkpoint.architecture

    def normalised(values: Floats, norm: str) -> Floats:
        gains = checkpoint.tensor(f"{norm}.weight", values.shape)
        return np.asarray(values * gains / np.sqrt(np.mean(values**2) + shape.epsilon))

    def project(values: Floats, name: str, rows: int) -> Floats:
        return checkpoint.tensor(f"{name}_proj.weight", (rows, len(values))) @ values

    row = slice(shape.start, shape.start + 1)
    [residual] = checkpoint.tensor(f"{EMBEDDINGS}.weight", (shape.size, shape.width), row)
    for layer in (f"model.layers.{number}" for number in range(shape.layers)):
        normal = normalised(residual, f"{layer}.input_layernorm")
        keys, values = (
            project(normal, f"{layer}.self_attn.{part}", shape.key_heads * shape.head_width)
            for part in "kv"
        )
        yield from (keys, spread(values, shape.head_width))
        attended = values.reshape(shape.key_heads, -1).repeat(shape.heads // shape.key_heads, 0)
        residual = residual + project(attended.ravel(), f"{layer}.self_attn.o", shape.width)
        normal = normalised(residual, f"{layer}.post_attention_layernorm")
        gate = project(normal, f"{layer}.mlp.gate", shape.inner_width)
        up = project(normal, f"{layer}.mlp.up", shape.inner_width)
        silu = gate * (1 + np.tanh(gate / 2)) / 2
        residual = residual + project(silu * up, f"{layer}.mlp.down", shape.width)
    normal = normalised(residual, "model.norm")
    yield from (rows @ normal for rows in checkpoint.rows(checkpoint.head, shape.size, shape.width))
