"""KenLM on one tokenised text. Its files are kept in the store; its times never are."""

import re
from functools import cached_property, partial
from pathlib import Path

from bench.process import Run, run, typical
from bench.store import Store

TOOL_MEMORY = "1G"  # lmplz's fastest setting on the benchmark corpus
STRUCTURES = {
    "probing": ("probing",),
    "trie": ("trie",),
    "8-bit trie": ("-q", 8, "-b", 8, "trie"),
}


class KenlmModel:
    def __init__(self, tools: Path, store: Store, text: Path, *flags: object) -> None:
        self.tools, self.store, self.text, self.flags = tools, store, text, flags
        self.sources = (tools / "lmplz", text, *flags)

    def estimate(self, arpa: Path) -> Run:
        flags = (*self.flags, "-S", TOOL_MEMORY, "-T", arpa)
        return run(self.tools / "lmplz", *flags, stdin=self.text, stdout=arpa)

    def convert(self, structure: str, binary: Path) -> Run:
        return run(self.tools / "build_binary", *STRUCTURES[structure], self.arpa, binary)

    @property
    def arpa(self) -> Path:
        return self.store.file("arpa", self.sources, self.estimate)

    def binary(self, structure: str) -> Path:
        return self.store.file(structure, self.sources, partial(self.convert, structure))

    @cached_property
    def build(self) -> Run:
        return typical(self.build_anew)

    def build_anew(self) -> Run:
        """KenLM's build is lmplz and then `build_binary trie`."""
        runs = []
        for name, make in (("arpa", self.estimate), ("trie", partial(self.convert, "trie"))):
            self.store.file(
                name, self.sources, lambda path, make=make: runs.append(make(path)), anew=True
            )
        return Run(sum(each.seconds for each in runs), max(each.peak_bytes for each in runs))

    @property
    def ngrams(self) -> int:
        with self.arpa.open("rb") as file:
            header = file.read(1024).partition(b"\n\n")[0]
        return sum(map(int, re.findall(rb"=(\d+)", header)))

    @property
    def bytes_per_ngram(self) -> float:
        return self.binary("trie").stat().st_size / self.ngrams

    def query(self, text: Path, structure: str = "trie") -> Run:
        return run(self.tools / "query", "-v", "summary", self.binary(structure), stdin=text)

    def perplexity(self, text: Path) -> float:
        return float(self.query(text).output.partition("including OOVs:")[2].split()[0])
