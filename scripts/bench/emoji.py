"""How often the writer's emoji is suggested, and what emoji cost a build."""

from collections import Counter
from collections.abc import Iterator
from time import process_time

import ngram
from bench.figures import Figure
from bench.process import NotGivenError
from bench.workspace import OurModel, Workspace
from ngram.text.emoji import bare

TUNING_STEP = 5  # the constants are tuned on every fifth training line


def endings(lines: list[str]) -> list[tuple[str, str]]:
    """Split each line into its text and its last emoji."""
    return [(text, bare(emoji)) for text, _, emoji in (line.rpartition(" ") for line in lines)]


def top_3(model: ngram.Model, tweets: list[tuple[str, str]]) -> float:
    return 100 * sum(emoji in map(bare, model.emoji(text)) for text, emoji in tweets) / len(tweets)


def figures(work: Workspace) -> Iterator[Figure]:
    if not work.options.emoji:
        raise NotGivenError("--emoji")
    train, dev = (path.read_text(encoding="utf-8").splitlines() for path in work.options.emoji)
    rest = ngram.build_from_lines(line for at, line in enumerate(train) if at % TUNING_STEP)
    yield Figure("Top-3 on the tuning lines", "%", top_3(rest, endings(train[::TUNING_STEP])))

    model, tweets = ngram.build_from_lines(train), endings(dev)
    commonest = dict(Counter(emoji for _, emoji in endings(train)).most_common(3))
    always = 100 * sum(emoji in commonest for _, emoji in tweets) / len(tweets)
    start = process_time()
    found = top_3(model, tweets)
    seconds = process_time() - start
    yield Figure("Top-3, against the three commonest", "%", found, always)
    small = ngram.build_from_lines(train, max_size="500KB")
    yield Figure("Top-3 with `--max-size 500KB`", "%", top_3(small, tweets))
    yield Figure("Mean `emoji`", "µs", seconds / len(tweets) * 1e6)

    shown = [
        bare(edit.word) == emoji
        for text, emoji in tweets
        for edit in model.edits(f"{text} ", k=0, emoji=True)
    ]
    yield Figure("Tweets after which the page shows an emoji", "%", 100 * len(shown) / len(tweets))
    yield Figure("Shown emoji that are the writer's", "%", 100 * sum(shown) / len(shown))

    plain = work.folder / "without-emoji.txt"
    plain.write_text("".join(f"{text}\n" for text, _ in endings(train)), encoding="utf-8")
    builds = [
        OurModel(work.folder / "emoji.ngram", path) for path in (work.options.emoji[0], plain)
    ]
    name = "Build time, against the same text without its emoji"
    yield Figure(name, "s", *(each.build.seconds for each in builds))
