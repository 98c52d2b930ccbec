// Keeps a tab's draft, and its lessons that the server has not had yet, in the browser.
//
// The session store has all of it, for a reload. The local store has a copy without paused text,
// which a new tab takes over once this one is closed.

import { randomId } from "./api.js";
import { ORIGINS, isLearnable, newCell } from "./draft.js";
import { notify } from "./notices.js";
import { stored } from "./storage.js";

const OWN = "ngram.draft";
const COPY = "ngram.draft.";
const FLAGS = ["spent", "free", "begins"];
const ZERO = 48; // a cell is stored as one character, from `0` up
const SAVE_AFTER_MS = 200;
const HEARTBEAT_MS = 30_000;
const DEAD_AFTER_MS = 150_000; // a hidden tab's timers run once a minute

const key = COPY + randomId();

/** Encodes texts and their cells for storage. `same` pairs the places that share one cell. */
function pack(spans) {
  const first = new Map();
  const same = [];
  let place = 0;
  const code = (cell) => {
    if (spans.length > 1 && isLearnable(cell)) {
      if (first.has(cell)) same.push([place, first.get(cell)]);
      else first.set(cell, place);
    }
    place++;
    const bits = FLAGS.reduce((sum, flag, bit) => sum + (cell[flag] << bit), 0);
    return String.fromCharCode(ZERO + 8 * ORIGINS.indexOf(cell.origin) + bits);
  };
  return { spans: spans.map((span) => ({ ...span, cells: span.cells.map(code).join("") })), same };
}

function unpack({ spans, same }) {
  const cells = Array.from(spans.map((span) => span.cells).join(""), (character) => {
    const code = character.charCodeAt() - ZERO;
    const cell = newCell(ORIGINS[code >> 3] ?? "restored");
    FLAGS.forEach((flag, bit) => (cell[flag] = Boolean((code >> bit) & 1)));
    return cell;
  });
  for (const [place, first] of same) cells[place] = cells[first];
  return spans.map((span) => ({ ...span, cells: cells.splice(0, span.text.length) }));
}

const isWhole = (record) =>
  Array.isArray(record?.same) &&
  record.spans?.length > 0 &&
  record.spans.every(
    (span) => typeof span.text === "string" && span.text.length === span.cells?.length,
  );

/** Returns this tab's saved draft and lessons, or else those of the tab that was closed last. */
export function restore() {
  const own = stored.session.get(OWN);
  const [from, record] = isWhole(own) ? [own.key, own] : lastClosed();
  if (!record) return { lessons: [] };
  const [draft, ...lessons] = unpack(record);
  if (record !== own) {
    // The tab that it came from may yet come back, and learn the same text.
    draft.cells = draft.cells.map((cell) => ({ ...cell, origin: "restored" }));
  }
  return { draft, lessons, selection: record.selection, from };
}

function lastClosed() {
  const copies = stored.local.keys().filter((each) => each.startsWith(COPY));
  const closed = copies
    .map((each) => [each, stored.local.get(each)])
    .filter(([, copy]) => isWhole(copy) && (copy.closed || Date.now() - copy.time > DEAD_AFTER_MS));
  return closed.sort(([, one], [, other]) => other.time - one.time)[0] ?? [];
}

function withoutPaused({ text, cells }) {
  const kept = (_, at) => cells[at].origin !== "paused";
  return { text: text.split("").filter(kept).join(""), cells: cells.filter(kept) };
}

/** Replaces a lesson's paused letters with x. They are needed only to find where sentences end. */
function disguised(lesson) {
  const hide = (letter, at) => {
    if (lesson.cells[at].origin !== "paused") return letter;
    return letter.length > 1 ? "𝐱" : letter === letter.toLowerCase() ? "x" : "X";
  };
  return { ...lesson, text: lesson.text.replace(/[\p{L}\p{M}\p{N}]/gu, hide) };
}

/** Starts saving. `from` is the key of the restored copy, which this tab's copy replaces. */
export function keep(editor, learner, from) {
  let timer = null;
  let closed = false;

  function save() {
    clearTimeout(timer);
    timer = null;
    const draft = editor.draft.slice(0);
    const lessons = learner.lessons.map(disguised);
    const own = { ...pack([draft, ...lessons]), selection: editor.boxSelection, key };
    const lasting = withoutPaused(draft);
    const isEmpty = !lasting.text.trim() && !lessons.length;
    const copy = isEmpty ? null : { ...pack([lasting, ...lessons]), time: Date.now(), closed };
    const done = [stored.session.set(OWN, own), stored.local.set(key, copy)];
    if (from && done[1]) stored.local.set(from, (from = null));
    const failed = done.includes(false) && draft.text;
    notify("keeping", failed && "The browser cannot keep this text. Copy it before you leave.");
  }

  const saveSoon = () => (timer ??= setTimeout(save, SAVE_AFTER_MS));
  editor.on("spliced", saveSoon);
  learner.addEventListener("change", saveSoon);
  document.addEventListener("visibilitychange", save);
  for (const type of ["pagehide", "pageshow"]) {
    window.addEventListener(type, () => {
      closed = type === "pagehide";
      save();
    });
  }
  setInterval(save, HEARTBEAT_MS);
  save();
}
