"""The stages of a build, from the user's text to a model's contents."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ngram.errors import InputError
from ngram.markers import EOS
from ngram.text.files import Paths, find_files, read_lines
from ngram.training.assembly import assemble
from ngram.training.budget import fit_budget
from ngram.training.contents import Contents
from ngram.training.options import BuildOptions
from ngram.training.pipeline import Job
from ngram.training.renumbering import renumber
from ngram.training.scanning import Text, scan_corpus, scanner_for
from ngram.training.workspace import Workspace


def files_job(paths: Paths, flags: dict[str, Any]) -> Job:
    options = BuildOptions(**flags)
    texts = [
        Text(file.name, file.size, partial(file.read, options.encoding, options.errors))
        for file in find_files(paths, options.include)
    ]
    return Job([text.name for text in texts], options, partial(_build, texts, options))


def lines_job(lines: Iterable[str], flags: dict[str, Any]) -> Job:
    options = BuildOptions(**flags)
    text = Text("the lines given", None, lambda _: read_lines(lines))
    return Job([text.name], options, partial(_build, [text], options))


def _refuse_no_words(texts: Sequence[Text], options: BuildOptions) -> InputError:
    names = ", ".join(text.name for text in texts[:3]) + (" and others" if texts[3:] else "")
    remedy = "give some text"
    if options.sample < 1 or options.holdout:
        remedy = "give more text, a larger --sample or a smaller --holdout"
    return InputError(f"{names}: no words to learn from; {remedy}")


def _build(texts: Sequence[Text], options: BuildOptions, workspace: Workspace) -> Contents:
    settings = options.text_settings()
    corpus = scan_corpus(texts, settings, options, workspace)
    if corpus.tally.counts[EOS] == 0:
        raise _refuse_no_words(texts, options)

    def attempt(options: BuildOptions) -> Contents:
        # Fitting a budget may count the tokens again, so then they are kept.
        blocks = list(corpus.blocks) if options.max_size else corpus.blocks
        feed = partial(renumber, blocks, workspace)
        return assemble(corpus.tally, feed, scanner_for(settings), options, workspace)

    return replace(fit_budget(attempt, options, workspace), held_out=corpus.held_out)
