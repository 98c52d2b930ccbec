// What a check found, and where that now is in the text.
//
// A finding holds the cells of its words instead of their positions. So it moves with any edit,
// goes when its words are changed, and is back when an undo brings those cells back.

import { positions } from "./draft.js";
import { stored } from "./storage.js";

const IGNORED = "ngram.ignored";
const JOINED_BEFORE = /[\p{L}\p{M}\p{N}]\S?$/u;
const JOINED_AFTER = /^\S?[\p{L}\p{M}\p{N}]/u;
const REACH = 4; // units that hold two characters

/** Returns the characters on each side that join a range to a longer word or an address. */
const joins = (text, from, to) => [
  text.slice(Math.max(0, from - REACH), from).match(JOINED_BEFORE)?.[0],
  text.slice(to, to + REACH).match(JOINED_AFTER)?.[0],
];

/** Says whether the word is in doubt wherever it stands, and not only in this place. */
export const isAboutWord = ({ kind }) => kind === "misspelling" || kind === "unknown";

export class Findings {
  /** Words, as typed, that no check in this tab is to report. */
  ignored;
  #draft;
  #all = [];
  #kept = new WeakMap(); // from the first cell of a dismissed finding to its text

  constructor(draft) {
    this.#draft = draft;
    const words = stored.session.get(IGNORED);
    this.ignored = Array.isArray(words) ? words : [];
  }

  /** Takes the server's findings in a `slice` of the whole draft, which may have changed since. */
  set(answers, { text, cells }) {
    const at = positions(text);
    this.#all = answers.map(({ start, end, words, kind, sure }) => {
      const [from, to] = [at[start], at[end]];
      const place = { typed: text.slice(from, to), cells: cells.slice(from, to) };
      return { ...place, joins: joins(text, from, to), words, kind, sure };
    });
  }

  clear() {
    this.#all = [];
  }

  keep({ cells, typed }) {
    this.#kept.set(cells[0], typed);
  }

  setIgnored(words) {
    this.ignored = words;
    stored.session.set(IGNORED, words.length ? words : null);
  }

  /** Returns the findings that still apply, in order, with `from` and `to` brought up to date. */
  current() {
    if (!this.#all.length) return [];
    const { text, cells } = this.#draft;
    const starts = new Map(this.#all.map((each) => [each.cells[0], -1]));
    cells.forEach((cell, at) => starts.has(cell) && starts.set(cell, at));
    const ignored = new Set(this.ignored.map((word) => word.toLowerCase()));
    const stands = (finding) => {
      const from = (finding.from = starts.get(finding.cells[0]));
      const to = (finding.to = from + finding.cells.length);
      return (
        finding.cells.every((cell, at) => cell === cells[from + at]) &&
        joins(text, from, to).every((join, side) => !join || join === finding.joins[side]) &&
        this.#kept.get(finding.cells[0]) !== finding.typed &&
        !ignored.has(finding.typed.toLowerCase())
      );
    };
    return this.#all.filter(stands).sort((one, other) => one.from - other.from);
  }
}
