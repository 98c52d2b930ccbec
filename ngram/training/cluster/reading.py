"""Let a cluster's workers read and scan the files that they can reach."""

from collections import Counter
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby, tee
from typing import NamedTuple

from ngram.errors import InputError, LimitError
from ngram.inputs.coverage import Coverage, Ledger
from ngram.inputs.decoding import count_line_ends
from ngram.inputs.parts import FilePart, parts_of
from ngram.inputs.room import Reserve
from ngram.text.pieces import PIECE_BYTES, Piece
from ngram.text.settings import TextSettings
from ngram.training.cluster.subtotals import Subtotal, add_up, summed
from ngram.training.runtime.memory import VOCABULARY
from ngram.training.runtime.scratch import Scratch
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.collecting import CorpusScan, ScannedText
from ngram.training.stages.scanning import StoredPieces, Text, batches, scan_batch, splitter

_LARGEST_JOB = 64 << 20  # the most stored bytes that a reading job aims for
_JOBS_PER_SLOT = 4


class _Assignment(NamedTuple):
    source: str | None
    parts: list[FilePart]


@dataclass
class _Outcome:
    subtotals: list[Subtotal] = field(default_factory=list)
    held_out: StoredPieces = field(default_factory=StoredPieces)
    unscanned: StoredPieces = field(default_factory=StoredPieces)
    lines: list[int] = field(default_factory=list)
    """The number of line ends in each part."""
    text_bytes: int = 0
    note: str | None = None
    coverage: dict[Hashable, tuple[str, Coverage]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Worker:
    settings: TextSettings
    select: Callable[[Iterable[bytes]], Iterator[tuple[bool, Piece]]]
    scratch: Scratch
    batch_bytes: int
    task_bytes: int
    fair_share: int
    """The most text that one worker scans of what it reads. Other workers scan the rest."""

    def read(self, job: _Assignment) -> _Outcome | None:
        """Read and scan some files, or return None to leave them and any error to the client."""
        if not all(part.is_in_reach() for part in job.parts):
            return None
        outcome = _Outcome()
        try:
            outcome.subtotals = self._scan(job.source, self._pieces(job.parts, outcome))
        except (InputError, LimitError):
            return None
        return outcome

    def scan(self, job: tuple[str | None, StoredPieces]) -> list[Subtotal]:
        return self._scan(job[0], job[1].pieces())

    def _reserve(self, size: int, purpose: str) -> None:
        if size > self.task_bytes // 2:
            raise LimitError(f"a worker has no room for {purpose}")

    def _pieces(self, parts: list[FilePart], outcome: _Outcome) -> Iterator[Piece]:
        def counted(blocks: Iterator[bytes]) -> Iterator[bytes]:
            outcome.lines.append(0)
            for block in blocks:
                outcome.lines[-1] += count_line_ends(block)
                yield block

        wraps, ledger = parts[0].file.wraps.quiet(), Ledger()
        for part in parts:
            blocks = part.elsewhere(wraps, ledger).read(lambda _: None, self._reserve)
            for held_out, piece in self.select(counted(blocks)):
                if held_out:
                    outcome.held_out.add(piece, self.scratch)
                    continue
                outcome.text_bytes += len(piece.text)
                if outcome.text_bytes > self.fair_share:
                    outcome.unscanned.add(piece, self.scratch)
                else:
                    yield piece
        outcome.note, outcome.coverage = wraps.note, dict(ledger)

    def _scan(self, source: str | None, pieces: Iterable[Piece]) -> list[Subtotal]:
        task = partial(scan_batch, self.settings, None, self.scratch)
        parts = (task((source, batch)) for batch in batches(pieces, lambda: self.batch_bytes))
        return summed(parts, self.scratch, self.task_bytes // 2)


class WorkerReading:
    """Shares the reading of a corpus between the workers and the client, which is this process."""

    def __init__(self, scan: CorpusScan, workspace: Workspace) -> None:
        texts, settings, options = scan.texts, scan.settings, scan.options
        self._scan, self._workspace, self._text_bytes = scan, workspace, 0
        share = sum(text.size or 0 for text in texts) // workspace.slots
        self._job_bytes = min(max(share // _JOBS_PER_SLOT, workspace.batch_bytes), _LARGEST_JOB)
        # A sample follows each line's position in its file, which a range does not know.
        self._range_bytes = self._job_bytes if options.sample == 1 else None
        self._worker = _Worker(
            settings,
            splitter(settings, options),
            workspace.scratch,
            workspace.batch_limit(),
            workspace.task_bytes,
            max(share, 2 * self._job_bytes),
        )
        self._subtotals: list[Subtotal] = []
        self._unscanned: list[tuple[str | None, StoredPieces]] = []
        self._lines: Counter[Hashable] = Counter()

    def run(self, fits_worker: Callable[[int], bool]) -> ScannedText:
        """Read and scan all the text, and add what the workers counted to the client's count."""
        scan, memory = self._scan, self._workspace.memory
        with closing(self._texts_for_client()) as texts:
            scan.read(texts)
        if jobs := self._unscanned:
            for found in self._workspace.run("Scanning", self._worker.scan, jobs, len(jobs)):
                self._subtotals += found
        subtotals = add_up(self._subtotals, self._workspace, fits_worker)
        scan.count_text(self._text_bytes)
        if len(subtotals) == 1 and not scan.blocks and memory.fits(subtotals[0].memory):
            tally, size, scan.blocks = subtotals[0]  # the client need not even load this tally
            memory.reserve(size, VOCABULARY)
            return scan.finish(tally)
        for subtotal in subtotals:
            scan.add(subtotal.load())
        return scan.finish()

    def _texts_for_client(self) -> Generator[Text, None, None]:
        """Send files to the workers, and yield the rest in turn, so that errors stay in order."""
        parted = ((text, self._parts(text)) for text in self._scan.texts)
        for for_workers, run in groupby(parted, lambda pair: bool(pair[1])):
            if not for_workers:
                yield from (text for text, _ in run)
                continue
            jobs, sent = tee(self._jobs(run))
            queued = _JOBS_PER_SLOT * self._workspace.slots
            outcomes = self._workspace.stream(self._worker.read, sent, queued)
            for job, outcome in zip(jobs, outcomes, strict=True):
                if outcome:
                    self._take(job, outcome)
                else:
                    for part in job.parts:
                        read = partial(self._read_here, job.source, part)
                        yield Text(part.file.name, part.size, read, job.source)

    def _parts(self, text: Text) -> list[FilePart]:
        paragraphs = self._scan.settings.paragraphs
        return parts_of(text.file, self._range_bytes, paragraphs) if text.file else []

    def _jobs(self, texts: Iterable[tuple[Text, list[FilePart]]]) -> Iterator[_Assignment]:
        job, size = _Assignment(None, []), 0
        for text, parts in texts:
            for part in parts:
                if job.parts and (size + part.size > self._job_bytes or text.source != job.source):
                    yield job
                    job, size = _Assignment(None, []), 0
                job = job._replace(source=text.source)
                job.parts.append(part)
                size += part.size
        yield job

    def _take(self, job: _Assignment, outcome: _Outcome) -> None:
        job.parts[0].file.wraps.tell(outcome.note)
        job.parts[0].file.ledger.update(outcome.coverage)
        for part, lines in zip(job.parts, outcome.lines, strict=True):
            self._lines[job.source, part.file.identity] += lines
        self._subtotals += outcome.subtotals
        self._text_bytes += outcome.text_bytes
        self._scan.held_out += outcome.held_out
        self._scan.advance(sum(part.size for part in job.parts))
        step = max(1, self._job_bytes // PIECE_BYTES)
        for start in range(0, len(outcome.unscanned), step):
            pieces = StoredPieces(outcome.unscanned[start : start + step])
            self._unscanned.append((job.source, pieces))

    def _read_here(
        self, source: str | None, part: FilePart, advance: Callable[[int], None], reserve: Reserve
    ) -> Iterator[bytes]:
        file = source, part.file.identity
        for block in part.read(advance, reserve, 1 + self._lines[file]):
            self._lines[file] += count_line_ends(block)
            yield block
