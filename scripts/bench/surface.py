"""One use of each public method, command and route. tests/test_surface.py checks for gaps."""

from collections import deque
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import ngram
import ngram.analysis


class Sample:
    """Some lines, in each form that a call may take. `folder` is the sample's own."""

    def __init__(self, lines: list[str], folder: Path) -> None:
        folder.mkdir()
        self.lines, self.folder, self.text = lines, folder, "\n".join(lines)
        self.words = self.text.split()
        self.plain_words = [word for word in self.words if word.isascii() and word.isalpha()]
        self.context, self.word = " ".join(self.words[:-3]), self.plain_words[-1]
        self.typed = f"{self.context} {self.word[:2]}"
        self.after = " ".join(self.words[-2:])
        self.candidates = list(dict.fromkeys(self.words[:20]))
        self.name = "zq" + "".join(filter(str.isalpha, "".join(self.words[:3])))

    @cached_property
    def file(self) -> Path:
        (self.folder / "text.txt").write_text(self.text + "\n", encoding="utf-8")
        return self.folder / "text.txt"

    @cached_property
    def model(self) -> Path:
        ngram.build(self.file, smoothing="kneser-ney").save(self.folder / "own.ngram")
        return self.folder / "own.ngram"

    @cached_property
    def arpa(self) -> Path:
        ngram.load(self.model).export_arpa(self.folder / "own.arpa")
        return self.folder / "own.arpa"

    def prepared(self) -> "Sample":
        """With its files written, so that no call is timed making them."""
        _ = self.arpa
        return self


def drain(items: Any) -> None:
    deque(items, maxlen=0)


def step_through(model: Any, sample: Sample) -> None:
    state = model.start()
    for word in sample.plain_words:
        _, state = model.advance(state, word)


def vectorizer(sample: Sample) -> Any:
    return ngram.analysis.NgramVectorizer(ngram_range=(1, 2)).fit(sample.lines)


Call = Callable[[Any, Sample], object]

KEYBOARD: dict[str, Call] = {
    "predict": lambda m, s: m.predict(s.context),
    "rank": lambda m, s: m.rank(s.context),
    "complete": lambda m, s: m.complete(s.typed),
    "suggest": lambda m, s: m.suggest(s.typed),
    "edits": lambda m, s: m.edits(s.typed),
    "probability": lambda m, s: m.probability(s.word, s.context),
    "distribution": lambda m, s: m.distribution(s.context),
    "choose": lambda m, s: m.choose(s.context, s.candidates),
    "letters": lambda m, s: m.letters(s.typed),
    "phrases": lambda m, s: m.phrases(s.typed),
    "emoji": lambda m, s: m.emoji(s.context),
    "phrase_start": lambda m, s: m.phrase_start(s.typed),
    "correct": lambda m, s: m.correct(s.text),
    "corrections": lambda m, s: m.corrections(s.text),
    "check": lambda m, s: m.check(s.text),
    "generate": lambda m, s: m.generate(s.lines[0], words=len(s.words), seed=1),
    "accuracy": lambda m, s: m.accuracy(s.file, words=500),
    "accuracy_lines": lambda m, s: m.accuracy_lines(s.lines, words=500),
}
# Options that make a keyboard's call do other work.
OPTIONS: dict[str, Call] = {
    "predict(after=)": lambda m, s: m.predict(s.context, after=s.after),
    "complete(after=)": lambda m, s: m.complete(s.typed, after=s.after),
    "complete(repeat=False)": lambda m, s: m.complete(s.typed, repeat=False),
    "edits(caret=)": lambda m, s: m.edits(s.text, caret=len(s.text) // 2),
    "edits(phrases=)": lambda m, s: m.edits(s.typed, phrases=1),
    "correct(ignore=)": lambda m, s: m.correct(s.text, confidence=0.9, ignore=s.candidates),
}
SCORING: dict[str, Call] = {
    "score": lambda m, s: m.score(s.text),
    "score_lines": lambda m, s: m.score_lines(s.lines),
    "filter": lambda m, s: drain(m.filter(s.lines, 1000)),
    "score_files": lambda m, s: drain(m.score_files(s.file)),
    "perplexity": lambda m, s: m.perplexity(s.file),
    "perplexity_lines": lambda m, s: m.perplexity_lines(s.lines),
}
TOKENS: dict[str, Call] = {
    "tokenize": lambda m, s: m.tokenize(s.text),
    "sentences": lambda m, s: drain(m.sentences(s.file)),
    "full_scores": lambda m, s: m.full_scores(s.text),
    "start": lambda m, s: m.start(),
    "advance": step_through,
    "export_word_list": lambda m, s: m.export_word_list(s.folder / "en.combined", len(s.words)),
    "__contains__": lambda m, s: [word in m for word in s.plain_words],
}
MODEL: dict[str, Call] = {
    "count": lambda m, s: [m.count(word) for word in s.words],
    "ngrams": lambda m, s: m.ngrams(2, top=len(s.words)),
    "iter_ngrams": lambda m, s: drain(m.iter_ngrams(1, top=len(s.words))),
    "info": lambda m, s: m.info(),
    "save": lambda m, s: m.save(s.folder / "saved.ngram"),
    "export_arpa": lambda m, s: ngram.load(s.model).export_arpa(s.folder / "saved.arpa"),
}
MIX: dict[str, Call] = {
    "export_arpa": lambda m, s: ngram.mix([s.model] * 2, follow=False).export_arpa(
        s.folder / "mixed.arpa"
    ),
}
CHARACTERS: dict[str, Call] = {
    **{name: KEYBOARD[name] for name in ("letters", "generate", "distribution")},
    **{name: TOKENS[name] for name in ("tokenize", "full_scores")},
    **SCORING,
}
# The network takes milliseconds for a word, so it gets no call that asks after every word.
NETWORK: dict[str, Call] = {
    **{name: call for name, call in KEYBOARD.items() if not name.startswith(("acc", "gen"))},
    **OPTIONS,
    "score_lines": SCORING["score_lines"],
}
SOURCES: dict[str, Call] = {"identify": lambda m, s: m.identify(s.text)}
PERSONAL: dict[str, Call] = {
    "learn": lambda m, s: m.learn(s.text),
    "learn_files": lambda m, s: m.learn_files(s.file),
    "add": lambda m, s: m.add(s.name),
    "block": lambda m, s: m.block(s.name),
    "unblock": lambda m, s: m.unblock(s.name),
    "forget": lambda m, s: m.forget(s.name),
    "words": lambda m, s: m.words(),
    "added": lambda m, s: m.added(),
    "own_words": lambda m, s: m.own_words(),
    "blocked": lambda m, s: m.blocked(),
    "shortcuts": lambda m, s: m.shortcuts(),
    "close": lambda m, s: ngram.Personal(m.model, s.folder / "closed.db").close(),
}
# These are given the default model.
FUNCTIONS: dict[str, Call] = {
    "build": lambda m, s: ngram.build(s.file),
    "build_from_lines": lambda m, s: ngram.build_from_lines(s.lines),
    "load": lambda m, s: ngram.load(s.model),
    "merge": lambda m, s: ngram.merge([s.model, s.model]),
    "mix": lambda m, s: ngram.mix([m, s.model]),
    "compare": lambda m, s: ngram.compare([m, s.model], s.file, words=500),
    "compare_lines": lambda m, s: ngram.compare_lines([m, s.model], s.lines, words=500),
    "import_arpa": lambda m, s: ngram.import_arpa(s.arpa),
    "predict": lambda m, s: ngram.predict(s.context),
}
# These are given a vectorizer that was fitted to other lines.
ANALYSIS: dict[str, Call] = {
    "fit": lambda v, s: vectorizer(s),
    "fit_transform": lambda v, s: type(v)(ngram_range=(1, 2)).fit_transform(s.lines),
    "transform": lambda v, s: v.transform(s.lines),
    "inverse_transform": lambda v, s: v.inverse_transform(v.transform(s.lines)),
    "get_feature_names_out": lambda v, s: v.get_feature_names_out(),
    "Sentences": lambda v, s: drain(ngram.analysis.Sentences(s.file)),
}

# The arguments of each. `m` is the default model, `labelled` has sources, and `me` is a typist's.
COMMANDS = {
    "build": "{s.file} -o {s.folder}/built.ngram",
    "predict": "-m {m} -- {s.context}",
    "complete": "-m {m} -- {s.typed}",
    "choose": "-m {m} -- {s.context} good bad long",
    "phrases": "-m {m} -- {s.typed}",
    "emoji": "-m {m} -- {s.context}",
    "letters": "-m {m} -- {s.typed}",
    "correct": "-m {m} {s.file}",
    "check": "-m {m} {s.file}",
    "generate": "-m {m} --seed 1 --words {words}",
    "accuracy": "-m {m} --words 500 {s.file}",
    "identify": "-m {labelled} --file {s.file}",
    "perplexity": "-m {m} {s.file}",
    "compare": "{m} {s.model} --text {s.file} --words 500",
    "score": "-m {m} {s.file}",
    "filter": "-m {m} --max-perplexity 1000 {s.file}",
    "counts": "-m {m} --order 2 --top {words}",
    "tokenize": "-m {m} {s.file}",
    "info": "{s.model}",
    "report": "{s.file} -o {s.folder}/report.html",
    "topics": "{s.file} --topics 2",
    "merge": "{s.model} {s.model} -o {s.folder}/merged.ngram",
    "compact": "{s.model} -o {s.folder}/compact.ngram",
    "export": "{s.model} -o {s.folder}/exported.arpa",
    "import": "{s.arpa} -o {s.folder}/imported.ngram",
    "personal learn": "-m {m} {me} {s.file}",
    "personal predict": "-m {m} {me} -- {s.context}",
    "personal complete": "-m {m} {me} -- {s.typed}",
    "personal emoji": "-m {m} {me} -- {s.context}",
    "personal add": "-m {m} {me} {s.name}",
    "personal block": "-m {m} {me} {s.name}",
    "personal unblock": "-m {m} {me} {s.name}",
    "personal forget": "-m {m} {me} {s.name}",
    "personal words": "-m {m} {me}",
    "personal shortcuts": "-m {m} {me}",
}
# More uses of those commands, each named by its options.
COMMAND_OPTIONS = {
    "build --units characters --order 12": "{s.file} -o {s.folder}/characters.ngram",
    "build --word-list en --word-list de": "{s.file} -o {s.folder}/listed.ngram",
    "correct --diff": "-m {m} {s.file}",
    "check --json --format markdown": "-m {m} {s.file}",
    "check --personal": "{me} -m {m} {s.file}",
    "export --weights 0.7,0.3": "{s.model} {s.model} -o {s.folder}/mixed.arpa",
    "export --words 100000": "{m} -o {s.folder}/en.combined",
}
SERVE = "serve"  # timed until it listens
LSP = "lsp"  # has a group of its own
IBUS = "ibus"  # likewise
SITE = "site"  # likewise

# The fields of a POST, or None for a GET.
ROUTES: dict[str, Callable[[Sample], dict[str, object] | None]] = {
    "/predict": lambda s: {"text": s.context},
    "/complete": lambda s: {"text": s.typed},
    "/edits": lambda s: {"text": s.typed},
    "/letters": lambda s: {"text": s.typed},
    "/phrases": lambda s: {"text": s.typed},
    "/emoji": lambda s: {"text": s.context},
    "/choose": lambda s: {"text": s.context, "candidates": s.candidates},
    "/correct": lambda s: {"text": s.text},
    "/check": lambda s: {"text": s.text},
    "/health": lambda s: None,
    "/": lambda s: None,
}
PERSONAL_ROUTES: dict[str, Callable[[Sample], dict[str, object] | None]] = {
    "/learn": lambda s: {"text": s.text},
    "/add": lambda s: {"word": s.name},
    "/block": lambda s: {"word": s.name},
    "/unblock": lambda s: {"word": s.name},
    "/forget": lambda s: {"word": s.name},
    "/words": lambda s: None,
}
