"""Make an open document's suggestions, and check it while the writer pauses."""

import asyncio
import math
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import monotonic
from typing import TypeVar

from ngram.keyboard.edits import Edit
from ngram.keyboard.keyboard import Keyboard, warm
from ngram.keyboard.proofreading.proofreader import Proofreader
from ngram.lsp import checking, lessons
from ngram.lsp.document import Document, Position
from ngram.lsp.memory import Memory
from ngram.lsp.offers import Caret, caret_at, offers
from ngram.lsp.reviewing import Review, Reviewer, chunks
from ngram.public.personal import Personal
from ngram.store.atomic import FilePath

_PAUSE_SECONDS = 0.2  # without a key, before any checking
_READ_AT_ONCE = 500  # lines
_PUBLISH_SECONDS = 1.0  # between reports on a long document that is still being checked

Result = TypeVar("Result")


class Backend:
    """The keyboards that all documents share. They run on one thread, so typing never waits."""

    def __init__(
        self,
        keyboard: Keyboard,
        personal: FilePath | None,
        ignore: Sequence[str] = (),
        dictionary: Sequence[FilePath] = (),
    ) -> None:
        self.keyboard = keyboard
        self.counted = keyboard.innermost
        self.learns = personal is not None
        self.own = Memory(self.counted) if personal is None else Personal(self.counted, personal)
        """The keyboard that proofreads. A document's memory would accept a repeated slip."""
        self.proofreader = partial(
            Proofreader, self.own.predictor, self.own.indexes, ignore=ignore, dictionary=dictionary
        )
        self.proofreader()  # refuses a bad dictionary at the start
        self.reviewers: set[Reviewer] = set()
        """Each open document's reviewer. Only the keyboards' thread may use them."""
        self._worker = ThreadPoolExecutor(1, "keyboard")
        self._unlearned: list[str] = []
        self._last_key = 0.0

    def run(self, work: Callable[..., Result], *arguments: object) -> "asyncio.Future[Result]":
        return asyncio.wrap_future(self._worker.submit(work, *arguments))

    def interrupt(self) -> None:
        self._last_key = monotonic()

    async def pause(self) -> None:
        await asyncio.sleep(0)
        while (left := self._last_key + _PAUSE_SECONDS - monotonic()) > 0:
            await asyncio.sleep(left)

    def learn(self, sentences: list[str]) -> None:
        """Add sentences to the personal file. After an error, the next call tries them again."""
        self._unlearned += sentences
        if self._unlearned:
            self.own.learn("\n\n".join(self._unlearned))
            self._unlearned.clear()
            self.reset_reviewers()

    def reset_reviewers(self) -> None:
        for each in self.reviewers:
            each.reset()

    def close(self) -> None:
        """Wait until saved text is learned, and then close the personal file."""
        self._worker.shutdown()
        self.own.close()


class Session:
    def __init__(self, backend: Backend, document: Document, version: int) -> None:
        self.document, self.version, self._backend = document, version, backend
        self.changed = asyncio.Event()
        self._reviewer = Reviewer(backend.own.predictor, backend.proofreader)
        self._memory: Memory | None = None
        self._met: set[str] = set()
        self._unmet: deque[str] = deque()  # so that a cancelled request loses no word
        self.opening = backend.run(self._open, lessons.all_prose(document))

    @property
    def memory(self) -> Memory:
        """The document's own words. Only the keyboards' thread may use them."""
        if self._memory is None:
            self._memory = Memory(self._backend.keyboard, self._backend.own)
        return self._memory

    async def offers(self, place: Position) -> tuple[Caret, list[Edit]] | None:
        self._backend.interrupt()
        if (caret := caret_at(self.document, place)) is None:
            return None
        self._unmet.append(lessons.edited_prose(self.document, place))
        made = await self._backend.run(self._offers, caret)
        self.document.known.offered.extend(each.text for each in made)
        return caret, made

    async def watch(self, publish: Callable[[], None]) -> None:
        """Check what has changed, nearest the caret first, until cancelled."""
        folded = self._backend.counted.predictor.vocabulary.folded
        while True:
            due = math.inf
            self.changed.set()
            while batch := await self._next_batch():
                await self._check(batch, True)
                if monotonic() > due:
                    publish()
                    due = math.inf
                due = min(due, monotonic() + _PUBLISH_SECONDS)
            lines = self.document.lines
            present = {word for line in lines for word in line.new_words}
            misspelt = {
                folded(line.text[each.start : each.end])
                for line in lines
                for each in line.findings
                if each.kind == "misspelling"
            }
            publish()
            self._unmet.append(lessons.edited_prose(self.document, self.document.caret))
            self._met |= misspelt
            await self._backend.run(self._settle, set(self._met), present, misspelt)
            await self.changed.wait()

    async def check_now(self, number: int) -> None:
        """Check one line at once, since a quick fix cannot wait for a pause."""
        self.document.read(number + 2)
        self.document.recheck([number])
        line = self.document.lines[number]
        before = line.findings
        if batch := checking.next_batch(self.document, number):
            await asyncio.shield(self._check(batch, False))
        if before != line.findings:
            self.changed.set()

    def close(self) -> None:
        self.opening.cancel()
        self._backend.run(self._close)

    async def _next_batch(self) -> checking.Batch | None:
        """Wait for a pause in which the whole document has been read, and its words counted."""
        document = self.document
        while True:
            await self._backend.pause()
            if document.lines_read < len(document.lines):
                document.read(document.lines_read + _READ_AT_ONCE)
            elif self.changed.is_set():
                self.changed.clear()
                await self._count()
            else:
                return checking.next_batch(document, max(document.caret.line - 1, 0))

    async def _count(self) -> None:
        prose = [line.reading.prose for line in self.document.lines]
        await self._backend.run(self._reviewer.follow, prose)
        changed: set[str] = set()
        while (words := await self._backend.run(self._reviewer.count)) is not None:
            changed |= words
            await self._backend.pause()
        checking.recheck_uses(self.document, changed)

    async def _check(self, batch: checking.Batch, patient: bool) -> None:
        reviews: list[tuple[int, Review]] = []
        caret = self.document.caret
        for start, chunk in chunks(batch.excerpt.text):
            if reviews and patient:
                await self._backend.pause()
            reviews.append((start, await self._backend.run(self._reviewer.review, chunk)))
        self._met |= checking.record(batch, reviews)
        if sentences := lessons.changed_sentences(batch, reviews, caret):
            await self._backend.run(lambda: self.memory.read(sentences))

    def _open(self, prose: str) -> None:
        self._backend.reviewers.add(self._reviewer)
        self.memory.learn(prose)
        warm(self.memory)

    def _close(self) -> None:
        self._backend.reviewers.discard(self._reviewer)
        if self._memory is not None:
            self._memory.close()

    def _meet(self) -> None:
        while self._unmet:
            if text := self._unmet.popleft():
                self.memory.meet(text)

    def _settle(self, met: set[str], present: set[str], misspelt: set[str]) -> None:
        """Offer a word that was met only while the document has it, and it is not misspelt."""
        self._meet()
        self.memory.met |= met
        present |= set(filter(self._reviewer.has, self.memory.met))
        self.memory.keep_only(present - misspelt, self._backend.own)

    def _offers(self, caret: Caret) -> list[Edit]:
        self._meet()
        return offers(self.memory, self._backend.counted.predictor, caret)
