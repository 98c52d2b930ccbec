// Keeps the box, the draft and its history in step. Every change to the text passes through here.
//
// Events: `removing` before a selection goes, `spliced` after each change to the draft, `written`
// after the typist's own, `travelled` after an undo or redo, and `settled` once the box shows it.

import { isLearnable, moved, newCell } from "./draft.js";
import { History } from "./history.js";
import { revealCaret } from "./scrolling.js";

const WORD_START = /^[^\p{L}\p{M}\p{N}'’]?[\p{L}\p{N}]$/u;

export class Editor extends EventTarget {
  history = new History();
  /** Where the next key acts. While keys wait, the caret in the box may be ahead of it. */
  selection;
  /** The selection that was last seen in the box. */
  shown;

  constructor(box, draft, selection = [draft.text.length, draft.text.length]) {
    super();
    Object.assign(this, { box, draft });
    box.value = draft.text;
    this.select(selection);
  }

  on(type, listener) {
    this.addEventListener(type, (event) => listener(event.detail));
  }

  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  get boxSelection() {
    return [this.box.selectionStart, this.box.selectionEnd];
  }

  select(selection, direction) {
    this.selection = this.shown = selection;
    this.box.setSelectionRange(...selection, direction);
    revealCaret(this.box);
    this.#emit("settled");
  }

  /** Makes an edit from a script. `how.rewrites` says that the new text respells the old. */
  write({ from, to, text, caret = from + text.length }, how) {
    const old = this.draft.text;
    while (how.rewrites && text && from < to && text[0] === old[from]) {
      [from, text] = [from + 1, text.slice(1)];
    }
    if (text || from < to) {
      this.box.setRangeText(text, from, to);
      this.#record({ from, to, text }, this.selection, how);
    }
    this.select([caret, caret]);
    if (text && caret === from + text.length) this.#emit("written", caret);
  }

  /** Respells several `parts`, in order, as one change. The text between them keeps its cells. */
  rewrite(parts, origin) {
    if (!parts.length) return;
    const [from, to] = [parts[0].from, parts.at(-1).to];
    const pieces = parts.flatMap((part, at) => [
      { text: part.text, cells: this.#cellsFor(part, { origin, rewrites: true }) },
      this.draft.slice(part.to, parts[at + 1]?.from ?? to),
    ]);
    const text = pieces.map((piece) => piece.text).join("");
    const change = { from, to, text, cells: pieces.flatMap((piece) => piece.cells), parts };
    this.box.setRangeText(text, from, to);
    this.history.record(change, this.#splice(change), this.selection);
    this.select(this.selection.map((at) => moved(at, change)));
  }

  /** Records an edit that the browser has made to the box. `selection` is from before the edit. */
  absorb(selection, how, keysWait) {
    const { value, selectionEnd } = this.box;
    const atSelection = selection && replacement(this.draft.text, value, selection);
    const change = atSelection || difference(this.draft.text, value, selectionEnd);
    if (change.text || change.from < change.to) {
      this.#record(change, selection ?? [change.to, change.to], { ...how, rewrites: !atSelection });
    }
    if (keysWait) {
      // This text came after the waiting keys, so it is no part of the word that they finish.
      if (change.text && change.from === this.selection[1]) {
        this.draft.cells[change.from].begins = true;
      }
      this.selection = this.selection.map((at) => moved(at, change));
    } else {
      this.selection = this.shown = this.boxSelection;
      if (change.text && how.run !== "compose") this.#emit("written", selectionEnd);
    }
    this.#emit("settled");
  }

  travel(direction) {
    if (this.box.value !== this.draft.text) this.box.value = this.draft.text;
    const splice = (change) => {
      this.box.setRangeText(change.text, change.from, change.to);
      return this.#splice(change);
    };
    this.select(this.history.travel(direction, this.selection, splice));
    this.#emit("travelled", this.selection);
  }

  #record({ from, to, text }, selection, how) {
    const { draft } = this;
    if (from < to && selection[0] === from && selection[1] === to) {
      this.#emit("removing", selection);
      this.history.endStep();
    }
    if (WORD_START.test(draft.text.slice(Math.max(0, to - 1), to + 1)) && draft.cells[to]) {
      draft.cells[to].begins = true;
    }
    const change = { from, to, text, cells: this.#cellsFor({ from, to, text }, how) };
    this.history.record(change, this.#splice(change), selection, how.run);
  }

  #cellsFor({ from, to, text }, { origin, rewrites, saved = 0 }) {
    // If the old text must not be learned, neither must its new spelling.
    const old = this.draft.slice(from, rewrites ? to : from);
    const barred = old.cells.filter((cell, at) => !isLearnable(cell) && old.text[at].trim());
    const source = barred.find((cell) => cell.origin === "paused") ?? barred[0];
    return Array.from({ length: text.length }, (_, at) => {
      const cell = newCell(source && origin !== "paused" ? source.origin : origin);
      return Object.assign(cell, { spent: Boolean(source?.spent), free: at < saved });
    });
  }

  #splice(change) {
    const back = this.draft.splice(change);
    this.#emit("spliced", change);
    return back;
  }
}

/** Returns the change from `old` to `value`, if it only replaced the selection. */
function replacement(old, value, [from, to]) {
  const end = value.length - (old.length - to);
  const fits = end >= from && value.startsWith(old.slice(0, from)) && value.endsWith(old.slice(to));
  return fits && { from, to, text: value.slice(from, end) };
}

/** Finds the change that ends at the caret. A box gives no range for deletions or input methods. */
function difference(old, value, caret) {
  const shorter = Math.min(old.length, value.length);
  const most = Math.min(shorter, value.length - caret);
  let kept = 0;
  while (kept < most && old[old.length - 1 - kept] === value[value.length - 1 - kept]) kept++;
  let from = 0;
  while (from < shorter - kept && old[from] === value[from]) from++;
  return { from, to: old.length - kept, text: value.slice(from, value.length - kept) };
}
