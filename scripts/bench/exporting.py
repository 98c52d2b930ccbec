"""A mix written as one ARPA file, and read back by KenLM."""

from collections.abc import Iterator

import kenlm

import ngram
from bench.figures import MB, Figure
from bench.process import run
from bench.workspace import NGRAM, Workspace

WEIGHTS = (0.7, 0.3)
KNESER_NEY = ("--smoothing", "kneser-ney")
# The flags of the second model. The first is Kneser-Ney 4.
SECOND = {
    "Kneser-Ney 3": KNESER_NEY,
    "stupid backoff 3": (),
    "Kneser-Ney 3 of 5,000 words": (*KNESER_NEY, "--vocab-size", 5000),
}


def figures(work: Workspace) -> Iterator[Figure]:
    texts = [work.tokenize([work.options.train[at]], f"train{at}.txt") for at in (0, -1)]
    first = work.build(texts[0], "--tokenized", "--order", 4, *KNESER_NEY).path
    lines = work.dev_tokens.read_text(encoding="utf-8").splitlines()
    arpa, weights = work.folder / "mix.arpa", ",".join(map(str, WEIGHTS))
    for name, flags in SECOND.items():
        paths = [first, work.build(texts[1], "--tokenized", *flags).path]
        export = run(NGRAM, "export", *paths, "--weights", weights, "-o", arpa)
        mixed = ngram.mix(paths, WEIGHTS, follow=False).perplexity_lines(lines)
        static = 10 ** (-sum(map(kenlm.Model(str(arpa)).score, lines)) / mixed.tokens)
        yield Figure(f"With {name}: perplexity of the mix", "", mixed.perplexity)
        yield Figure(f"With {name}: perplexity of the file", "", static)
        yield Figure(f"With {name}: export time", "s", export.seconds)
        yield Figure(f"With {name}: export memory", "MB", export.peak_bytes / MB)
