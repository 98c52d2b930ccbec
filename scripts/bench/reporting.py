"""`ngram report`: its time against KenLM's build, and its figures against tidytext's for Austen."""

import json
from collections.abc import Iterator

from bench.figures import Figure, at_least, at_most, times_as_fast
from bench.process import run, typical
from bench.workspace import NGRAM, Workspace

# Published with Silge and Robinson's tidytext, for the janeaustenr novels.
TF_IDF = {
    "elinor": 0.00931,
    "marianne": 0.00735,
    "crawford": 0.00551,
    "darcy": 0.00547,
    "elliot": 0.00544,
    "emma": 0.00536,
}
ELINOR_COUNT = 623
MANSFIELD_PARK_WORDS = 160_460


def figures(work: Workspace) -> Iterator[Figure]:
    report = (NGRAM, "report", "--json", "-o", work.folder / "report.html")
    ours, kenlm = typical(lambda: run(*report, *work.options.train)), work.kenlm(3)
    peer = kenlm and kenlm.build.seconds
    yield Figure(
        "Report time, against a build at order 3", "s", ours.seconds, peer, times_as_fast(1)
    )

    sources = json.loads(run(*report, work.require("novels") / "austen").output)["sources"]
    rows = [row for source in sources.values() for row in source["distinctive"]]
    rows.sort(key=lambda row: -row["tf_idf"])
    in_place = sum(row["word"] == word for row, word in zip(rows, TF_IDF, strict=False))
    target = at_least(len(TF_IDF), "")
    yield Figure("Austen, top tf-idf words in tidytext's order", "", in_place, target=target)

    best = {row["word"]: row for row in reversed(rows)}
    pairs = {
        "tf-idf, worst of six": [(best[word]["tf_idf"], value) for word, value in TF_IDF.items()],
        "count of elinor": [(best["elinor"]["count"], ELINOR_COUNT)],
        "words in Mansfield Park": [(sources["mansfieldpark"]["words"], MANSFIELD_PARK_WORDS)],
    }
    for name, values in pairs.items():
        gap = max(100 * abs(value / published - 1) for value, published in values)
        yield Figure(f"Austen, gap to tidytext: {name}", "%", gap, target=at_most(1, "%"))
