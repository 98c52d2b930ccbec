"""A Llama network as an ONNX graph with 8-bit weights.

The operators are described in onnxruntime's docs/ContribOperators.md. The kernels round each
block of activations to 8 bits too, where one huge value would drown the rest. So a Hadamard matrix
H first spreads it over its block: xWᵀ = (xH)(WH)ᵀ, as in Ashkboos et al. 2024, QuaRot. H is its own
inverse and keeps a vector's length, so the residual stream and attention's values are kept spread.
Only the input of a layer's last matrix has to be spread as the network runs.
"""

import math
from collections.abc import Iterable
from functools import cache
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from ngram.neural.checkpoint import EMBEDDINGS, Checkpoint, Floats

_BLOCK = 128  # weights that share a scale; with 64, a pass takes a sixth longer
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
            self._stream.write(spread(rows).tobytes())

    def write_layers(self, layers: Iterable[int]) -> bytes:
        """Write the layers. Return a graph for the `logits` after rows `final` of `embeddings`."""
        shape = self._shape
        angles = np.outer(np.arange(shape.window + 1), shape.frequencies)
        self._constant(np.cos(angles).astype(np.float32), "cos")
        self._constant(np.sin(angles).astype(np.float32), "sin")
        # A norm's gains are multiplied into the matrices after it.
        self._constant(np.ones(shape.width, np.float32), "ones")
        residual = "embeddings"
        normal = self._node(
            "SimplifiedLayerNormalization", [residual, "ones"], epsilon=shape.epsilon
        )
        for layer in layers:
            normal, residual = self._add_and_normalise(self._attention(layer, normal), residual)
            normal, residual = self._add_and_normalise(self._feed_forward(layer, normal), residual)
        head = self._checkpoint.rows(self._checkpoint.head, shape.size, shape.width)
        self._read(self._node("Gather", [normal, "final"], axis=1), "model.norm", head)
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
        shape, prefix = self._shape, f"model.layers.{layer}"
        queries, keys = shape.heads * shape.head_width, shape.key_heads * shape.head_width
        q, k, v = (
            self._matrix(f"{prefix}.self_attn.{part}", rows, shape.width)
            for part, rows in {"q": queries, "k": keys, "v": keys}.items()
        )
        parts = [q, k, spread(v.T, shape.head_width).T]
        packed = self._read(normal, f"{prefix}.input_layernorm", parts)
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
        output = self._matrix(f"{prefix}.self_attn.o", shape.width, queries)
        return self._multiply(attended, [spread(spread(output, shape.head_width).T).T])

    def _feed_forward(self, layer: int, normal: str) -> str:
        width, inner, prefix = self._shape.width, self._shape.inner_width, f"model.layers.{layer}"
        parts = [self._matrix(f"{prefix}.mlp.{part}", inner, width) for part in ("gate", "up")]
        both = self._read(normal, f"{prefix}.post_attention_layernorm", parts)
        gate = self._node("Split", [both], [up := f"{both}.up"], axis=2, num_outputs=2)
        silu = self._node("QuickGelu", [gate], domain=_CONTRIB, alpha=1.0)
        hadamard = _hadamard(inner)
        blocks = self._reshaped(self._node("Mul", [silu, up]), -1, len(hadamard))
        blocks = self._node("MatMul", [blocks, self._stored(hadamard)])
        down = self._matrix(f"{prefix}.mlp.down", width, inner)
        return self._multiply(self._reshaped(blocks, 1, -1, inner), [spread(spread(down).T).T])

    def _add_and_normalise(self, change: str, residual: str) -> tuple[str, str]:
        total = f"{change}.sum"
        normal = self._node(
            "SkipSimplifiedLayerNormalization",
            [change, residual, "ones"],
            ["", "", total],
            domain=_CONTRIB,
            epsilon=self._shape.epsilon,
        )
        return normal, total

    def _matrix(self, name: str, rows: int, columns: int) -> Floats:
        return self._checkpoint.tensor(f"{name}_proj.weight", (rows, columns))

    def _reshaped(self, values: str, *shape: int) -> str:
        return self._node("Reshape", [values, self._constant(np.array(shape))])

    def _read(self, normal: str, norm: str, parts: Iterable[Floats]) -> str:
        """Multiply the normalised residual stream by a norm's gains, and then by a matrix."""
        gains = self._checkpoint.tensor(f"{norm}.weight", (self._shape.width,))
        return self._multiply(normal, (spread(rows * gains) for rows in parts))

    def _multiply(self, values: str, parts: Iterable[Floats]) -> str:
        """Multiply by a matrix whose rows come in parts."""
        quantised = [(*_quantised(rows), rows.shape[1]) for rows in parts]
        codes, scales, columns = zip(*quantised, strict=True)
        return self._node(
            "MatMulNBits",
            [values, self._stored(np.concatenate(codes)), self._stored(np.concatenate(scales))],
            domain=_CONTRIB,
            K=columns[0],
            N=sum(map(len, codes)),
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
        self._stream.write(values.tobytes())
        self._tensors.append(tensor)
        return str(tensor.name)


def spread(values: Floats, width: int | None = None) -> Floats:
    """Multiply each row by H. With `width`, H stays within each run of so many columns."""
    hadamard = _hadamard(width or values.shape[-1])
    return (values.reshape(-1, len(hadamard)) @ hadamard).reshape(values.shape)


@cache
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
