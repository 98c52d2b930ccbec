// Asks the server for the edits that it suggests at the caret.
//
// Events: `change` when they change, and `failed` before a failed request is sent again.

import { NO_ANSWER, call } from "./api.js";
import { positions } from "./draft.js";
import { notify } from "./notices.js";

const BEFORE = 4000; // more context than a model reads
const AFTER = 200;
const PHRASE_AFTER_MS = 120; // a phrase costs many predictions, so it waits for a gap in the typing
const OVERDUE_MS = 3000;
const RETRY_MS = 1000;

export class Suggester extends EventTarget {
  /** The newest question. Its `words`, `phrases` and `emoji` are null until they are answered. */
  current = {};
  /** The server has failed or is overdue, so no key waits for it. */
  stalled = false;
  #editor;
  #source;
  #phraseTimer;
  #retryTimer;

  constructor(editor, source) {
    super();
    this.#editor = editor;
    this.#source = source;
  }

  refresh(again = false) {
    const { draft, selection } = this.#editor;
    const { text, caret, end, located } = excerpt(draft, selection);
    const fields = { text, caret, end, k: 3, source: this.#source.value || null };
    const key = JSON.stringify([fields, selection]);
    if (key === this.current.key && !again) return this.current;
    this.current = { key, fields, located, words: null, phrases: null, emoji: null };
    clearTimeout(this.#phraseTimer);
    clearTimeout(this.#retryTimer);
    // One word may be selected to be replaced, but no key is to wipe out more.
    const isSeveral = /\s/.test(draft.text.slice(...selection).trim());
    if (isSeveral) this.current.words = this.current.phrases = this.current.emoji = [];
    else this.#askWords(this.current);
    this.dispatchEvent(new Event("change"));
    return this.current;
  }

  async #askWords(question) {
    const edits = await this.#ask(question, 0);
    question.words = edits ?? [];
    if (question !== this.current) return; // a late reply never replaces a newer one
    if (edits) this.#phraseTimer = setTimeout(() => this.#askDetails(question), PHRASE_AFTER_MS);
    else question.phrases = question.emoji = [];
    this.dispatchEvent(new Event("change"));
  }

  /** Asks for the phrase and the emoji, and for the words' scores, which edits do not carry. */
  async #askDetails(question) {
    const { text, caret, end, k, source } = question.fields;
    const [before, after] = [[...text].slice(0, caret).join(""), [...text].slice(end).join("")];
    const [edits, ranked] = await Promise.all([
      this.#ask(question, 1),
      call("complete", { text: before, after, k, source }).catch(() => null),
    ]);
    question.phrases = edits?.filter(({ kind }) => kind === "phrase") ?? [];
    question.emoji = edits?.filter(({ kind }) => kind === "emoji") ?? [];
    question.scores = new Map(ranked?.suggestions.map(({ word, score }) => [word, score]));
    if (question === this.current) this.dispatchEvent(new Event("change"));
  }

  /** Resolves to the edits, with that many phrases and any emoji, or to null if the server fails. */
  async #ask(question, phrases) {
    const overdue = setTimeout(() => {
      if (question === this.current || !this.current.words) this.#stall(NO_ANSWER);
    }, OVERDUE_MS);
    try {
      const { edits } = await call("edits", { ...question.fields, phrases, emoji: phrases > 0 });
      this.stalled = false;
      notify("server");
      return edits.map(question.located);
    } catch (error) {
      if (question !== this.current) return null;
      this.#stall(error.message);
      this.#retryTimer = setTimeout(() => {
        this.dispatchEvent(new Event("failed"));
        this.refresh(true);
      }, RETRY_MS);
      return null;
    } finally {
      clearTimeout(overdue);
    }
  }

  #stall(message) {
    this.stalled = true;
    notify("server", message);
    this.dispatchEvent(new Event("change"));
  }
}

/**
 * Returns the text around a selection as the server takes it, with positions in code points.
 * `located` gives one of the server's edits its `from` and `to` in the draft.
 */
function excerpt(draft, [start, end]) {
  const offset = Math.max(0, start - BEFORE);
  let { text, cells } = draft.slice(offset, end + AFTER);
  // A word that the typist has typed up against is a word of its own, so the server sees a space.
  let gap = cells.findIndex((cell, at) => at >= end - offset && cell.begins);
  if (!text[gap - 1]?.trim()) gap = Infinity;
  else text = `${text.slice(0, gap)} ${text.slice(gap)}`;
  text = text.replace(/\p{Cs}/gu, "\ufffd"); // the excerpt may begin or end with half an emoji
  const units = positions(text);
  const inDraft = (point) => offset + units[point] - (units[point] > gap);
  const inExcerpt = (at) => units.findIndex((unit) => unit >= at - offset);
  const located = (edit) => ({ ...edit, from: inDraft(edit.start), to: inDraft(edit.end) });
  return { text, caret: inExcerpt(start), end: inExcerpt(end), located };
}
