"""The benchmark's `wide` group names everything that is public."""

import inspect
import runpy
from pathlib import Path

import click
import pytest

import ngram
import ngram.analysis
from ngram.cli.commands import commands
from ngram.serve.actions import ACTIONS

TABLES = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "bench" / "surface.py"))


def listed(*tables):
    return {name for table in tables for name in TABLES[table]}


def functions(owner):
    members = inspect.getmembers(owner, inspect.isroutine)
    ours = {name for name, each in members if each.__class__.__name__ != "cached_property"}
    return {name for name in ours if not name.startswith("_") or name == "__contains__"}


def command_names(group):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from (f"{name} {each}" for each in command_names(command))
        else:
            yield name


@pytest.mark.parametrize(
    ("owner", "tables"),
    [
        ("Model", ["KEYBOARD", "SCORING", "TOKENS", "MODEL", "SOURCES"]),
        ("Mix", ["KEYBOARD", "SCORING", "TOKENS", "MIX"]),
        ("Personal", ["KEYBOARD", "PERSONAL"]),
        ("Neural", ["KEYBOARD", "SCORING"]),
    ],
)
def test_every_method(owner, tables):
    assert functions(getattr(ngram, owner)) == listed(*tables)


def test_every_function():
    assert functions(ngram) & set(ngram.__all__) == listed("FUNCTIONS")


def test_all_of_analysis():
    vectorizer = ngram.analysis.NgramVectorizer
    own = {
        name
        for name in functions(vectorizer)
        if getattr(vectorizer, name).__module__ == vectorizer.__module__
    }
    assert own | set(ngram.analysis.__all__) == listed("ANALYSIS") | {vectorizer.__name__}


def test_every_command():
    servers = {TABLES[name] for name in ("SERVE", "LSP", "IBUS", "SITE")}
    assert set(command_names(commands)) == listed("COMMANDS") | servers


def test_every_route():
    assert {*ACTIONS, "/health", "/"} == listed("ROUTES", "PERSONAL_ROUTES")
