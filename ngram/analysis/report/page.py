"""Write one HTML page that describes a corpus."""

import re
import sys
from collections.abc import Sequence
from importlib.resources import files
from itertools import chain
from pathlib import PurePath

import jinja2

from ngram.analysis.report import charts
from ngram.analysis.report.counts import count_corpus, find_sources
from ngram.analysis.report.measures import Report, measure
from ngram.errors import OptionError
from ngram.store.atomic import FilePath, check_output, replacing
from ngram.system.permissions import strictest
from ngram.training.options import BuildOptions
from ngram.training.runtime.workspace import Progress, Workspace
from ngram.version import __version__

_SIGNATURE = b'<meta name="generator" content="ngram report">'
_HEAD_BYTES = 256
_OTHER_FORMATS = re.compile(
    r"\.(pdf|e?ps|docx?|odt|rtf|epub|md|rst|tex|txt|ipynb|pptx|json|xml|[ct]sv|xlsx?"
    r"|png|jpe?g|gif|webp|svg|gz|bz2|xz|zst|zip|ngram)"
)


def write_report(
    paths: Sequence[str],
    output: str,
    options: BuildOptions,
    progress: Progress | None = None,
    lemmas: bool = False,
) -> Report:
    """Describe the files in a page at `output`, where "-" is standard output."""
    if output != "-":
        check_output(output, "report", _is_report)
        if _OTHER_FORMATS.fullmatch(suffix := PurePath(output).suffix.lower()):
            raise OptionError(
                f"{output}: a report is a web page, not {suffix}; name it .html. "
                "A browser prints it to PDF, and --json gives its figures"
            )
    sources = find_sources(paths, options)
    with Workspace(options, progress) as workspace:
        counts = count_corpus(sources, options, workspace, lemmas)
        workspace.progress("Measuring", 0, None)
        report = measure(counts)
    page = _render(report, options, lemmas)
    if output == "-":
        sys.stdout.write(page)
    else:
        with replacing(output, strictest(chain(*sources.values()))) as stream:
            stream.write(page.encode())
    return report


def _is_report(path: FilePath) -> bool:
    with open(path, "rb") as stream:
        return _SIGNATURE in stream.read(_HEAD_BYTES)


def _render(report: Report, options: BuildOptions, lemmas: bool) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["number"] = format
    template = files(__package__).joinpath("page.html.jinja").read_text("utf-8")
    return environment.from_string(template).render(
        report=report,
        options=options,
        lemmas=lemmas,
        version=__version__,
        colours=charts.source_colours(report),
        grey=charts.GREY,
        zipf_chart=charts.zipf_chart(report),
        coverage_chart=charts.coverage_chart(report),
    )
