"""Handle the protocol's requests and notifications."""

import asyncio
import logging
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from ngram.errors import NgramError
from ngram.lsp import lessons, replies
from ngram.lsp.document import Document, Position
from ngram.lsp.offers import continuation
from ngram.lsp.positions import Units
from ngram.lsp.protocol import StrictProtocol
from ngram.lsp.session import Backend, Session
from ngram.prose import format_of
from ngram.prose.formats import syntax_of
from ngram.version import __version__

_MOST_FIXED = 20  # findings in a selection

_OpenOrClose = types.DidOpenTextDocumentParams | types.DidCloseTextDocumentParams

log = logging.getLogger("ngram.lsp")


class Server(LanguageServer):
    def __init__(self, backend: Backend) -> None:
        super().__init__("ngram", __version__, protocol_cls=StrictProtocol)
        self._backend = backend
        self._sessions: dict[str, Session] = {}
        self._watchers: dict[str, asyncio.Task[None]] = {}
        # These replace the handlers with which pygls would keep the documents in its own store.
        self.protocol.fm.add_builtin_feature(types.TEXT_DOCUMENT_DID_OPEN, self._open)
        self.protocol.fm.add_builtin_feature(types.TEXT_DOCUMENT_DID_CHANGE, self._change)
        self.protocol.fm.add_builtin_feature(types.TEXT_DOCUMENT_DID_CLOSE, self._close)
        completion = types.CompletionOptions(trigger_characters=[" "])
        fixes = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
        # pygls sets attributes on a handler, which a bound method cannot have.
        for method, options, handler in (
            (types.TEXT_DOCUMENT_COMPLETION, completion, self._complete),
            (types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions(), self._inline),
            (types.TEXT_DOCUMENT_CODE_ACTION, fixes, self._fixes),
            (types.TEXT_DOCUMENT_DID_SAVE, types.SaveOptions(include_text=False), self._save),
            (types.SHUTDOWN, None, self._finish),
        ):
            self.feature(method, options)(partial(handler))

        @self.command(replies.ADD_WORD)
        async def add_word(word: Any) -> None:  # for `str`, pygls would turn any value into one
            if not isinstance(word, str):
                raise JsonRpcInvalidParams("the word must be a string")
            await self._add(word)

    def _open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._close(params)  # in case it is open already
        item, units = params.text_document, Units(self.workspace.position_encoding or "utf-16")
        syntax = syntax_of(format_of(item.uri, item.text, item.language_id))
        document = Document(item.text, syntax, units)
        session = self._sessions[item.uri] = Session(self._backend, document, item.version)
        session.opening.add_done_callback(self._show_failure)
        self._watch(item.uri, session)

    def _change(self, params: types.DidChangeTextDocumentParams) -> None:
        self._backend.interrupt()
        if (session := self._sessions.get(uri := params.text_document.uri)) is None:
            return
        document = session.document
        for change in params.content_changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                document.replace(*_ends(document, change.range), change.text)
            else:
                document.replace(Position(0, 0), document.end, change.text)
        session.version = params.text_document.version
        session.changed.set()
        if self._watchers[uri].done():  # after an error that has been shown
            self._watch(uri, session)

    def _close(self, params: _OpenOrClose) -> None:
        if session := self._sessions.pop(uri := params.text_document.uri, None):
            self._watchers.pop(uri).cancel()
            session.close()
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def _watch(self, uri: str, session: Session) -> None:
        def publish() -> None:
            found = replies.diagnostics(session.document)
            params = types.PublishDiagnosticsParams(uri, found, session.version)
            self.text_document_publish_diagnostics(params)

        self._watchers[uri] = asyncio.create_task(session.watch(publish))
        self._watchers[uri].add_done_callback(self._show_failure)

    def _save(self, params: types.DidSaveTextDocumentParams) -> None:
        if (session := self._sessions.get(params.text_document.uri)) is None:
            return
        session.document.is_typing = False
        session.changed.set()
        if self._backend.learns:
            written = lessons.take_written(session.document, self._backend.counted.predictor)
            self._backend.run(self._backend.learn, written).add_done_callback(self._show_failure)

    async def _finish(self, _: None) -> None:
        """Finish learning saved text. An editor may kill the server once it has this answer."""
        for watcher in self._watchers.values():
            watcher.cancel()
        await self._backend.run(lambda: None)

    async def _complete(self, params: types.CompletionParams) -> types.CompletionList:
        items = []
        if session := self._sessions.get(params.text_document.uri):
            place = _position(session.document, params.position)
            if found := await session.offers(place):
                items = replies.completion_items(session.document.units, place.line, *found)
        return types.CompletionList(is_incomplete=True, items=items)  # each key ranks anew

    async def _inline(self, params: types.InlineCompletionParams) -> types.InlineCompletionList:
        items = []
        if session := self._sessions.get(params.text_document.uri):
            place, units = _position(session.document, params.position), session.document.units
            if (found := await session.offers(place)) and (best := continuation(*found)):
                span = replies.span(units, place.line, found[0].line, best.start, best.end)
                items.append(types.InlineCompletionItem(insert_text=best.text, range=span))
        return types.InlineCompletionList(items)

    async def _fixes(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        uri, only = params.text_document.uri, params.context.only
        if (session := self._sessions.get(uri)) is None or (only and "quickfix" not in only):
            return []
        document = session.document
        start, end = _ends(document, params.range)
        lines = document.lines[start.line : end.line + 1]
        await session.check_now(start.line)
        found = [
            (number, line.text, each)
            for number, line in enumerate(lines, start.line)
            for each in line.findings
            if start <= (number, each.end) and (number, each.start) <= end
        ]
        fixes = partial(replies.fixes, document.units, uri)
        return [action for each in found[:_MOST_FIXED] for action in fixes(*each)]

    async def _add(self, word: str) -> None:
        sessions = list(self._sessions.values())

        def add() -> None:
            for each in (self._backend.own, *(session.memory for session in sessions)):
                each.add(word)
            self._backend.reset_reviewers()

        try:
            await self._backend.run(add)
        except NgramError as error:
            self._show(error)
        for session in sessions:
            lines = session.document.lines
            session.document.recheck(n for n, line in enumerate(lines) if line.findings)
            session.changed.set()

    def _show_failure(self, work: "asyncio.Future[Any]") -> None:
        if not work.cancelled() and (error := work.exception()):
            self._show(error)

    def _show(self, error: BaseException) -> None:
        if not isinstance(error, NgramError):
            log.error("Unexpected error", exc_info=error)
        self.window_show_message(types.ShowMessageParams(types.MessageType.Error, str(error)))


def _ends(document: Document, span: types.Range) -> tuple[Position, Position]:
    return _position(document, span.start), _position(document, span.end)


def _position(document: Document, position: types.Position) -> Position:
    return document.position(position.line, position.character)
