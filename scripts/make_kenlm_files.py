"""Make the small KenLM binary files that tests/test_kenlm_binary.py reads, from data/.

The one argument is the folder with KenLM's tools, which scripts/build_kenlm.sh builds.
"""

import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import sentencepiece

import ngram

ROOT = Path(__file__).parents[1]
KINDS = {
    "probing": "probing",
    "trie": "trie",
    "quantised": "-q 6 -b 5 trie",
    "compressed": "-a 22 trie",
    "both": "-q 8 -a 2 trie",
}
BINARIES = {f"words.{name}": flags for name, flags in KINDS.items()} | {
    "words.rest": "-r LOWER probing",
    "words.probing-bare": "-v -p 1.1 probing",
    "words.trie-bare": "-v trie",
    "gaps.probing": "-p 3 probing",
    "gaps.trie": "trie",
    "pairs.probing": "probing",
    "pairs.both": KINDS["both"],
    "letters.probing": "probing",
    "letters.both": KINDS["both"],
    "pieces.probing": "probing",
}


def with_gaps(arpa: str) -> str:
    """Drop `<unk>`, and some n-grams whose extensions to the left stay, as SRILM's pruning can."""
    rows = [line.split("\t") for line in arpa.splitlines()]
    contexts = {row[1].rpartition(" ")[0] for row in rows if len(row) > 1}
    endings = sorted({row[1] for row in rows if row[1:] and row[1].endswith(" </s>")} - contexts)
    dropped = {"<unk>", *endings[::3]}
    kept = [row for row in rows if not dropped.intersection(row[1:2])]
    lengths = [len(row[1].split(" ")) for row in kept if len(row) > 1]
    text = "".join("\t".join(row) + "\n" for row in kept)
    return re.sub(r"ngram (\d)=\d+", lambda at: f"ngram {at[1]}={lengths.count(int(at[1]))}", text)


def main(tools: Path, folder: Path) -> None:
    def estimate(name: str, order: int, lines: list[str]) -> Path:
        command = [tools / "lmplz", "-o", str(order), "--discount_fallback", "-S", "100M"]
        arpa = folder / f"{name}.arpa"
        text = "".join(f"{line}\n" for line in lines).encode()
        subprocess.run([*command, "--arpa", arpa], input=text, check=True)
        return arpa

    lines = (ROOT / "data/twitter.txt").read_text("utf-8").lower().splitlines()
    with (folder / "pieces.model").open("wb") as model:
        options = {"vocab_size": 200, "normalization_rule_name": "identity"}
        train = sentencepiece.SentencePieceTrainer.train
        train(sentence_iterator=iter(lines), model_writer=model, **options)
    pieces = sentencepiece.SentencePieceProcessor(str(folder / "pieces.model"))
    estimate("pieces", 3, [" ".join(pieces.encode_as_pieces(line)) for line in lines[:20]])
    estimate("letters", 12, [" ".join(line.replace(" ", "_")) for line in lines[:2]])
    words = [" ".join(each) for each in ngram.build_from_lines(["a"]).tokenize("\n".join(lines))]
    words = [*words[:40], "a café 😀 internationalisation"]
    (folder / "gaps.arpa").write_text(with_gaps(estimate("words", 4, words).read_text()))
    lower = [estimate(name, order, words) for order, name in enumerate(["one", "pairs", "3"], 1)]
    for name, flags in BINARIES.items():
        flags = [each.replace("LOWER", " ".join(map(str, lower))) for each in flags.split()]
        arpa = folder / f"{name.partition('.')[0]}.arpa"
        subprocess.run([tools / "build_binary", *flags, arpa, folder / name], check=True)
    with tarfile.open(ROOT / "tests/stored/kenlm.tar.xz", "w:xz") as archive:
        for name in [*BINARIES, "words.arpa", "letters.arpa", "pieces.model"]:
            entry = tarfile.TarInfo(name)
            entry.size = (folder / name).stat().st_size
            with (folder / name).open("rb") as stream:
                archive.addfile(entry, stream)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
