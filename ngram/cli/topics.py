"""The command that sorts documents into topics."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from ngram.cli import output
from ngram.cli.options import (
    examples,
    json_option,
    languages_option,
    lemmas_option,
    masking_options,
    number_option,
    text_files,
)

if TYPE_CHECKING:
    from ngram.analysis.topics.fitting import Topics

MAX_TOPICS = 256  # as many sources as a model can have


@click.command(
    epilog=examples(
        "ngram topics news.csv --column title --column description --topics 4",
        "ngram topics novel.txt --paragraphs --stem --method lda --json",
        "ngram topics reviews.txt --lemmas --nouns",
        "ngram topics posts.txt -o topics && ngram build topics --by-source -o posts.ngram",
    )
)
@number_option("--topics", "How many topics to find.", most=MAX_TOPICS, default=10)
@click.option(
    "--method",
    type=click.Choice(["nmf", "lda"], case_sensitive=False),
    default="nmf",
    show_default=True,
    help="The algorithm: NMF on tf-idf weights, or LDA, which depends more on the seed.",
)
@number_option("--seed", "The same seed gives the same topics.", 0, 2**32 - 1, default=0)
@number_option("--top", "How many words to show for each topic.", default=10)
@click.option("--stem", is_flag=True, help="Count Snowball stems in place of words.")
@lemmas_option
@click.option("--nouns", is_flag=True, help="Count only nouns and names. Needs a spaCy model.")
@click.option(
    "--stop-words", "stop_file", metavar="FILE", help="Leave out these words, not the default ones."
)
@click.option("--paragraphs", is_flag=True, help="For wrapped text: a paragraph is a document.")
@languages_option(
    "--language",
    "The language of the stop words, stems, lemmas, tagger, abbreviations and profanity list. "
    "Default: en.",
    default="en",
)
@text_files
@masking_options
@click.option(
    "-o", "--output", "folder", metavar="DIR", help="Write each topic's documents to a file here."
)
@json_option
def topics(
    *,
    files: tuple[str, ...],
    topics: int,
    method: str,
    seed: int,
    top: int,
    stem: bool,
    lemmas: bool,
    nouns: bool,
    stop_file: str | None,
    paragraphs: bool,
    folder: str | None,
    as_json: bool,
    **text_options: Any,
) -> None:
    """Find the topics of lines or rows, and give each one its topic."""
    from ngram.analysis.topics.files import check_folder, read_documents, write_topics
    from ngram.errors import needs_extra
    from ngram.inputs.corpus import Corpus, ReadOptions
    from ngram.system.permissions import strictest
    from ngram.text.wordlists import text_settings

    reading = {name: text_options.pop(name) for name in ReadOptions.__annotations__}
    settings = text_settings(paragraphs=paragraphs, **text_options)
    language = settings.language
    found = Corpus(files, **reading).files(settings)
    if folder is not None:
        check_folder(folder)
    with needs_extra("analysis"):
        from ngram.analysis.features.tags import NOUNS
        from ngram.analysis.topics.fitting import NO_TOPIC, commonest_words, find_topics
        from ngram.analysis.vectorizer import NgramVectorizer

    documents = read_documents(found, paragraphs)
    stop_words: str | list[str] = "english"
    if stop_file is not None:
        from ngram.analysis.features.sentences import Sentences

        decoding = {name: reading[name] for name in ("encoding", "errors")}
        listed = Sentences(stop_file, keep_profanity=True, **decoding)
        stop_words = [word for words in listed for word in words]
    elif language != "en" and nouns:
        stop_words = []  # function words are no nouns, and the commonest nouns name subjects
    elif language != "en":
        stop_words = commonest_words(documents, NgramVectorizer(lemmas=lemmas, **text_options))
        output.say(
            f"There is no list of stop words for {language!r}, so the text's {len(stop_words)} "
            "commonest words are left out. --stop-words FILE gives a list."
        )
    kept = NOUNS if nouns else None
    vectorizer = NgramVectorizer(
        stop_words=stop_words, stem=stem, lemmas=lemmas, keep_tags=kept, **text_options
    )
    result = find_topics(documents, vectorizer, topics, method=method, seed=seed, top=top)
    if unplaced := result.assignments.count(NO_TOPIC):
        output.say(
            f"No usable word, so topic {NO_TOPIC}: {unplaced:,} of {len(documents):,} documents"
        )
    if folder is not None:
        for path in write_topics(folder, documents, result.assignments, strictest(found)):
            output.say(f"Wrote {path}")
    fields = {"topics": result.words, "assignments": result.assignments}
    output.write_result(as_json, fields, _tables(result))


def _tables(result: "Topics") -> Iterator[str]:
    sizes = Counter(result.assignments)
    yield "topic  documents  words"
    for topic, words in enumerate(result.words):
        yield f"{topic:5}  {sizes[topic]:9,}  {' '.join(words)}"
    yield ""
    yield "document  topic"
    for number, topic in enumerate(result.assignments, 1):
        yield f"{number:8}  {topic:5}"
