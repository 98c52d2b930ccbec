// Sends each sentence to be learned once, and only if all of it was typed while learning was on.

import { call } from "./api.js";
import { difference } from "./editing.js";

// The mark of each character in the box.
const FRESH = "fresh";
const SPENT = "spent"; // learned already, pasted, or typed while paused
const INSIDE = "inside"; // fresh; it looked like the end of a sentence, but the server said no

const ENDING = /[\p{STerm}…]["'\p{Pe}\p{Pf}]*(?:\s+|$)|[。！？]\s*|\n\s*/gu;
const WORDY = /[\p{L}\p{N}]/u;

export class Learner {
  #text;
  #marks;
  #deleted = new Set(); // spent text that undo may bring back
  #paused = false;
  #queue = Promise.resolve();

  constructor(text) {
    this.#text = text;
    this.#marks = Array(text.length).fill(SPENT);
  }

  pause(paused) {
    this.#paused = paused;
  }

  edited(text, oldCaret, caret, inputType = "") {
    const { from, to, insert } = difference(this.#text, text, oldCaret, caret);
    if (this.#holdsSpent(from, to)) this.#deleted.add(this.#text.slice(from, to).trim());
    const returns =
      inputType.startsWith("history") &&
      [...this.#deleted].some((gone) => gone.includes(insert) || insert.includes(gone));
    const spent = this.#paused || returns || /^insertFrom(Paste|Drop|Yank)/.test(inputType);
    const added = Array(insert.length).fill(spent ? SPENT : FRESH);
    this.#marks = this.#marks.slice(0, from).concat(added, this.#marks.slice(to));
    this.#text = text;
  }

  /** Resolves to whether anything was learned. A last stop counts only on `leaving` the box. */
  learn(leaving) {
    const turn = this.#queue.then(async () => {
      let learned = false;
      for (let range; !this.#paused && (range = this.#finished(leaving)); ) {
        learned = (await this.#send(...range)) || learned;
      }
      return learned;
    });
    this.#queue = turn.catch(() => {});
    return turn;
  }

  #holdsSpent(from, to) {
    for (let at = from; at < to; at++) {
      const mark = this.#marks[at];
      if (mark !== FRESH && mark !== INSIDE && WORDY.test(this.#text[at])) return true;
    }
    return false;
  }

  #finished(leaving) {
    let from = 0;
    for (const { 0: ending, index } of this.#text.matchAll(ENDING)) {
      const to = index + ending.length;
      if (this.#marks[to - 1] === INSIDE) continue;
      const sure = leaving || /[\s。！？]$/.test(ending); // `3.` may yet become `3.50`
      const fresh = sure && this.#marks[index] !== SPENT && !this.#holdsSpent(from, to);
      if (fresh && WORDY.test(this.#text.slice(from, to))) return [from, to];
      from = to;
    }
    return null;
  }

  async #send(from, to) {
    // The text may be edited before the answer comes, so its marks are found again by identity.
    // After a failure they stay, and count as spent: the server may have learned it.
    const body = Symbol();
    const end = Symbol();
    for (let at = from; at < to; at++) {
      if (this.#marks[at] !== INSIDE) this.#marks[at] = at === to - 1 ? end : body;
    }
    const { learned } = await call("learn", { text: this.#text.slice(from, to), if_finished: true });
    const [bodyMark, endMark] = learned ? [SPENT, SPENT] : [FRESH, INSIDE];
    this.#marks = this.#marks.map((mark) => (mark === body ? bodyMark : mark === end ? endMark : mark));
    return learned;
  }
}
