#!/usr/bin/env python3
"""Measure ngram on a corpus, with KenLM beside it in the same run, and print a Markdown table.

    scripts/build_kenlm.sh ~/kenlm
    python scripts/benchmark.py --train train/*.txt --dev dev/*.txt --kenlm ~/kenlm

Targets are set for about 8 million words of HC Corpora. A figure whose input is not given is
listed as not measured. Models go to a temporary folder, which TMPDIR can place.
The exit status is 1 if a target is missed or a group fails.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from bench import (
    accuracy,
    agreement,
    analysis,
    authors,
    building,
    keyboard,
    learning,
    predicting,
    reporting,
    scaling,
    scoring,
    serving,
    size,
    startup,
    tradeoff,
)
from bench.figures import describe_machine, markdown_table
from bench.process import CommandError, NotGivenError
from bench.workspace import Workspace

GROUPS = {
    "build": building.figures,
    "size": size.figures,
    "predict": predicting.figures,
    "startup": startup.figures,
    "score": scoring.figures,
    "accuracy": accuracy.figures,
    "tradeoff": tradeoff.figures,
    "capped": scaling.capped_figures,
    "growth": scaling.growth_figures,
    "cluster": scaling.cluster_figures,
    "keyboard": keyboard.figures,
    "learning": learning.figures,
    "authors": authors.figures,
    "serve": serving.figures,
    "report": reporting.figures,
    "analysis": analysis.figures,
    "ptb": agreement.treebank_figures,
    "agreement": agreement.figures,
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
    parser.add_argument("--train", required=True, help="raw text to build from", **files)
    parser.add_argument("--dev", required=True, help="held-out raw text, plain UTF-8", **files)
    parser.add_argument("--unseen", help="other raw text, 5M tokens of which are scored", **files)
    parser.add_argument("--large", type=existing, metavar="FILE", help="100M words of raw text")
    parser.add_argument("--novels", help="holds austen/ and bronte/", **folder)
    parser.add_argument("--news", type=existing, metavar="CSV", help="the AG News test set")
    parser.add_argument("--ptb", help="holds ptb.train.txt and ptb.test.txt", **folder)
    parser.add_argument("--kenlm", help="holds KenLM's tools, directly or in bin/", **folder)
    parser.add_argument(
        "--typing-score", type=existing, metavar="FILE", help="the script that measures accuracy"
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
    return options


def main() -> int:
    options = parse_options()
    figures, problems, failed = [], [], False
    with tempfile.TemporaryDirectory(prefix="ngram-benchmark-") as folder:
        workspace = Workspace(options, Path(folder))
        for group in options.only:
            try:
                for figure in GROUPS[group](workspace):
                    print(f"  {figure.row()}", file=sys.stderr)
                    figures.append(figure)
            except NotGivenError as error:
                problems.append(f"Not measured: {group}, which needs {error}.")
            except CommandError as error:
                problems.append(f"Failed: {group}. {error}")
                failed = True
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
    return int(failed or any(figure.met is False for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
