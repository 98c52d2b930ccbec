// Turns the browser's input events into edits, each with its origin, in the order typed.

import { isPaused } from "./pause.js";
import { beginsSpacedWord } from "./spacing.js";

const COMPOSED = /^insert(CompositionText|FromComposition)$/;
const NEW_LINE = /^insert(LineBreak|Paragraph)$/;
const HISTORY = { historyUndo: "undo", historyRedo: "redo" };
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };
const REACH = 200; // units that hold any character or word

/** Says where an input came from. Whole words count as pasted, unless an input method made them. */
function originOf({ inputType = "", data }) {
  if (isPaused()) return "paused";
  const isKey = inputType === "insertText" && data?.match(/[\p{L}\p{N}]/gu)?.[1] === undefined;
  const isTyped = (isKey && data) || COMPOSED.test(inputType) || NEW_LINE.test(inputType);
  return isTyped ? "typed" : "pasted";
}

function runOf({ inputType = "" }) {
  if (COMPOSED.test(inputType)) return "compose";
  if (inputType.startsWith("deleteContent")) return "delete";
  return inputType === "insertText" || NEW_LINE.test(inputType) ? "insert" : null;
}

/** Returns the position one character or word away. `way` is -1 for back and 1 for forward. */
function beside(text, at, way, byWord) {
  const near = way < 0 ? text.slice(Math.max(0, at - REACH), at) : text.slice(at, at + REACH);
  if (byWord) return at + way * near.match(way < 0 ? /\S*\s*$/ : /^\s*\S*/)[0].length;
  const character = [...new Intl.Segmenter().segment(near)].at(way < 0 ? -1 : 0);
  return at + way * (character?.segment.length ?? 0);
}

export function followTyping(editor, queue, space) {
  const { box, draft } = editor;
  let selectionBefore = null;
  let spaceOwedAt = null;

  function insert(text, how) {
    const [from, to] = editor.selection;
    const edit = space.edit(text, editor.selection);
    editor.write(edit ?? { from, to, text }, how);
    if (edit) space.set(edit.leaves, editor.selection[0]);
  }

  function separate(from, word) {
    if (!draft.text.startsWith(word, from)) return;
    editor.rewrite([{ from, to: from, text: " " }], isPaused() ? "paused" : "typed");
  }

  function erase(way, byWord, how) {
    const [start, end] = editor.selection;
    const other = start < end ? end : beside(draft.text, start, way, byWord);
    editor.write({ from: Math.min(start, other), to: Math.max(start, other), text: "" }, how);
  }

  function move(way, byWord, extending) {
    const [start, end] = editor.selection;
    const [anchor, caret] = box.selectionDirection === "backward" ? [end, start] : [start, end];
    const collapses = start < end && !extending && !byWord;
    const to = collapses ? (way < 0 ? start : end) : beside(draft.text, caret, way, byWord);
    const from = extending ? anchor : to;
    editor.select([Math.min(from, to), Math.max(from, to)], to < from ? "backward" : "forward");
  }

  /** Returns the step that does an input's work, or null if the browser can do it at once. */
  function stepFor(event) {
    const { inputType, data } = event;
    const how = { origin: originOf(event), run: runOf(event) };
    if (HISTORY[inputType]) return () => editor.travel(HISTORY[inputType]);
    const isText = inputType === "insertText" || inputType === "insertFromPaste";
    const text = NEW_LINE.test(inputType) ? "\n" : isText && data?.replace(/\r\n?/g, "\n");
    const isOurs = text && (queue.waiting || space.edit(text, editor.selection));
    if (isOurs) return () => insert(text, how);
    const [, unit, way] = inputType.match(/^delete(Content|Word)(Backward|Forward)$/) ?? [];
    if (unit && queue.waiting) return () => erase(way === "Forward" ? 1 : -1, unit === "Word", how);
    return null;
  }

  box.addEventListener("beforeinput", (event) => {
    queue.followCaret();
    const step = event.cancelable && !queue.composing && stepFor(event);
    // While composing, a browser may select what it is about to respell. The typist did not.
    if (!queue.composing) selectionBefore = step ? null : editor.boxSelection;
    if (!step) return;
    event.preventDefault();
    queue.push(step);
  });

  box.addEventListener("input", (event) => {
    const how = { origin: originOf(event), run: runOf(event) };
    if (HISTORY[event.inputType]) editor.travel(HISTORY[event.inputType]);
    else editor.absorb(selectionBefore, how, queue.waiting);
    selectionBefore = null;
  });

  // The clipboard cannot wait, and must get the keys that were held.
  for (const type of ["copy", "cut"]) box.addEventListener(type, () => queue.run(false));

  box.addEventListener("compositionstart", () => {
    queue.composing = true;
    selectionBefore = editor.boxSelection;
    spaceOwedAt = space.isOwed(editor.selection) ? editor.selection[0] : null;
  });
  box.addEventListener("compositionend", ({ data }) => {
    queue.composing = false;
    // A script may not touch a word while it is composed, so the word gets its space afterwards.
    const from = spaceOwedAt;
    if (from !== null && beginsSpacedWord(data)) {
      setTimeout(() => queue.push(() => separate(from, data)));
    }
    if (queue.waiting) setTimeout(() => queue.run()); // some browsers have an `input` still to come
  });

  box.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    let step;
    if (ARROWS[event.key] && queue.waiting && !event.metaKey) {
      const way = ARROWS[event.key] * (getComputedStyle(box).direction === "rtl" ? -1 : 1);
      step = () => move(way, event.ctrlKey || event.altKey, event.shiftKey);
    } else if ((event.ctrlKey || event.metaKey) && !event.altKey) {
      // A layout without Latin letters has its shortcuts where QWERTY has them.
      const letter = (/^[ -~]+$/.test(event.key) ? event.key : event.code.slice(3)).toLowerCase();
      if (letter === "z") step = () => editor.travel(event.shiftKey ? "redo" : "undo");
      if (letter === "y" && event.ctrlKey) step = () => editor.travel("redo");
    }
    if (!step) return;
    event.preventDefault();
    queue.push(step);
  });
}
