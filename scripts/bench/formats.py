"""Write lines of text in each format that ngram reads."""

import csv
import html
import json
import tarfile
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

COLUMN = ("--column", "text")
START = datetime(2026, 3, 4)

# A writer returns the options that a command needs to read its file.
Writer = Callable[[Path, list[str]], tuple[str, ...]]


def templated(template: str, path: Path, lines: list[str]) -> tuple[str, ...]:
    with path.open("w", encoding="utf-8") as stream:
        for number, line in enumerate(lines, 1):
            time = START + timedelta(seconds=number)
            stream.write(template.format(number=number, line=line, time=time))
    return ()


def page(path: Path, lines: list[str]) -> tuple[str, ...]:
    body = "".join(f"<div><p>{html.escape(line)}</p></div>\n" for line in lines)
    path.write_text(f"<!DOCTYPE html>\n<html><body>\n{body}</body></html>\n", encoding="utf-8")
    return ()


def table(path: Path, lines: list[str]) -> tuple[str, ...]:
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("id", "text"), *enumerate(lines)])
    return COLUMN


def json_document(path: Path, lines: list[str]) -> tuple[str, ...]:
    path.write_text(json.dumps([{"text": line} for line in lines], indent=1), encoding="utf-8")
    return COLUMN


def json_lines(path: Path, lines: list[str]) -> tuple[str, ...]:
    path.write_text("".join(json.dumps({"text": line}) + "\n" for line in lines), encoding="utf-8")
    return COLUMN


def parquet(path: Path, lines: list[str]) -> tuple[str, ...]:
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table({"text": lines}), path)
    return COLUMN


def tar(path: Path, lines: list[str]) -> tuple[str, ...]:
    member = path.with_name("member.txt")
    templated("{line}\n", member, lines)
    with tarfile.open(path, "w:gz") as archive:
        archive.add(member, member.name)
    return ()


MESSAGE = (
    "From ann@example.org {time:%a %b %d %H:%M:%S %Y}\nFrom: Ann <ann@example.org>\n"
    "To: bob@example.org\nSubject: Note {number}\nContent-Type: text/plain; charset=utf-8\n\n"
    "{line}\n\nOn 3 March 2026, Bob wrote:\n> What do you think?\n\n"
)
CUE = "{number}\n{time:%H:%M:%S},000 --> {time:%H:%M:%S},900\n{line}\n\n"

WRITERS: dict[str, Writer] = {
    "plain.txt": partial(templated, "{line}\n"),
    "mail.mbox": partial(templated, MESSAGE),
    "chat.txt": partial(templated, "{time:%d/%m/%Y, %H:%M} - Ann: {line}\n"),
    "subtitles.srt": partial(templated, CUE),
    "page.html": page,
    "table.csv": table,
    "table.json": json_document,
    "table.jsonl": json_lines,
    "table.parquet": parquet,
    "archive.tar.gz": tar,
}
