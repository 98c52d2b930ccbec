"""The texts and models of one run. Each is made when a figure first needs it, and then shared."""

import argparse
import json
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bench.peer import KenlmModel
from bench.process import NotGivenError, Run, run, typical

NGRAM = Path(sysconfig.get_path("scripts")) / "ngram"
SMOOTHINGS = {"kneser-ney": "Kneser-Ney", "stupid-backoff": "stupid backoff"}


@dataclass(frozen=True)
class OurModel:
    path: Path
    build: Run

    @property
    def bytes(self) -> int:
        return self.path.stat().st_size

    @property
    def bytes_per_ngram(self) -> float:
        info = json.loads(run(NGRAM, "info", "--json", self.path).output)
        return self.bytes / sum(info["ngrams"])

    def evaluate(self, text: Path) -> Run:
        return run(NGRAM, "perplexity", "--json", "-m", self.path, text)

    def perplexity(self, text: Path) -> dict[str, Any]:
        return json.loads(self.evaluate(text).output)


class Workspace:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.ours: dict[tuple[str, ...], OurModel] = {}
        self.peers: dict[tuple[str, ...], KenlmModel] = {}

    def require(self, option: str) -> Any:
        value = getattr(self.options, option)
        if value is None:
            raise NotGivenError("--" + option.replace("_", "-"))
        return value

    def tokenize(self, files: Sequence[Path], name: str) -> Path:
        run(NGRAM, "tokenize", *files, stdout=self.folder / name)
        return self.folder / name

    @cached_property
    def train_tokens(self) -> Path:
        return self.tokenize(self.options.train, "train.txt")

    @cached_property
    def dev_tokens(self) -> Path:
        return self.tokenize(self.options.dev, "dev.txt")

    def build(self, *arguments: object, timed: bool = True) -> OurModel:
        """A build that is not `timed` runs only once."""
        key = tuple(map(str, (timed, *arguments)))
        if key not in self.ours:
            path = self.folder / f"ours-{len(self.ours)}.ngram"

            def build_anew() -> Run:
                path.unlink(missing_ok=True)
                return run(NGRAM, "build", *arguments, "-o", path)

            self.ours[key] = OurModel(path, typical(build_anew) if timed else build_anew())
        return self.ours[key]

    def raw_model(self, *flags: object, timed: bool = True) -> OurModel:
        return self.build(*self.options.train, *flags, timed=timed)

    def tokenized_model(self, order: int, smoothing: str = "kneser-ney") -> OurModel:
        flags = ("--tokenized", "--order", order, "--smoothing", smoothing)
        return self.build(self.train_tokens, *flags)

    def kenlm(self, order: int, *flags: object, text: Path | None = None) -> KenlmModel | None:
        """KenLM's model of the tokenised training text, or None without --kenlm."""
        tools = self.options.kenlm
        if tools is None:
            return None
        text = text or self.train_tokens
        key = tuple(map(str, (order, text, *flags)))
        if key not in self.peers:
            tools = tools / "bin" if (tools / "bin").is_dir() else tools
            stem = self.folder / f"kenlm-{len(self.peers)}"
            self.peers[key] = KenlmModel(tools, text, stem, "-o", order, *flags)
        return self.peers[key]
