// What the next key does to the space after a suggestion. The server decides on the space itself.

const CLOSING = /^[.,;:!?…،؛؟।'/\p{Pd}\p{Pe}\p{Pf}]$/u;
const PAIRED = /^["*_`]$/; // the same mark opens and closes
const OPENS = /(?:^|[\s\p{Ps}\p{Pd}/])["'*_`\p{Pi}]*$/u;
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u;
const WORD_END = /[\p{L}\p{M}\p{N}.,;:!?]$/u;

export const beginsSpacedWord = (text) => /^[\p{L}\p{N}]/u.test(text) && !UNSPACED.test(text);

/**
 * The space after the last suggestion taken. The typist did not ask for it, so it gives way.
 *
 * The space is in one of four states:
 * - `behind` the caret, where the suggestion put it;
 * - `ahead` of the caret, where it parts new text from old;
 * - `typed` over by the typist's own space;
 * - `owed`, because the word got none, so that the next word must bring it.
 */
export class LooseSpace {
  #draft;
  #state = null;
  #caret = -1; // anywhere else, keys do as usual
  #earlier = new WeakMap(); // for undo: from the cell before the caret to the state and the next cell

  constructor(editor) {
    const draft = (this.#draft = editor.draft);
    editor.on("spliced", ({ from, to, text }) => {
      const goesOn = this.#state === "ahead" && to === this.#caret && !/\s/.test(text);
      this.set(goesOn ? "ahead" : null, from + text.length);
    });
    editor.on("travelled", ([caret]) => {
      const { state, next } = this.#earlier.get(draft.cells[caret - 1]) ?? {};
      this.set(next === draft.cells[caret] ? state : null, caret);
    });
  }

  set(state, caret) {
    [this.#state, this.#caret] = [state, caret];
    const { cells } = this.#draft;
    if (state && caret) this.#earlier.set(cells[caret - 1], { state, next: cells[caret] });
  }

  /** Notes that the word before the caret is finished, though no space follows it. */
  owe(caret) {
    const last = this.#draft.text.slice(Math.max(0, caret - 2), caret);
    if (WORD_END.test(last) && !UNSPACED.test(last)) this.set("owed", caret);
  }

  isOwed([caret, end]) {
    return this.#state === "owed" && caret === this.#caret && caret === end;
  }

  /** Returns the edit that a key makes, if it is not the usual one, and the state it `leaves`. */
  edit(key, [caret, end]) {
    const state = caret === this.#caret && caret === end && this.#state;
    if (!state) return null;
    if (state === "owed") {
      const isNewWord = /^\S/.test(key) && !UNSPACED.test(key) && !this.#attaches(key, caret);
      return isNewWord ? { from: caret, to: caret, text: ` ${key}` } : null;
    }
    const at = state === "ahead" ? caret : caret - 1;
    const inMidText = /\S/.test(this.#draft.text[at + 1] ?? "");
    if (state !== "typed" && (key === " " || key === "\n")) {
      return { from: at, to: at + 1, text: key, leaves: key === " " && "typed" };
    }
    if (state === "behind" && this.#attaches(key, at)) {
      return { from: at, to: inMidText ? at : caret, text: key, leaves: inMidText && "ahead" };
    }
    if (state !== "ahead" && inMidText && [...key].length === 1 && beginsSpacedWord(key)) {
      const text = `${key} `;
      return { from: caret, to: caret, text, caret: caret + key.length, leaves: "ahead" };
    }
    return null;
  }

  /** Says whether the key belongs to the word that ends `at`, with no space between them. */
  #attaches(key, at) {
    const line = this.#draft.text.slice(this.#draft.lineStart(at), at);
    if (key === "“") return line.lastIndexOf("„") > line.lastIndexOf("“");
    if (!PAIRED.test(key)) return CLOSING.test(key);
    const last = line.lastIndexOf(key);
    return last >= 0 && OPENS.test(line.slice(Math.max(0, last - 8), last));
  }
}
