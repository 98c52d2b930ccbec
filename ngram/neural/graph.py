"""A Llama network as an ONNX graph with 8-bit weights.

The operators are described in onnxruntime's docs/ContribOperators.md. The kernels round each
block of activations to 8 bits too, where one huge value would drown the rest. So a Hadamard matrix
H first spreads it over its block: xWᵀ = (xH)(WH)ᵀ, as in Ashkboos et al. 2024, QuaRot.
"""

import math
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from ngram.neural.checkpoint import EMBEDDINGS, Checkpoint, Floats

_BLOCK = 128  # weights that share a scale; with 64, a pass takes a quarter longer
_ACCURACY_LEVEL = 4  # ONNX Runtime's name for 8-bit activations
_ALIGNMENT = 64
_CONTRIB = "com.microsoft"


class GraphWriter:
    """Writes weights to a stream, for a graph that will find them in the file `location`."""

    def __init__(self, checkpoint: Checkpoint, stream: IO[bytes], location: str) -> None:
        self._checkpoint = checkpoint
        self._shape = checkpoint.architecture
        self._stream = stream
        self._location = location
        self._nodes: list[NodeProto] = []
        self._tensors: list[TensorProto] = []

    def write_embeddings(self) -> None:
        """Write a row of float32 for each subword. A session reads only the rows that it needs."""
        for rows in self._checkpoint.rows(EMBEDDINGS, self._shape.size, self._shape.width):
            self._stream.write(rows.tobytes())

    def write_layers(self, layers: Iterable[int]) -> bytes:
        """Write the layers. Return a graph for the `logits` after rows `final` of `embeddings`."""
        shape = self._shape
        angles = np.outer(np.arange(shape.window + 1), shape.frequencies)
        self._constant(np.cos(angles).astype(np.float32), "cos")
        self._constant(np.sin(angles).astype(np.float32), "sin")
        residual = "embeddings"
        normal = self._node(
            "SimplifiedLayerNormalization",
            [residual, self._gains("model.layers.0.input_layernorm")],
            epsilon=shape.epsilon,
        )
        for layer in layers:
            prefix, following = f"model.layers.{layer}", f"model.layers.{layer + 1}.input_layernorm"
            normal, residual = self._add_and_normalise(
                self._attention(layer, normal), residual, f"{prefix}.post_attention_layernorm"
            )
            normal, residual = self._add_and_normalise(
                self._feed_forward(f"{prefix}.mlp", normal),
                residual,
                following if layer + 1 < shape.layers else "model.norm",
            )
        final = self._spread(self._node("Gather", [normal, "final"], axis=1), shape.width)
        self._multiply(final, shape.width, {self._checkpoint.head: shape.size})
        self._nodes[-1].output[0] = "logits"

        value = helper.make_tensor_value_info
        numbers = range(2 * shape.layers)
        inputs = [
            value("embeddings", TensorProto.FLOAT, [1, "pieces", shape.width]),
            value("final", TensorProto.INT32, ["rows"]),
            value("last", TensorProto.INT32, [1]),
            value("length", TensorProto.INT32, []),
            *(value(f"past{number}", TensorProto.FLOAT, shape.cache_shape) for number in numbers),
        ]
        outputs = [
            value("logits", TensorProto.FLOAT, [1, "rows", shape.size]),
            *(
                value(f"present{number}", TensorProto.FLOAT, shape.cache_shape)
                for number in numbers
            ),
        ]
        model = helper.make_model(
            helper.make_graph(self._nodes, "llama", inputs, outputs, self._tensors),
            opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIB, 1)],
            ir_version=10,
        )
        return bytes(model.SerializeToString())

    def _attention(self, layer: int, normal: str) -> str:
        shape, prefix = self._shape, f"model.layers.{layer}.self_attn"
        queries, keys = shape.heads * shape.head_width, shape.key_heads * shape.head_width
        parts = {"q": queries, "k": keys, "v": keys}
        matrices = {f"{prefix}.{part}_proj": rows for part, rows in parts.items()}
        packed = self._multiply(self._spread(normal, shape.width), shape.width, matrices)
        numbers = (2 * layer, 2 * layer + 1)
        attended = self._node(
            "GroupQueryAttention",
            [packed, "", "", *(f"past{n}" for n in numbers), "last", "length", "cos", "sin"],
            [f"present{number}" for number in numbers],
            domain=_CONTRIB,
            num_heads=shape.heads,
            kv_num_heads=shape.key_heads,
            do_rotary=1,
        )
        spread = self._spread(attended, queries)
        return self._multiply(spread, queries, {f"{prefix}.o_proj": shape.width})

    def _feed_forward(self, prefix: str, normal: str) -> str:
        width, inner = self._shape.width, self._shape.inner_width
        spread = self._spread(normal, width)
        gate = self._multiply(spread, width, {f"{prefix}.gate_proj": inner})
        up = self._multiply(spread, width, {f"{prefix}.up_proj": inner})
        silu = self._node("QuickGelu", [gate], domain=_CONTRIB, alpha=1.0)
        spread = self._spread(self._node("Mul", [silu, up]), inner)
        return self._multiply(spread, inner, {f"{prefix}.down_proj": width})

    def _add_and_normalise(self, change: str, residual: str, norm: str) -> tuple[str, str]:
        total = f"{change}.sum"
        normal = self._node(
            "SkipSimplifiedLayerNormalization",
            [change, residual, self._gains(norm)],
            ["", "", total],
            domain=_CONTRIB,
            epsilon=self._shape.epsilon,
        )
        return normal, total

    def _gains(self, norm: str) -> str:
        return self._constant(self._checkpoint.tensor(f"{norm}.weight", (self._shape.width,)))

    def _spread(self, values: str, columns: int) -> str:
        hadamard = _hadamard(columns)
        blocks = self._node("Reshape", [values, self._constant(np.array([-1, len(hadamard)]))])
        spread = self._node("MatMul", [blocks, self._stored(hadamard)])
        return self._node("Reshape", [spread, self._constant(np.array([1, -1, columns]))])

    def _multiply(self, spread: str, columns: int, matrices: dict[str, int]) -> str:
        """Multiply by the named matrices, stacked. Each comes with its number of rows."""
        hadamard = _hadamard(columns)
        parts = (
            (rows.reshape(-1, len(hadamard)) @ hadamard).reshape(rows.shape)
            for name, count in matrices.items()
            for rows in self._checkpoint.rows(name, count, columns)
        )
        codes, scales = map(np.concatenate, zip(*map(_quantised, parts), strict=True))
        return self._node(
            "MatMulNBits",
            [spread, self._stored(codes), self._stored(scales)],
            domain=_CONTRIB,
            K=columns,
            N=len(codes),
            bits=8,
            block_size=_BLOCK,
            accuracy_level=_ACCURACY_LEVEL,
        )

    def _node(
        self, operator: str, inputs: list[str], more: Iterable[str] = (), **attributes: Any
    ) -> str:
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output, *more], **attributes))
        return output

    def _constant(self, values: NDArray[Any], name: str = "") -> str:
        name = name or f"constant{len(self._tensors)}"
        self._tensors.append(numpy_helper.from_array(values, name))
        return name

    def _stored(self, values: NDArray[Any]) -> str:
        self._stream.write(bytes(-self._stream.tell() % _ALIGNMENT))
        tensor = TensorProto(
            name=f"weights{len(self._tensors)}",
            dims=values.shape,
            data_type=helper.np_dtype_to_tensor_dtype(values.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        place = {"location": self._location, "offset": self._stream.tell(), "length": values.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._stream.write(values.data)
        self._tensors.append(tensor)
        return str(tensor.name)


def _hadamard(columns: int) -> Floats:
    """Make Sylvester's Hadamard matrix, scaled to be orthogonal.

    Its size is the largest that divides both a row and a block.
    """
    indices = range(math.gcd(columns, _BLOCK))
    signs = (-1.0) ** np.array([[(i & j).bit_count() for i in indices] for j in indices])
    return np.asarray(signs / math.sqrt(len(indices)), np.float32)


def _quantised(rows: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """Quantise rows to bytes, such that weight = (code - 128) × the scale of its block."""
    blocks = np.pad(rows, [(0, 0), (0, -rows.shape[1] % _BLOCK)]).reshape(len(rows), -1, _BLOCK)
    scales = np.maximum(np.abs(blocks).max(axis=2) / 127, np.finfo(np.float32).tiny)
    return (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8), scales
