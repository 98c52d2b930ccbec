// Makes keys act in the order typed. Each key's work is a function, called a step.
// A step that needs the server's answer holds up those behind it.

import { moved } from "./draft.js";

/** What a step returns to be tried again at the next `run`. */
export const WAIT = Symbol();

export class Queue {
  composing = false; // a script's edit would break an input method's word
  #editor;
  #steps = [];
  #moves = new Set();
  #running = false;

  constructor(editor) {
    this.#editor = editor;
    editor.on("spliced", (change) => {
      for (const move of this.#moves) {
        const [start, end] = move.to;
        move.to = [moved(start, change, start === end), moved(end, change, true)];
      }
    });
  }

  get waiting() {
    return this.#steps.length > 0;
  }

  /** Adds a step. The step's argument says whether it may return `WAIT`. */
  push(step) {
    this.followCaret();
    this.#steps.push(step);
    this.run();
  }

  run(patient = true) {
    if (this.#running || (this.composing && patient) || !this.waiting) return;
    this.#running = true;
    this.followCaret();
    try {
      while (this.waiting && this.#steps[0](patient) !== WAIT) this.#steps.shift();
    } catch (error) {
      this.#steps.shift(); // or no key would ever act again
      throw error;
    } finally {
      this.#running = false;
    }
  }

  /** Notices that the caret has moved in the box. While steps wait, the move becomes a step too. */
  followCaret() {
    const editor = this.#editor;
    const selection = editor.boxSelection;
    if (!this.waiting) editor.selection = selection;
    else if (selection.join() !== editor.shown.join()) {
      const move = { to: selection, direction: editor.box.selectionDirection };
      this.#moves.add(move);
      this.#steps.push(() => {
        this.#moves.delete(move);
        editor.select(move.to, move.direction);
      });
    }
    editor.shown = selection;
  }
}
