"""KenLM on one tokenised text. Each result is measured once and kept."""

import re
import sys
from functools import cached_property
from pathlib import Path

from bench.process import HERE, Run, run, typical

TOOL_MEMORY = "1G"  # lmplz's fastest setting on the benchmark corpus


class KenlmModel:
    def __init__(self, tools: Path, text: Path, stem: Path, *flags: object) -> None:
        self.tools, self.text, self.stem, self.flags = tools, text, stem, flags
        self.arpa = stem.with_suffix(".arpa")
        self.queries: dict[tuple[Path, str], Run] = {}
        self.scans: dict[Path, float] = {}
        self.build = typical(self.build_trie)

    def build_trie(self) -> Run:
        """KenLM's build is lmplz and then `build_binary trie`."""
        estimate = run(
            *(self.tools / "lmplz", *self.flags, "-S", TOOL_MEMORY, "-T", self.stem),
            stdin=self.text,
            stdout=self.arpa,
        )
        compress = run(self.tools / "build_binary", "trie", self.arpa, self.trie)
        return Run(
            estimate.seconds + compress.seconds, max(estimate.peak_bytes, compress.peak_bytes)
        )

    @property
    def trie(self) -> Path:
        return self.stem.with_suffix(".trie")

    @cached_property
    def probing(self) -> Path:
        path = self.stem.with_suffix(".probing")
        run(self.tools / "build_binary", "probing", self.arpa, path)
        return path

    @property
    def bytes_per_ngram(self) -> float:
        with self.arpa.open("rb") as file:
            header = file.read(1024).partition(b"\n\n")[0]
        return self.trie.stat().st_size / sum(map(int, re.findall(rb"=(\d+)", header)))

    def query(self, text: Path, structure: str = "trie") -> Run:
        if (text, structure) not in self.queries:
            model = self.trie if structure == "trie" else self.probing
            self.queries[text, structure] = typical(
                lambda: run(self.tools / "query", "-v", "summary", model, stdin=text)
            )
        return self.queries[text, structure]

    def perplexity(self, text: Path) -> float:
        return float(self.query(text).output.partition("including OOVs:")[2].split()[0])

    def scan_seconds(self, contexts: Path) -> float:
        if contexts not in self.scans:
            probe = run(
                sys.executable, HERE / "time_kenlm_scan.py", self.probing, self.arpa, contexts
            )
            self.scans[contexts] = float(probe.output)
        return self.scans[contexts]
