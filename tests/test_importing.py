import shutil
import subprocess
import sys
from pathlib import Path

import ngram


def test_a_clone_that_is_not_compiled_says_so(tmp_path):
    source = Path(ngram.__file__).parent
    shutil.copytree(source, tmp_path / "ngram", ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    # Without `site`, an editable install cannot lend its compiled modules.
    command = [sys.executable, "-S", "-c", "from ngram import predict"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "is not compiled; work in another folder" in result.stderr


def test_a_prediction_imports_nothing_for_reading_building_or_proofreading(tmp_path):
    ngram.build_from_lines(["i want to go"]).save(tmp_path / "m.ngram")
    script = "import sys, ngram; ngram.load('m.ngram').predict('i want'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    unwanted = ("ngram.inputs", "ngram.training", "ngram.keyboard.proofreading.passage")
    assert [name for name in loaded.split() if name.startswith(unwanted)] == []
