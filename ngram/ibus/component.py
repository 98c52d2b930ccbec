"""Describe the input method to IBus, so that the desktop can list it and start it."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from platformdirs import user_config_path, user_data_path

from ngram.errors import NgramError, OutputError
from ngram.store.atomic import replacing
from ngram.version import __version__

BUS_NAME = "org.freedesktop.IBus.Ngram"
ENGINE = {
    "name": "ngram",
    "longname": "ngram",
    "description": "Word prediction from n-gram models",
    "language": "other",
    "layout": "default",  # keeps the typist's own
    "symbol": "n",
}
_VARIABLE = "IBUS_COMPONENT_PATH"


def install(command: Sequence[str]) -> tuple[Path, Path]:
    """Have IBus start `command` for this user. Give the two files that were written."""
    if not (ibus := shutil.which("ibus")):
        raise NgramError("ibus: no such program; install your system's ibus package")
    component = user_data_path("ibus") / "component" / "ngram.xml"
    settings = user_config_path("environment.d") / "ngram-ibus.conf"
    # IBus reads no folder of the user's unless the variable names it, and then no folder but those.
    usual = os.environ.get(_VARIABLE) or str(
        Path(ibus).resolve().parents[1] / "share/ibus/component"
    )
    folders = ":".join(dict.fromkeys([*usual.split(":"), str(component.parent)]))
    _write(component, _description(command))
    _write(settings, f"{_VARIABLE}={shlex.quote(folders)}\n")
    # The daemon trusts its cache for as long as the folders that it knew are unchanged.
    cached = subprocess.run(
        [ibus, "write-cache"], env=os.environ | {_VARIABLE: folders}, capture_output=True, text=True
    )
    if cached.returncode:
        raise NgramError(f"`ibus write-cache` failed: {' '.join(cached.stderr.split())}")
    return component, settings


def _description(command: Sequence[str]) -> str:
    root = Element("component")
    about = {"name": BUS_NAME, "exec": shlex.join(command), "version": __version__}
    for name, text in about.items():
        SubElement(root, name).text = text
    engine = SubElement(SubElement(root, "engines"), "engine")
    for name, text in ENGINE.items():
        SubElement(engine, name).text = text
    indent(root)
    return tostring(root, "unicode") + "\n"


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"{path.parent}: cannot be created ({error.strerror})") from None
    with replacing(path) as stream:
        stream.write(os.fsencode(text))
