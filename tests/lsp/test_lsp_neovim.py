"""The manual's set-up, in a real editor."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import ngram

HERE = Path(__file__).parent

pytestmark = pytest.mark.skipif(
    not shutil.which("nvim") and not os.environ.get("CI"), reason="no Neovim"
)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_typing_fixing_and_saving(tmp_path, mail_model, mail_model_path, ending):
    manual = (HERE.parents[1] / "docs" / "editors.md").read_text(encoding="utf-8")
    setup = re.search(r"(?s)```lua\n(.*?)```", manual)[1]
    (tmp_path / "init.lua").write_text(setup.replace('"lsp"', '"lsp", "--personal", "me.db"'))
    draft = tmp_path / "draft.md"
    draft.write_text("😀 I want to recieve `teh` mail.\n\n😀\n", "utf-8", newline=ending)
    environment = os.environ | {
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        "NGRAM_MODEL": str(mail_model_path),
        **{f"XDG_{each}_HOME": str(tmp_path) for each in ("CACHE", "CONFIG", "DATA", "STATE")},
    }
    script = f"luafile {HERE / 'typist.lua'}"
    result = subprocess.run(
        ["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", draft.name, "-c", script],
        cwd=tmp_path,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert result.returncode == 0, result.stderr
    assert "deprecated" not in result.stderr
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert seen["marked"] == [[0, 15, 22]]  # in bytes
    assert seen["fixes"] == ['Change to "receive"', 'Add "recieve" to my words']
    assert seen["menu"][:2] == ["lovely", "lovely evening"]
    written = "😀 I want to receive `teh` mail.\n\n😀\n\n😀 Thanks for\nthe lovely Zorblatt.\n"
    assert draft.read_bytes().decode() == written.replace("\n", ending)
    with ngram.Personal(mail_model, tmp_path / "me.db") as me:
        assert sorted(map(str.lower, me.words())) == ["for", "lovely", "thanks", "the", "zorblatt"]
