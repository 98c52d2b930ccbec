"""Imports run one way, as docs/design.md draws them. Local ones and cimports count too."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "ngram"
SOURCES = sorted(
    path for path in PACKAGE.rglob("*") if re.match(r"\.(pyi?|pyx|px[di])$", path.suffix)
)


def table(heading):
    """The layer of each part that the design's table with this heading lists."""
    text = (ROOT / "docs" / "design.md").read_text(encoding="utf-8")
    rows = text[text.index(f"| {heading} |") :].split("\n\n")[0].splitlines()[2:]
    cells = [row.split("|")[1:3] for row in rows]
    return {name: int(layer) for layer, parts in cells for name in re.findall(r"`(\w+)[/.]", parts)}


def imported_modules(source, suffix):
    if suffix in (".py", ".pyi"):
        nodes = list(ast.walk(ast.parse(source)))
        assert not any(isinstance(node, ast.ImportFrom) and node.level for node in nodes)
        names = [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
        for node in nodes:
            if isinstance(node, ast.ImportFrom):
                names += [f"{node.module}.{each.name}" for each in node.names]
    else:
        names = re.findall(r"(?m)^\s*c?import ([\w.]+)", source)
        pairs = re.findall(r"(?m)^\s*from ([\w.]+) c?import \(?\s*(\w+)", source)
        names += [".".join(pair) for pair in pairs]
    return [name.split(".")[1:] for name in names if name.split(".")[0] == "ngram"]


def part(names, depth):
    """The file or folder at this depth. A name that is neither belongs to its `__init__`."""
    folder = PACKAGE.joinpath(*names[:depth])
    name = names[depth] if len(names) > depth else "__init__"
    return name if (folder / name).is_dir() or any(folder.glob(f"{name}.p*")) else "__init__"


def imports(within=()):
    """(file, its part, an imported part) among the parts of the package, or of one folder."""
    for path in SOURCES:
        names, depth = path.relative_to(PACKAGE).with_suffix("").parts, len(within)
        for other in imported_modules(path.read_text(encoding="utf-8"), path.suffix):
            inside = names[:depth] == tuple(other[:depth]) == within
            if inside and part(names, depth) != part(other, depth):
                yield str(path.relative_to(ROOT)), part(names, depth), part(other, depth)


@pytest.mark.parametrize(("heading", "within"), [("Layer", ()), ("Step", ("training",))])
def test_each_part_imports_only_from_lower_layers(heading, within):
    layers, folder = table(heading), PACKAGE.joinpath(*within)
    parts = {
        path.relative_to(folder).with_suffix("").parts[0]
        for path in SOURCES
        if folder in path.parents
    }
    assert parts - {"__init__"} == layers.keys() - {"__init__"}
    found = list(imports(within))
    assert len(found) > len(parts)
    assert [each for each in found if layers[each[2]] >= layers[each[1]]] == []


def test_no_modules_import_each_other_at_run_time():
    graph = {}
    for path in SOURCES:
        if path.suffix == ".py":
            source = re.sub(r"(?ms)^if TYPE_CHECKING:.*?^(?=\S)", "", path.read_text("utf-8"))
            others = imported_modules(source, ".py")
            name = ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
            graph[name] = {".".join(each[:stop]) for each in others for stop in (None, -1)}
    assert "errors" in graph["public.model"]
    TopologicalSorter(graph).prepare()  # raises at a cycle


@pytest.mark.parametrize(
    ("source", "suffix"),
    [
        ("def f():\n    from ngram.kenlm import Model", ".py"),
        ("if TYPE_CHECKING:\n    from ngram import kenlm", ".py"),
        ("import ngram.kenlm as model", ".pyi"),
        ("def f():\n    from ngram.kenlm import Model", ".pyx"),
        ("from ngram.kenlm cimport (\n    Model,\n)", ".pxd"),
    ],
)
def test_every_kind_of_import_is_seen(source, suffix):
    assert [part(names, 0) for names in imported_modules(source, suffix)] == ["kenlm"]
