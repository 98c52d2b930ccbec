"""Run a prepared network, and keep the KV caches of a few recent texts."""

import ctypes
import os
import threading
import weakref
from functools import cached_property

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from ngram.errors import ModelFileError
from ngram.neural.prepared import Prepared
from ngram.system.machine import usable_cores
from ngram.system.portable import read_at

_MAX_THREADS = 4  # a pass is bound by the speed of memory
_CACHE_BYTES = 144 * 2**20
_MAX_SEQUENCES = 8
_BATCH = 64  # subwords in one pass, which bounds its working memory
_SHORT_EDIT = 8  # subwords


class _Sequence:
    """Subwords with their keys and values, which a pass extends in place."""

    def __init__(self, session: onnxruntime.InferenceSession, shape: tuple[int, ...]) -> None:
        self.subwords: list[int] = []
        self.logits: NDArray[np.float32] | None = None  # after all the subwords
        self.cache = np.zeros(shape, np.float32)
        self.binding = session.io_binding()
        for number, part in enumerate(self.cache):
            place = ("cpu", 0, np.float32, part.shape, part.ctypes.data)
            self.binding.bind_input(f"past{number}", *place)
            self.binding.bind_output(f"present{number}", *place)

    def shared(self, subwords: list[int]) -> int:
        """Count the subwords with which both sequences start."""
        most = min(len(self.subwords), len(subwords))
        if self.subwords[:most] == subwords[:most]:
            return most
        return next(index for index in range(most) if self.subwords[index] != subwords[index])


class Session:
    def __init__(self, prepared: Prepared) -> None:
        self._shape = shape = prepared.architecture
        self._file = os.open(prepared.path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._file)
        self._prepared = prepared
        self._session = _open_session(prepared)
        self._cache_shape = (2 * shape.layers, *shape.cache_shape)
        fitting = _CACHE_BYTES // (4 * int(np.prod(self._cache_shape)))
        self._capacity = min(max(2, fitting), _MAX_SEQUENCES)
        self._sequences: list[_Sequence] = []  # the most recent last
        self._lock = threading.Lock()
        _sessions.add(self)

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        path = self._prepared.path
        if not (path.exists() and os.path.samestat(path.stat(), os.fstat(self._file))):
            raise ModelFileError(f"{path}: changed before this process was forked; start again")
        return _open_session(self._prepared)

    def leave_parent(self) -> None:
        """Abandon the runtime after a fork.

        The child has none of the runtime's threads, and freeing the runtime would wait for them.
        So the child never frees it, and opens its own when it needs one.
        """
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(vars(self).pop("_session", None)))
        self._sequences, self._lock = [], threading.Lock()

    def logits(self, subwords: list[int], lengths: list[int]) -> list[NDArray[np.float32]]:
        """Give the logits after the first so many subwords, for each of the rising `lengths`.

        The caller has checked that the subwords exist and fit the window.
        """
        with self._lock:
            sequence = self._resume(subwords[: lengths[0]])
            if not sequence.subwords and subwords[0] == self._shape.start:
                self._begin(sequence)
            found = {} if sequence.logits is None else {len(sequence.subwords): sequence.logits}
            while (done := len(sequence.subwords)) < len(subwords):
                stop = min(done + _BATCH, len(subwords))
                wanted = sorted({stop, *(each for each in lengths if done < each < stop)})
                rows = self._extend(sequence, subwords[done:stop], wanted)
                found.update(zip(wanted, rows, strict=True))
            return [found[each].copy() for each in lengths]

    def _resume(self, subwords: list[int]) -> _Sequence:
        """Give a sequence whose KV cache holds as long a start of the subwords as is known."""
        source = max(
            self._sequences,
            key=lambda each: (each.shared(subwords), -len(each.subwords)),
            default=None,
        )
        if source and source.subwords == subwords and source.logits is not None:
            return self._use(source)
        # The last subword must go through a pass to give logits.
        shared = min(source.shared(subwords), len(subwords) - 1) if source else 0
        # A sequence that differs by more than a short edit may be another typist's, so it is kept.
        if source and len(source.subwords) - shared <= min(_SHORT_EDIT, shared // 2):
            sequence = source
        elif len(self._sequences) < self._capacity:
            sequence = _Sequence(self._session, self._cache_shape)
            self._sequences.append(sequence)
        else:
            sequence = self._sequences[0]
        sequence.logits, sequence.subwords = None, []  # right even if the copy is interrupted
        if source and source is not sequence:
            sequence.cache[..., :shared, :] = source.cache[..., :shared, :]
        sequence.subwords = subwords[:shared]
        return self._use(sequence)

    def _use(self, sequence: _Sequence) -> _Sequence:
        self._sequences.sort(key=lambda each: each is sequence)
        return sequence

    def _begin(self, sequence: _Sequence) -> None:
        """Fill in the start token's pass, which is stored after the embeddings."""
        shape, first = self._shape, sequence.cache[..., 0, :]
        stored = np.empty(first.size + shape.size, np.float32)
        read_at(self._file, 4 * shape.size * shape.width, stored.data.cast("B"))
        cache, logits = np.split(stored, [first.size])
        first[:] = cache.reshape(first.shape)
        sequence.logits, sequence.subwords = logits, [shape.start]

    def _extend(
        self, sequence: _Sequence, subwords: list[int], lengths: list[int]
    ) -> NDArray[np.float32]:
        """Run one pass, and give the logits at the sequence's `lengths`, the last being its end."""
        # The kernels sum in another order for a row without a partner, and the 8-bit activations
        # blow that last bit up into other suggestions. In pairs, every row comes out the same.
        fed = subwords + subwords[-1:] * (len(subwords) % 2)
        rows = np.empty((1, len(fed), self._shape.width), np.float32)
        for subword, row in zip(fed, rows[0], strict=True):
            read_at(self._file, subword * row.nbytes, row.data.cast("B"))
        length = len(sequence.subwords) + len(fed)
        inputs = {
            "embeddings": rows,
            "final": np.array(lengths, np.int32) - np.int32(len(sequence.subwords) + 1),
            "last": np.array([length - 1], np.int32),
            "length": np.array(length, np.int32),
        }
        for name, values in inputs.items():
            sequence.binding.bind_input(
                name, "cpu", 0, values.dtype, values.shape, values.ctypes.data
            )
        logits = np.empty((len(lengths), self._shape.size), np.float32)
        sequence.binding.bind_output(
            "logits", "cpu", 0, np.float32, (1, *logits.shape), logits.ctypes.data
        )
        self._session.run_with_iobinding(sequence.binding)
        sequence.logits, sequence.subwords = logits[-1].copy(), sequence.subwords + subwords
        return logits


_sessions: weakref.WeakSet[Session] = weakref.WeakSet()


def _in_child() -> None:
    for session in _sessions:
        session.leave_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_in_child)


def _open_session(prepared: Prepared) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(usable_cores(), _MAX_THREADS)
    options.log_severity_level = 3  # errors
    # The graph is written in its final form.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False  # it would keep a plan for each number of subwords
    options.add_session_config_entry("session.force_spinning_stop", "1")  # when a pass ends
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(prepared.path.parent)
    )
    return onnxruntime.InferenceSession(prepared.graph, options, ["CPUExecutionProvider"])
