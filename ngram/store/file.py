"""The model file: named byte sections in the safetensors layout, with a checksum at the end."""

import json
import mmap
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from ngram.errors import ModelFileError, OutputError
from ngram.store.atomic import FilePath, check_output
from ngram.store.checks import check_sections, section_ranges
from ngram.store.metadata import Metadata, read_metadata, require, to_json
from ngram.system.permissions import PUBLIC, limit_of

FORMAT = 3  # the newest that this release reads

# Either mark shows that a file is ours, so damage to one is still reported as damage.
_HEAD = b'{"__metadata__":{"ngram-predict":"'
_TAIL = b"ngram-ok"
KENLM_MARK = b"mmap lm http://kheafield.com/code"
_PREAMBLE = re.compile(re.escape(_HEAD) + rb'\{\\"format\\":(\d{1,9}),\\"bytes\\": *(\d{1,20}),')
_SIZE_DIGITS = 16
_TRAILER_BYTES = 8 + len(_TAIL)
_STRIDE = 1 << 22


class LazyBytes(Protocol):
    """Bytes that may lie on disk until they are written."""

    @property
    def nbytes(self) -> int: ...
    def chunks(self) -> Iterator[NDArray[Any]]: ...


SectionPart: TypeAlias = bytes | LazyBytes
Sections: TypeAlias = Mapping[str, Sequence[SectionPart]]


def part_size(part: SectionPart) -> int:
    return len(part) if isinstance(part, bytes) else part.nbytes


def part_chunks(part: SectionPart) -> Iterable[NDArray[Any]]:
    return [np.frombuffer(part, np.uint8)] if isinstance(part, bytes) else part.chunks()


def _padded_size(parts: Sequence[SectionPart]) -> int:
    return -(-sum(map(part_size, parts)) // 8) * 8


def _header(metadata: Metadata, sections: Sections) -> tuple[bytes, int]:
    """Return the file's first bytes and its whole size."""
    sizes = {name: _padded_size(parts) for name, parts in sections.items()}
    tensors, offset = {}, 0
    for name, size in (sizes | {"checksum": _TRAILER_BYTES}).items():
        tensors[name] = {"dtype": "U8", "shape": [size], "data_offsets": [offset, offset + size]}
        offset += size
    rest = json.dumps(metadata, separators=(",", ":"), sort_keys=True, default=to_json)[1:]

    def encode(total: int) -> bytes:
        text = f'{{"format":{metadata.format},"bytes":{total:{_SIZE_DIGITS}},{rest}'
        layout = {"__metadata__": {"ngram-predict": text}} | tensors
        header = json.dumps(layout, separators=(",", ":")).encode()
        header += b" " * (-len(header) % 8)
        return len(header).to_bytes(8, "little") + header

    total = len(encode(0)) + offset
    return encode(total), total


def file_size(metadata: Metadata, sections: Sections) -> int:
    return _header(metadata, sections)[1]


def write_file(stream: IO[bytes], metadata: Metadata, sections: Sections) -> None:
    checksum = xxh3_64()

    def write(data: bytes | memoryview) -> None:
        checksum.update(data)
        stream.write(data)

    write(_header(metadata, sections)[0])
    for parts in sections.values():
        for part in parts:
            for chunk in part_chunks(part):
                write(chunk.data)
        write(bytes(-sum(map(part_size, parts)) % 8))
    stream.write(checksum.digest() + _TAIL)


def is_model(path: FilePath) -> bool:
    with open(path, "rb") as stream:
        head = stream.read(8 + len(_HEAD))
        stream.seek(max(0, os.path.getsize(path) - len(_TAIL)))
        return head[8:] == _HEAD or stream.read() == _TAIL


def check_model_output(path: FilePath) -> None:
    check_output(path, "model", is_model)


@contextmanager
def opened_model(name: str) -> Iterator[tuple[IO[bytes], int]]:
    """Open a model file, and give the stream and its permission limit."""
    try:
        if os.path.exists(name) and not os.path.isfile(name):
            raise ModelFileError(f"{name}: is not a regular file; give a model file's path")
        with open(name, "rb") as stream:
            yield stream, limit_of(os.fstat(stream.fileno()))
    except OSError as error:
        raise ModelFileError(
            f"{name}: cannot be opened ({error.strerror or error}); "
            "check the path, or make a model with `ngram build`"
        ) from None


def _parsed(text: bytes | str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError("its header is not JSON") from None


def _read_header(view: memoryview) -> tuple[int, Metadata, dict[str, slice]]:
    """Return the format, the metadata and where the sections lie, or raise ValueError."""
    start = 8 + int.from_bytes(view[:8], "little")
    require(start % 8 == 0 and start <= len(view) - _TRAILER_BYTES, "the header's length")
    tensors = _parsed(bytes(view[8:start]))
    match tensors.pop("__metadata__"):
        case {"ngram-predict": str(text)}:
            ranges = section_ranges(tensors, start, len(view))
        case _:
            raise ValueError("the metadata is missing")
    trailer = slice(len(view) - _TRAILER_BYTES, len(view))
    require(ranges.get("checksum") == trailer, "the checksum's place")
    match _parsed(text):
        case {"format": int(format_), "bytes": size, **values} if 1 <= format_ <= FORMAT:
            require(size == len(view), "the stated size")
            return format_, read_metadata(values), ranges
    raise ValueError("the format is impossible")


class ModelFile:
    """A model's bytes, mapped or in memory, checked before anything else reads them."""

    def __init__(self, buffer: bytes | memoryview | mmap.mmap, name: str, limit: int = PUBLIC):
        self.name = name
        self.permission_limit = limit
        self.size = len(buffer)
        self._view = memoryview(buffer).toreadonly()
        self._verify()
        with self.checking():
            self.format, self.metadata, self._ranges = _read_header(self._view)
            check_sections(self)
        self.release()

    @classmethod
    def open(cls, path: FilePath, mmap: bool = False) -> Self:
        name = os.fspath(path)
        with opened_model(name) as (stream, limit):
            if mmap:
                return cls.map(stream, name, limit)
            if not is_model(name):  # it may be huge, and its start shows what is wrong
                cls(stream.read(_STRIDE), name)
                stream.seek(0)
            # numpy asks for huge pages, which are quicker to fill and to read than `bytes`.
            return cls(np.fromfile(stream, np.uint8).data, name, limit)

    @classmethod
    def open_copy(cls, path: FilePath, folder: FilePath | None) -> Self:
        """Map a nameless copy of the file, which takes no memory and which nothing can change."""
        import shutil
        import tempfile

        name = os.fspath(path)
        with opened_model(name) as (stream, limit):
            try:
                with tempfile.TemporaryFile(dir=folder) as copy:
                    shutil.copyfileobj(stream, copy)
                    copy.flush()
                    return cls.map(copy, name, limit)
            except OSError as error:
                raise OutputError(
                    f"{folder or tempfile.gettempdir()}: cannot hold a copy of {name} "
                    f"({error.strerror or error}); choose another --temp-dir"
                ) from None

    @classmethod
    def map(cls, stream: IO[bytes], name: str, limit: int = PUBLIC) -> Self:
        if os.fstat(stream.fileno()).st_size == 0:
            return cls(b"", name)
        return cls(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ), name, limit)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (bytes(self._view), self.name, self.permission_limit)

    def __contains__(self, section: str) -> bool:
        return section in self._ranges

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Report a ValueError from the block as a fault of this file."""
        try:
            yield
        except ValueError as error:
            cause = repr(str(error)[:120])[1:-1]  # it may quote the file
            raise ModelFileError(
                f"{self.name}: the model is malformed ({cause}); rebuild it"
            ) from None

    @property
    def sections(self) -> list[str]:
        return [name for name in self._ranges if name != "checksum"]

    def section(self, name: str) -> memoryview:
        if name not in self:
            raise ValueError(f"section {name} is missing")
        return self._view[self._ranges[name]]

    def segments(self, name: str) -> list[memoryview]:
        """Return a section's parts, as its directory lists them."""
        data = self.section(name)
        stops = np.frombuffer(self.section(f"{name}.directory"), np.uint64).tolist()
        require(stops == sorted(stops) and stops[-1:] == [len(data)], f"{name}.directory")
        return [data[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]

    def strides(self, part: memoryview | None = None) -> Iterator[memoryview]:
        """Yield the bytes in parts, without keeping them in this process's memory."""
        view = self._view if part is None else part
        for start in range(0, len(view), _STRIDE):
            yield view[start : start + _STRIDE]
            self.release()

    def release(self) -> None:
        """Hand mapped pages back to the system's cache. They return when they are next read."""
        if isinstance(self._view.obj, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            self._view.obj.madvise(mmap.MADV_DONTNEED)

    def _verify(self) -> None:
        head, trailer = bytes(self._view[8:128]), bytes(self._view[-_TRAILER_BYTES:])
        again = "copy it again or rebuild it"
        if not (head.startswith(_HEAD) or trailer.endswith(_TAIL)):
            if head and _HEAD.startswith(head):
                raise ModelFileError(f"{self.name}: the model is cut short; {again}")
            if self._view[: len(KENLM_MARK)] == KENLM_MARK:
                raise ModelFileError(
                    f"{self.name}: is a KenLM binary file, which on its own can score, measure and "
                    "filter text; for more, `ngram import` a trie, or the ARPA file of a probing "
                    "model, which holds only hashes"
                )
            what = "is not a model" if self.size else "is empty, not a model"
            raise ModelFileError(f"{self.name}: {what}; make one with `ngram build`")
        preamble = _PREAMBLE.match(head)
        if not trailer.endswith(_TAIL) and (not preamble or self.size < int(preamble[2])):
            raise ModelFileError(
                f"{self.name}: the model is cut short at {self.size:,} bytes; {again}"
            )
        checksum = xxh3_64()
        for stride in self.strides(self._view[:-_TRAILER_BYTES]):
            checksum.update(stride)
        intact = checksum.digest() + _TAIL == trailer
        if preamble and int(preamble[1]) > FORMAT:
            raise ModelFileError(
                f"{self.name}: the model {'has' if intact else 'is damaged or has'} the newer "
                f"format {int(preamble[1])}, and this release reads {FORMAT}; upgrade ngram-predict"
            )
        if not (intact and preamble):
            raise ModelFileError(f"{self.name}: the model is damaged (wrong checksum); {again}")


def with_directory(name: str, segments: Sequence[SectionPart]) -> dict[str, Sequence[SectionPart]]:
    """Make the two sections that `ModelFile.segments` reads."""
    stops = np.cumsum([part_size(segment) for segment in segments], dtype=np.uint64)
    return {name: segments, f"{name}.directory": [stops.tobytes()]}
