"""Write and read the prepared copy of a network. It is one file, so that it is replaced whole.

The file holds the embeddings, the start token's pass, the weights, the graph, the tokenizer,
a description in JSON, the description's offset, and a checksum of all that.
"""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import xxhash

from ngram.neural.architecture import Architecture

FORMAT = 7  # part of the file's name; raise it when the graph or the layout changes

_NUMBER = 8  # bytes, of the offset and of the checksum


@dataclass(frozen=True)
class Prepared:
    path: Path
    architecture: Architecture
    graph: bytes
    tokenizer: bytes


def finish(
    stream: IO[bytes], stamp: str, architecture: Architecture, graph: bytes, tokenizer: bytes
) -> None:
    """Write all that follows the weights. `stamp` tells what they were made from."""
    graph_start = stream.tell()
    stream.write(graph + tokenizer)
    offset = stream.tell()
    stream.write(json.dumps([stamp, architecture, graph_start, len(graph)]).encode())
    stream.write(offset.to_bytes(_NUMBER))
    stream.flush()
    with open(stream.name, "rb") as written:
        stream.write(_checksum(written, stream.tell()))


def read_prepared(path: Path, stamp: str) -> Prepared | None:
    """Read a prepared network, or give None if the file is missing, damaged or outdated."""
    try:
        with open(path, "rb") as stream:
            end = os.fstat(stream.fileno()).st_size - 2 * _NUMBER
            checksum = _checksum(stream, end + _NUMBER)
            stream.seek(end)
            offset = int.from_bytes(stream.read(_NUMBER))
            if stream.read() != checksum:
                return None
            stream.seek(offset)
            made_from, shape, graph_start, graph_size = json.loads(stream.read(end - offset))
            if made_from != stamp:
                return None
            stream.seek(graph_start)
            graph = stream.read(graph_size)
            tokenizer = stream.read(offset - stream.tell())
    except OSError:
        return None
    return Prepared(path, Architecture(*shape), graph, tokenizer)


def _checksum(stream: IO[bytes], size: int) -> bytes:
    digest = xxhash.xxh3_64()
    while size > 0 and (block := stream.read(min(size, 2**18))):
        digest.update(block)
        size -= len(block)
    return digest.digest()
