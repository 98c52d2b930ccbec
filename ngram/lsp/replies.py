"""Turn edits and findings into the protocol's objects."""

from heapq import nsmallest

from lsprotocol import types

from ngram.keyboard.edits import Edit
from ngram.keyboard.proofreading.findings import Finding, sure
from ngram.lsp.document import Document, Position
from ngram.lsp.offers import Caret
from ngram.lsp.positions import Units

ADD_WORD = "ngram.addWord"
MOST_DIAGNOSTICS = 1000

_COMPLAINTS = {
    "misspelling": "may be misspelt",
    "confusion": "may be the wrong word here",
    "unknown": "is an unknown word",
    "repeat": "repeats a word",
}


def span(units: Units, number: int, line: str, start: int, end: int) -> types.Range:
    first = units.count(line, start)
    last = first + units.count(line[start:end], end - start)
    return types.Range(types.Position(number, first), types.Position(number, last))


def completion_items(
    units: Units, number: int, caret: Caret, offers: list[Edit]
) -> list[types.CompletionItem]:
    places = {(each.start, each.end) for each in offers}
    ranges = {place: span(units, number, caret.line, *place) for place in places}
    return [
        types.CompletionItem(
            label=" ".join(offer.text.split()),
            kind=types.CompletionItemKind.Text,
            detail=offer.kind if offer.kind in ("correction", "shortcut") else None,
            sort_text=f"{rank:02}",
            filter_text=_filter_text(caret.line[offer.start : caret.column], offer.text),
            text_edit=types.TextEdit(ranges[offer.start, offer.end], offer.text),
            # Neovim replaces nothing to the right of the caret, so its set-up deletes this text.
            data={"rest": rest} if (rest := caret.line[caret.column : offer.end]) else None,
        )
        for rank, offer in enumerate(offers)
    ]


def _filter_text(typed: str, text: str) -> str | None:
    """Give the typed letters as the filter, so that a client neither drops nor reorders items.

    Neovim heeds an edit's start only if there is no filter text, which matters after `don'`.
    """
    return None if not typed.isalnum() and text.startswith(typed) else typed


def diagnostics(document: Document) -> list[types.Diagnostic]:
    """List the findings nearest the caret, except one for the word being typed."""
    lines, caret = document.lines, document.caret
    found = [
        (number, each)
        for number, line in enumerate(lines)
        if line.findings
        for each in line.findings
        if not (document.is_typing and Position(number, each.end) == caret)
    ]
    if len(found) > MOST_DIAGNOSTICS:
        found = sorted(nsmallest(MOST_DIAGNOSTICS, found, lambda x: abs(x[0] - caret.line)))
    return [_diagnostic(document.units, number, lines[number].text, each) for number, each in found]


def _diagnostic(units: Units, number: int, line: str, found: Finding) -> types.Diagnostic:
    message = f'"{line[found.start : found.end]}" {_COMPLAINTS[found.kind]}'
    if found.words:
        message += f'; try "{found.words[0]}"'
    place = span(units, number, line, found.start, found.end)
    return types.Diagnostic(place, message, _severity(found), code=found.kind, source="ngram")


def _severity(found: Finding) -> types.DiagnosticSeverity:
    if sure([found]):
        return types.DiagnosticSeverity.Warning
    if found.kind == "unknown":
        return types.DiagnosticSeverity.Hint
    return types.DiagnosticSeverity.Information


def fixes(units: Units, uri: str, number: int, line: str, found: Finding) -> list[types.CodeAction]:
    """List a finding's fixes. Editors apply a preferred fix unseen, so it must be a sure one."""
    diagnostic, typed = _diagnostic(units, number, line, found), line[found.start : found.end]
    actions = [
        types.CodeAction(
            f'Change to "{word}"',
            types.CodeActionKind.QuickFix,
            [diagnostic],
            is_preferred=word == found.words[0] and bool(sure([found])),
            edit=types.WorkspaceEdit({uri: [types.TextEdit(diagnostic.range, word)]}),
        )
        for word in found.words
    ]
    if " " not in typed and found.kind != "repeat":
        title = f'Add "{typed}" to my words'
        command = types.Command(title=title, command=ADD_WORD, arguments=[typed])
        actions.append(
            types.CodeAction(title, types.CodeActionKind.QuickFix, [diagnostic], command=command)
        )
    return actions
