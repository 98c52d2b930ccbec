"""Read the chosen columns of a Parquet table, a batch of rows at a time."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ngram.errors import InputError, NgramError, needs_extra
from ngram.inputs.columns import column_error, folded
from ngram.inputs.records import ANY_KEY, cells, sizes

_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 20  # without a buffer, pyarrow reads a row group's whole column at once


def parquet_rows(
    file: str, path: str | None, blocks: Iterator[bytes], wanted: Sequence[str]
) -> Iterator[list[str]]:
    """Give each row's wanted values. `path` is for a file that is on disk as it is."""
    with needs_extra("parquet"):
        import pyarrow
        from pyarrow.parquet import ParquetFile
    try:
        # The index is at the end, so what is packed or piped is first copied.
        with open(path, "rb") if path else tempfile.TemporaryFile() as stream:
            if not path:
                stream.writelines(blocks)
            table = ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            records = _records(table, _columns(file, table, wanted))
            for number, record in enumerate(records, 1):
                yield cells(f"{file}: row {number}", record, wanted)
    except (NgramError, MemoryError):
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{file}: cannot be read as Parquet ({cause})") from None


def _records(table: Any, columns: list[str]) -> Iterator[dict[str, Any]]:
    # One reader over all row groups would keep what it has read of each.
    for group in range(table.num_row_groups):
        for batch in table.iter_batches(_BATCH_ROWS, [group], columns, use_threads=False):
            yield from batch.to_pylist(maps_as_pydicts="lossy")


def _columns(file: str, table: Any, wanted: Sequence[str]) -> list[str]:
    """Return the top-level columns that hold the wanted names, or raise an error that lists all."""
    leaves = [
        (field.name, name, str(kind))
        for field in table.schema_arrow
        for name, kind in _leaves(field.name, field.type)
    ]
    found = {name: [top for top, leaf, _ in leaves if _leads_to(name, leaf)] for name in wanted}
    if wanted and all(found.values()):
        return list(dict.fromkeys(top for tops in found.values() for top in tops))
    texts = {leaf: top for top, leaf, kind in leaves if "string" in kind or "binary" in kind}
    if not texts:
        raise InputError(f"{file}: has no column of text")
    size = sizes(islice(_records(table, list(set(texts.values()))), _BATCH_ROWS))
    absent = [name for name in wanted if not found[name]]
    raise column_error(file, absent, {name: size.get(name, 0) for name in texts})


def _leaves(name: str, kind: Any) -> Iterator[tuple[str, Any]]:
    """Give the dotted name and the type of each column of plain values."""
    if hasattr(kind, "item_type"):  # a map
        yield from _leaves(f"{name}.{ANY_KEY}", kind.item_type)
    elif hasattr(kind, "value_type"):  # a list, or values that are stored by number
        yield from _leaves(name, kind.value_type)
    elif kind.num_fields:
        for field in kind:
            yield from _leaves(f"{name}.{field.name}", field.type)
    else:
        yield name, kind


def _leads_to(name: str, leaf: str) -> bool:
    asked, keys = folded(name).split("."), folded(leaf).split(".")
    pairs = zip(asked, keys, strict=False)
    return len(asked) <= len(keys) and all(a == b or ANY_KEY in (a, b) for a, b in pairs)
