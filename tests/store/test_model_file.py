"""A damaged file is never believed, and saving never costs what was there before."""

import gzip
import os
import pickle
import random
import signal
import stat
import subprocess
import sys

import psutil
import pytest

import ngram
from ngram.store.atomic import replacing
from ngram.store.file import FORMAT

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and limits")

OTHER_FILES = {
    "text": b"Notes that took a long time to write.\n" * 50,
    "short": b"hi",
    "json": b'{"order": 3}',
    "arpa": b"\\data\\\nngram 1=1\n\n\\1-grams:\n-1\t</s>\n\n\\end\\\n",
    "gzip": gzip.compress(b"words " * 100, mtime=0),
    "pickle": pickle.dumps({"the": 1}),
    "zeros": bytes(4096),
    "noise": random.Random(0).randbytes(4096),
    "safetensors": (56).to_bytes(8, "little")
    + b'{"w":{"dtype":"U8","shape":[4],"data_offsets":[0,4]}}'.ljust(56)
    + bytes(4),
}

# The file size limit stops the write half-way: as a full disk does if SIGXFSZ is ignored,
# and as a kill does if it is not.
INTERRUPTED_SAVE = """
import resource, signal, sys
import ngram

text, path, action = sys.argv[1:]
model = ngram.build(text)
signal.signal(signal.SIGXFSZ, getattr(signal, action))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
try:
    model.save(path)
except ngram.NgramError as error:
    sys.exit(f"refused: {error}")
"""


@pytest.fixture
def path(want_model, tmp_path):
    want_model.save(tmp_path / "want.ngram")
    return tmp_path / "want.ngram"


def load_error(path):
    with pytest.raises(ngram.NgramError) as caught:
        ngram.load(path)
    message = str(caught.value)
    assert path.name in message
    assert "\n" not in message
    return message


def load_error_for(content, folder):
    path = folder / "bad.ngram"
    path.unlink(missing_ok=True)
    path.write_bytes(content)
    return load_error(path)


def flipped(content, bit):
    changed = bytearray(content)
    changed[bit // 8] ^= 1 << bit % 8
    return changed


def interrupt_save(text, path, action):
    command = [sys.executable, "-B", "-c", INTERRUPTED_SAVE, text, path, action]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_file_cut_anywhere_is_refused(path, tmp_path):
    whole = path.read_bytes()
    for length in {*range(64), *range(0, len(whole), 13), *range(len(whole) - 64, len(whole))}:
        message = load_error_for(whole[:length], tmp_path)
        if length >= 64:  # less may not show that it was a model
            assert "cut short" in message, length


def test_a_bit_flipped_in_any_byte_is_refused(path, tmp_path):
    whole = path.read_bytes()
    rng = random.Random(0)
    for bit in [*range(256), *(8 * at + rng.randrange(8) for at in range(len(whole)))]:
        load_error_for(flipped(whole, bit), tmp_path)


def test_a_bit_flipped_in_a_larger_model_is_called_damage(sample_model, tmp_path):
    sample_model.save(tmp_path / "sample.ngram")
    whole = (tmp_path / "sample.ngram").read_bytes()
    for bit in random.Random(0).sample(range(len(whole), 8 * len(whole)), 100):
        assert "damaged" in load_error_for(flipped(whole, bit), tmp_path)


def test_a_newer_format_asks_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("ngram.store.metadata.Metadata.format", FORMAT + 1)
        patch.setattr("ngram.store.file.FORMAT", FORMAT + 1)
        ngram.build_from_lines(["from the future"]).save(tmp_path / "newer.ngram")
    message = load_error(tmp_path / "newer.ngram")
    assert "newer format" in message
    assert "damaged" not in message


def test_bytes_after_the_end_are_refused(path, tmp_path):
    assert "damaged" in load_error_for(path.read_bytes() + b"\n", tmp_path)


@pytest.mark.parametrize("kind", OTHER_FILES)
def test_another_kind_of_file_is_not_a_model(kind, tmp_path):
    assert "not a" in load_error_for(OTHER_FILES[kind], tmp_path)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    load_error(tmp_path / "missing.ngram")
    load_error(tmp_path)


@pytest.mark.parametrize("kind", OTHER_FILES)
def test_saving_over_another_kind_of_file_is_refused(want_model, kind, tmp_path):
    path = tmp_path / "precious.ngram"
    path.write_bytes(OTHER_FILES[kind])
    with pytest.raises(ngram.NgramError, match=r"precious\.ngram"):
        want_model.save(path)
    assert path.read_bytes() == OTHER_FILES[kind]
    assert list(tmp_path.iterdir()) == [path]


def test_saving_into_a_missing_folder_is_refused(want_model, tmp_path):
    with pytest.raises(ngram.NgramError, match="nowhere"):
        want_model.save(tmp_path / "nowhere" / "want.ngram")
    assert not list(tmp_path.iterdir())


def test_saving_over_a_folder_is_refused(want_model, tmp_path):
    (tmp_path / "models").mkdir()
    with pytest.raises(ngram.NgramError, match="models"):
        want_model.save(tmp_path / "models")
    assert list(tmp_path.rglob("*")) == [tmp_path / "models"]


def test_a_damaged_model_can_be_replaced(want_model, path):
    whole = path.read_bytes()
    path.write_bytes(whole[:-100])
    want_model.save(path)
    assert path.read_bytes() == whole


@posix_only
def test_a_loaded_model_outlives_the_replacement_of_its_file(path):
    old = ngram.load(path)
    ngram.build_from_lines(["i want to dance"]).save(path)
    assert old.predict("i want to", k=1) == ["go"]
    assert ngram.load(path).predict("i want to", k=1) == ["dance"]
    assert list(path.parent.iterdir()) == [path]


OVERWRITE_IN_PLACE = """
import sys
import ngram

path, size = sys.argv[1], int(sys.argv[2])
model = ngram.load(path)
before = model.predict("thanks for the", k=50), model.score("i want to go"), model.ngrams(2)
with open(path, "wb") as stream:
    stream.write(b"\\xff" * size)
after = model.predict("thanks for the", k=50), model.score("i want to go"), model.ngrams(2)
assert after == before
"""


@pytest.mark.parametrize("size", [0, 1_000_000])
def test_a_loaded_model_outlives_a_write_to_its_file(sample_model, tmp_path, size):
    sample_model.save(tmp_path / "live.ngram")
    command = [sys.executable, "-c", OVERWRITE_IN_PLACE, tmp_path / "live.ngram", str(size)]
    assert subprocess.run(command, check=False).returncode == 0


@pytest.mark.parametrize("mmap", [False, True])
def test_the_file_is_mapped_only_on_request(path, mmap):
    model = ngram.load(path, mmap=mmap)
    assert (str(path) in {each.path for each in psutil.Process().memory_maps()}) == mmap
    assert model.predict("i want to", k=1) == ["go"]
    assert pickle.loads(pickle.dumps(model)).predict("i want to", k=1) == ["go"]


@posix_only
def test_a_loaded_model_can_be_saved_over_its_own_file(path):
    whole = path.read_bytes()
    ngram.load(str(path)).save(str(path))
    assert path.read_bytes() == whole


@posix_only
def test_a_failed_write_leaves_the_old_model_and_nothing_else(path, sample_files):
    whole = path.read_bytes()
    result = interrupt_save(sample_files[0], path, "SIG_IGN")
    assert result.stderr.startswith("refused: ")
    assert path.name in result.stderr
    assert path.read_bytes() == whole
    assert list(path.parent.iterdir()) == [path]


@posix_only
def test_a_kill_while_writing_leaves_the_old_model(path, sample_files):
    whole = path.read_bytes()
    assert interrupt_save(sample_files[0], path, "SIG_DFL").returncode == -signal.SIGXFSZ
    assert path.read_bytes() == whole
    assert ngram.load(path).predict("i want to", k=1) == ["go"]


@posix_only
def test_the_next_write_removes_a_killed_draft_but_not_one_in_use(want_model, path, sample_files):
    interrupt_save(sample_files[0], path, "SIG_DFL")
    assert len(list(path.parent.iterdir())) == 2
    with replacing(path.with_name("slow.txt")) as stream:
        want_model.save(path.with_name("other.ngram"))
        stream.write(b"whole")
    names = {each.name for each in path.parent.iterdir()}
    assert names == {"want.ngram", "other.ngram", "slow.txt"}
    assert path.with_name("slow.txt").read_bytes() == b"whole"


@posix_only
@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o002, 0o664), (0o077, 0o600)])
def test_the_mode_of_a_new_file_follows_the_umask(want_model, tmp_path, umask, mode):
    before = os.umask(umask)
    try:
        want_model.save(tmp_path / "want.ngram")
    finally:
        os.umask(before)
    assert stat.S_IMODE((tmp_path / "want.ngram").stat().st_mode) == mode
