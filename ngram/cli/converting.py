"""Commands that convert a model: to the compact coding, and to and from other programs' files."""

import os
from functools import partial

import click

from ngram.cli.building import (
    block_file_option,
    compact_option,
    memory_options,
    output_option,
    units_option,
    write_model,
)
from ngram.cli.options import (
    decoding_options,
    examples,
    json_option,
    languages_option,
    masking_options,
    read_weights,
    weights_option,
)
from ngram.cli.output import say, write_json
from ngram.errors import OptionError


@click.command(
    epilog=examples(
        "ngram export en.ngram -o en.arpa",
        "ngram export en.ngram -o en.arpa.gz",
        "ngram export en.ngram law.ngram --weights 0.7,0.3 -o both.arpa",
        "ngram export en.ngram --words 50000 -o en.combined",
    )
)
@click.argument("model_paths", nargs=-1, required=True, metavar="MODEL...")
@weights_option
@click.option(
    "-o",
    "--output",
    "path",
    required=True,
    metavar="FILE",
    help="The file to write. End its name in .gz, .bz2, .xz or .zst to compress it.",
)
@click.option(
    "--words",
    type=click.IntRange(min=1),
    metavar="N",
    help="Keep the N commonest words in a word list (default: 100,000).",
)
@json_option
def export(
    model_paths: tuple[str, ...], weights: str | None, path: str, words: int | None, as_json: bool
) -> None:
    """Write a model as an ARPA file, or as a word list for a phone.

    A name that ends in .combined gives an AOSP word list with bigrams, for HeliBoard and FUTO.
    One that ends in .tsv gives a Keyman word list.

    Other names give ARPA, which KenLM and others load. Give those programs text as
    `ngram tokenize` prints it. An ARPA file includes the model's block list.

    Several models are mixed with fixed weights, into one file.
    """
    from ngram.keyboard.phone import AOSP, KEYMAN
    from ngram.public.api import load, mix
    from ngram.store.exports import format_suffix

    suffix = format_suffix(path)
    if source := {".dict": AOSP, ".kmp": KEYMAN}.get(suffix):
        raise OptionError(
            f"{path}: only the keyboard's compiler writes that; export {source} first"
        )
    if words and suffix not in (AOSP, KEYMAN):
        raise OptionError(f"--words limits a word list; end the file's name in {AOSP} or {KEYMAN}")
    shares = None if weights is None else read_weights(weights, len(model_paths))
    model = mix(model_paths, shares, follow=False) if model_paths[1:] else load(model_paths[0])
    if suffix in (AOSP, KEYMAN):
        model.export_word_list(path, words)
    else:
        model.export_arpa(path)
    if as_json:
        write_json({"file": path, "bytes": os.path.getsize(path)})
    say(f"Wrote {path}")


@click.command(
    "import",
    epilog=examples(
        "ngram import other.arpa.gz -o other.ngram",
        "ngram import other.arpa.gz --bits 8 -o small.ngram",
        "ngram import other.trie.bin -o other.ngram",
        "ngram import german.arpa --raw-text --language de -o de.ngram",
    ),
)
@click.argument("arpa_path", metavar="IN.arpa")
@output_option
@click.option(
    "--raw-text/--tokenized",
    default=None,
    help="Have the model read text by ngram's rules, or split on spaces as KenLM does.",
)
@units_option
@languages_option("--language", "The language of the abbreviations and profanity list.")
@click.option(
    "--bits",
    type=int,
    metavar="N",
    help="Round the numbers to N bits (2 to 16), for a smaller file.",
)
@compact_option
@block_file_option
@masking_options
@decoding_options
@memory_options
@json_option
def import_(arpa_path: str, path: str, as_json: bool, **flags: object) -> None:
    """Make a model from an ARPA file, or from KenLM's binary trie.

    The model splits text on spaces, as with --tokenized, unless ngram exported the file from a
    model of raw text.
    """
    from ngram.training.importing import import_job

    write_model(partial(import_job, arpa_path), path, as_json, flags)


@click.command(epilog=examples("ngram compact en.ngram -o small.ngram"))
@click.argument("model_path", metavar="MODEL")
@output_option
@memory_options
@json_option
def compact(model_path: str, path: str, as_json: bool, **flags: object) -> None:
    """Write a model again as a smaller file, with the same answers and counts."""
    from ngram.training.pipeline import compact_job

    write_model(partial(compact_job, model_path), path, as_json, flags)
