// Sends what was written to be learned. The server finds the sentences; the cells say which may be.
//
// A lesson is a line as it stood, up to where the typist had got. It outlives the text in the box,
// and waits until the server has answered for it. Events: `change` to the lessons, and `learned`.

import { call, randomId } from "./api.js";
import { isLearnable, newCell, positions } from "./draft.js";
import { notify } from "./notices.js";
import { isPaused } from "./pause.js";

const LONGEST = 8000; // units; a request that outlives its page may have 64 kB
const RETRY_MS = 1000;
const OVERDUE_MS = 5000;
const NOT_YET = "What you wrote is not learned yet. It will be sent again.";
const FOREIGN = newCell("restored");
const MAY_END = /[^\p{L}\p{M}\p{N} ]/u; // spares the server a line of nothing but words

/** Returns the ranges that may be learned, in code points. A space never ends a range. */
function typedRanges({ text, cells }) {
  const ranges = [];
  let open = null;
  positions(text)
    .slice(0, -1)
    .forEach((at, place) => {
      const isSpace = /\s/.test(text[at]);
      if (!isSpace && !isLearnable(cells[at])) open = null;
      else if (open) open[1] = place + 1;
      else if (!isSpace) ranges.push((open = [place, place + 1]));
    });
  return ranges;
}

export class Learner extends EventTarget {
  lessons;
  #draft;
  #personal = null; // unknown, until the server says
  #sending = null;

  constructor(editor, lessons) {
    super();
    this.lessons = lessons;
    const draft = (this.#draft = editor.draft);
    // What stands to the right of the caret was there before, so it ends nothing.
    editor.on("written", (caret) => {
      if (/[\s。！？]/.test(draft.text[caret - 1] ?? "")) this.#note(caret - 1, caret);
    });
    editor.on("removing", ([from, to]) => this.finish(from, to));
    editor.on("spliced", ({ cells }) => this.#personal === false && spend(cells));
    editor.box.addEventListener("compositionend", () => {
      const caret = editor.box.selectionEnd;
      if (/[。！？]/.test(draft.text[caret - 1] ?? "")) this.#note(caret - 1, caret);
    });
  }

  /** Records whether the server learns. Text written for a server that does not is never learned. */
  start(personal) {
    this.#personal = personal;
    if (!personal) spend(this.#draft.cells);
    this.send();
  }

  /** Marks a range as finished, so that a full stop at the end of a line ends its sentence. */
  finish(from = 0, to = this.#draft.text.length) {
    const { text } = this.#draft;
    for (const { 0: line, index } of text.slice(from, to).matchAll(/[^\n]+/g)) {
      const end = from + index + line.length;
      if (!text[end]?.trim()) this.#note(end - 1, end, from);
    }
  }

  /** Makes a lesson of the line that holds `last`, up to `to`. Nothing before `from` is learned. */
  #note(last, to, from = 0) {
    if (this.#personal === false || isPaused()) return;
    const lineStart = this.#draft.lineStart(last);
    const start = Math.max(lineStart, to - LONGEST);
    let { text, cells } = this.#draft.slice(start, to);
    cells.fill(FOREIGN, 0, Math.max(0, from - start));
    if (!cells.some((cell, at) => isLearnable(cell) && MAY_END.test(text[at]))) return;
    if (start > lineStart) [text, cells] = [`x${text}`, [FOREIGN, ...cells]];
    const previous = this.lessons.at(-1);
    const grows = previous?.cells.slice(0, -1).every((cell, at) => cell === cells[at]);
    if (grows && !previous.id && /\s$/.test(previous.text.slice(0, -1))) this.lessons.pop();
    this.lessons.push({ text: `${text} `, cells: [...cells, FOREIGN] });
    this.dispatchEvent(new Event("change"));
    this.send();
  }

  /** Sends the lessons. Resolves when no lesson is left, or one has failed. */
  send() {
    if (this.#personal && this.lessons.length) {
      this.#sending ??= this.#sendAll().then((failed) => {
        this.#sending = null;
        if (failed) setTimeout(() => this.send(), RETRY_MS);
        else return this.send();
      });
    }
    return this.#sending;
  }

  async #sendAll() {
    for (let lesson; (lesson = this.lessons[0]);) {
      const overdue = setTimeout(() => notify("learning", NOT_YET), OVERDUE_MS);
      try {
        await this.#teach(lesson);
      } catch (error) {
        notify("learning", error.refused ? `${NOT_YET} ${error.message}` : NOT_YET);
        return true;
      } finally {
        clearTimeout(overdue);
      }
      this.lessons.shift();
      this.dispatchEvent(new Event("change"));
    }
    notify("learning");
    return false;
  }

  async #teach(lesson) {
    lesson.id ??= randomId(); // if only the answer is lost, the server knows it again by this
    const { id, text, cells } = lesson;
    const typed = typedRanges(lesson);
    if (!typed.length) return;
    const { sentences } = await call("learn", { text, typed, id }, { keepalive: true });
    const at = positions(text);
    for (const [start, end] of sentences) spend(cells.slice(at[start], at[end]));
    if (sentences.length) this.dispatchEvent(new Event("learned"));
  }
}

function spend(cells) {
  for (const cell of cells) cell.spent = true;
}
