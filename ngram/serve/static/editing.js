// Where a suggestion goes, and which spaces go with it. Positions count UTF-16 units.

const TAIL = 4000; // more context than a model reads
const REST_OF_WORD = /^(?:[\p{L}\p{M}\p{N}]|['’&-](?=[\p{L}\p{N}]))*/u;
const OPENING = /(?:^|[\s\p{Ps}—/¿¡]|(?:^|[\s\p{Ps}—])["'\p{Pi}]+)$/u;
const CLOSING = /^(?:[.,;:!?…\p{Pe}\p{Pf}]|["'](?![\p{L}\p{N}]))/u;
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u;

export function tailBefore(text, caret) {
  return text.slice(Math.max(0, caret - TAIL), caret);
}

/** The edit that takes a suggestion, made for the text before the selection. */
export function placement(text, caret, selectionEnd, { word, start }) {
  // The server counts code points.
  const typed = [...tailBefore(text, caret)].slice(start).join("");
  const from = caret - typed.length;
  if (UNSPACED.test(word)) return { from, to: selectionEnd, insert: word };

  let to = selectionEnd;
  if (typed) to += text.slice(to, to + TAIL).match(REST_OF_WORD)[0].length;
  const before = typed || OPENING.test(text.slice(Math.max(0, from - 8), from)) ? "" : " ";
  const after = CLOSING.test(text.slice(to, to + 3)) ? "" : " ";
  const reusesSpace = text[to] === " ";
  return {
    from,
    to: to + reusesSpace,
    insert: before + word + after,
    addsSpace: after !== "" && !reusesSpace,
  };
}

/** Replace a range as one step of the browser's own undo history. */
export function replace(box, { from, to, insert }) {
  // Moving the selection ends a run of typing, which undo would otherwise take back as a whole.
  const select = (start, end) => {
    box.setSelectionRange(0, start ? 0 : 1);
    box.setSelectionRange(start, end);
  };
  box.focus();
  select(from, to);
  document.execCommand("insertText", false, insert); // setRangeText would clear the history
  select(from + insert.length, from + insert.length);
}

/** The range that an edit replaced. Among equal letters, the old and new carets tell where. */
export function difference(old, text, oldCaret, caret) {
  const shorter = Math.min(old.length, text.length);
  let kept = 0;
  const most = Math.min(shorter, text.length - caret);
  while (kept < most && old[old.length - 1 - kept] === text[text.length - 1 - kept]) kept++;
  let from = 0;
  while (from < Math.min(oldCaret, shorter - kept) && old[from] === text[from]) from++;
  return { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
}
