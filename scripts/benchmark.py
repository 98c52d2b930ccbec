#!/usr/bin/env python3
"""Measure ngram on a corpus, with KenLM beside it in the same run, and print a Markdown table.

    scripts/build_kenlm.sh ~/kenlm
    python scripts/benchmark.py --train train/*.txt --dev dev/*.txt --kenlm ~/kenlm

A group whose input is not given is listed as not measured. Our models go to a temporary folder,
which TMPDIR can place. The exit status is 1 if a group fails.
"""

import argparse
import json
import sys
import tempfile
import time
import traceback
from pathlib import Path
from pkgutil import resolve_name

from bench.figures import describe_machine, markdown_table
from bench.page import replace_table
from bench.process import CommandError, NotGivenError
from bench.workspace import Workspace

# Each is a function in bench/ that takes a Workspace and yields Figures.
GROUPS = {
    "wheel": "wheel:figures",
    "build": "building:figures",
    "size": "size:figures",
    "compact": "compact:figures",
    "predict": "predicting:figures",
    "startup": "startup:figures",
    "score": "scoring:figures",
    "calls": "calling:figures",
    "binaries": "binaries:figures",
    "wide": "wide:figures",
    "arpa": "importing:figures",
    "ptb": "agreement:treebank_figures",
    "agreement": "agreement:figures",
    "orders": "orders:figures",
    "units": "units:figures",
    "accuracy": "accuracy:figures",
    "starter": "starter:figures",
    "tradeoff": "tradeoff:figures",
    "capped": "scaling:capped_figures",
    "growth": "scaling:growth_figures",
    "cluster": "scaling:cluster_figures",
    "keyboard": "keyboard:figures",
    "assisting": "assisting:figures",
    "emoji": "emoji:figures",
    "preset": "keyboard:preset_figures",
    "best": "best:figures",
    "best-5mb": "best:small_file_figures",
    "best-texts": "best:small_text_figures",
    "spelling": "spelling:figures",
    "learning": "learning:figures",
    "personal": "personal:figures",
    "mixing": "mixing:figures",
    "following": "following:figures",
    "static": "exporting:figures",
    "phone": "phone:figures",
    "authors": "authors:figures",
    "neural": "neural:figures",
    "neural-scores": "neural:scoring_figures",
    "pretrained": "pretrained:figures",
    "kinds": "pretrained:kind_figures",
    "languages": "pretrained:language_figures",
    "serve": "serving:figures",
    "site": "browser:figures",
    "lsp": "editing:figures",
    "ibus": "desktop:figures",
    "report": "reporting:figures",
    "vectorizer": "analysis:vectorizer_figures",
    "topics": "analysis:topic_figures",
}


def existing(name: str) -> Path:
    if not Path(name).exists():
        raise argparse.ArgumentTypeError(f"{name} does not exist")
    return Path(name).absolute()


def group_names(text: str) -> list[str]:
    for name in text.split(","):
        if name not in GROUPS:
            raise argparse.ArgumentTypeError(f"{name!r} is none of {', '.join(GROUPS)}")
    return text.split(",")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    files = {"nargs": "+", "type": existing, "metavar": "FILE"}
    folder = {"type": existing, "metavar": "DIR"}
    parser.add_argument("--train", required=True, help="raw text, plain UTF-8", **files)
    parser.add_argument("--dev", required=True, help="held-out raw text, plain UTF-8", **files)
    parser.add_argument("--unseen", help="other raw text, 5M tokens of which are scored", **files)
    parser.add_argument(
        "--large-words",
        type=int,
        default=100_000_000,
        metavar="N",
        help="the size of the synthetic text, made from --train (default: 100 million)",
    )
    parser.add_argument("--spelling", help="rows of text as typed, a tab, and as meant", **files)
    parser.add_argument("--edited", help="edited English prose, a paragraph a line", **files)
    parser.add_argument(
        "--german", nargs=2, type=existing, metavar="FILE", help="text for a model; edited prose"
    )
    parser.add_argument("--german-dev", type=existing, metavar="FILE", help="held-out German")
    parser.add_argument("--messages", help="short English messages, one a line", **files)
    parser.add_argument(
        "--emoji", nargs=2, type=existing, metavar="FILE", help="lines that end in one: train, dev"
    )
    parser.add_argument("--novels", help="holds austen/ and bronte/", **folder)
    parser.add_argument("--languages", help="holds a text in each language, as fr.txt", **folder)
    parser.add_argument("--news", type=existing, metavar="CSV", help="the AG News test set")
    parser.add_argument("--ptb", help="holds ptb.train.txt and ptb.test.txt", **folder)
    parser.add_argument("--kenlm", help="holds KenLM's tools, directly or in bin/", **folder)
    parser.add_argument("--llama-bench", type=existing, metavar="FILE", help="llama.cpp's tool")
    parser.add_argument("--gguf", type=existing, metavar="FILE", help="the default network in Q8_0")
    parser.add_argument(
        "--work",
        type=Path,
        metavar="DIR",
        help="keeps prepared texts and KenLM's models; empty it when tokenising changes",
    )
    parser.add_argument(
        "--update",
        type=existing,
        metavar="PAGE",
        help="rewrite the tables of the groups that finish",
    )
    parser.add_argument(
        "--only",
        type=group_names,
        default=list(GROUPS),
        metavar="GROUP,...",
        help=", ".join(GROUPS),
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="draw accuracy against size")
    options = parser.parse_args()
    for path in filter(None, (options.json, options.plot)):
        if not path.parent.is_dir():
            parser.error(f"the folder of {path} does not exist")
    if options.work:
        options.work = options.work.resolve()
        options.work.mkdir(parents=True, exist_ok=True)
    return options


def main() -> int:
    options = parse_options()
    figures, problems, failed = [], [], False
    with tempfile.TemporaryDirectory(prefix="ngram-benchmark-") as folder:
        workspace = Workspace(options, Path(folder))
        for group in options.only:
            start, found = time.perf_counter(), []
            try:
                for figure in resolve_name(f"bench.{GROUPS[group]}")(workspace):
                    print(f"  {figure.row()}", file=sys.stderr)
                    found.append(figure)
            except NotGivenError as error:
                problems.append(f"Not measured: {group}, which needs {error}.")
            except Exception as error:  # the other groups can still run
                if not isinstance(error, CommandError):
                    traceback.print_exc()
                problems.append(f"Failed: {group}. {error}")
                failed = True
            else:
                if options.update and group != "wide":  # which is too long for a manual
                    replace_table(options.update, group, markdown_table(found))
            print(f"{group} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
            figures += found
    machine = describe_machine()
    print(markdown_table(figures), machine, *problems, sep="\n\n")
    if options.json:
        results = {
            "machine": machine,
            "arguments": sys.argv[1:],
            "figures": [figure.as_json() for figure in figures],
            "problems": problems,
        }
        options.json.write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
