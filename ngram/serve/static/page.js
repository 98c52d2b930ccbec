// The text box and its three suggestions.

import { call, report } from "./api.js";
import { placement, replace, tailBefore } from "./editing.js";
import { preparePersonal } from "./personal.js";

const KINDS = { next: "next word", completion: "completion", correction: "correction" };
const PUNCTUATION = /^[.,;:!?…)\]}]/;
const SPEAK_AFTER_MS = 600; // a screen reader waits for a gap in the typing
const REMEMBERED_TAKES = 100;
// On a Mac, Option with a digit types a character.
const MODIFIER = /Mac|iP/.test(navigator.platform) ? "Control" : "Alt";

const byId = (id) => document.getElementById(id);
const box = byId("text");
const source = byId("source");
const startPersonal = preparePersonal(box, () => refresh(true));

let asked = { key: null, answered: null }; // the newest request
let shown = [];
let speaking;
let composing = false;
let tabLeaves = false;
let addedSpaceAt = -1; // the caret, while the space before it is one that we added
let saved = 0;
let lastText = box.value;
const takes = [];

const buttons = [0, 1, 2].map((place) => {
  const button = byId("suggestion").content.firstElementChild.cloneNode(true);
  button.setAttribute("aria-keyshortcuts", `${MODIFIER}+${place + 1}`);
  // The box keeps the focus, and a phone its keyboard.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", () => {
    const { word } = shown[place];
    take((current) => current.find((each) => each.word === word));
  });
  return byId("suggestions").appendChild(button);
});

function question() {
  return { text: tailBefore(box.value, box.selectionStart), k: 3, source: source.value || null };
}

/** Shows the suggestions for the text before the caret, and resolves to them. */
function refresh(again = false) {
  const fields = question();
  const key = JSON.stringify(fields);
  if (key === asked.key && !again) return asked.answered;
  const request = (asked = { key, pending: true });
  const settle = (suggestions, error) => {
    if (request !== asked) return suggestions; // a late reply never replaces a newer one
    request.pending = false;
    show(suggestions);
    report(error);
    if (error) describeModel(); // a new model may have other sources
    return suggestions;
  };
  request.answered = call("complete", fields).then(
    (answer) => settle(answer.suggestions),
    (error) => settle([], error),
  );
  return request.answered;
}

function show(suggestions) {
  shown = suggestions;
  // Scores need not be probabilities, so a bar compares a word with the best on show.
  const best = Math.max(...shown.map((each) => each.score));
  buttons.forEach((button, place) => {
    const { word = "", kind = "next", score = 0 } = shown[place] ?? {};
    button.disabled = !word;
    button.dataset.kind = kind;
    button.title = word && `Score ${score.toPrecision(2)}`;
    button.setAttribute("aria-label", word ? `${word}, ${KINDS[kind]}` : "No suggestion");
    button.querySelector(".word").textContent = word;
    button.querySelector(".kind").textContent = KINDS[kind];
    button.querySelector(".bar span").style.width = `${best > 0 ? (100 * score) / best : 0}%`;
  });
  clearTimeout(speaking);
  speaking = setTimeout(() => {
    const words = shown.map((each) => each.word).join(", ");
    byId("spoken").textContent = words ? `Suggestions: ${words}` : "No suggestions";
  }, SPEAK_AFTER_MS);
}

/** Suggestions for an older text would land in the wrong place, so this waits for current ones. */
async function take(choose) {
  if (composing) box.blur(); // commits the word that a phone's keyboard still holds
  const { value: asOf, selectionStart, selectionEnd } = box;
  const lastTake = takes.at(-1);
  const suggestion = choose(await refresh());
  if (takes.at(-1) !== lastTake) return take(choose);
  // What a quick typist added in the meantime follows the word.
  const before = box.value;
  const since = before.slice(selectionEnd, box.selectionEnd);
  const intact = before === asOf.slice(0, selectionEnd) + since + asOf.slice(selectionEnd);
  if (!suggestion || !intact) return;
  const edit = placement(asOf, selectionStart, selectionEnd, suggestion);
  const replaced = asOf.slice(edit.from, edit.to);
  const insert = (PUNCTUATION.test(since) ? edit.insert.trimEnd() : edit.insert) + since;
  replace(box, { from: edit.from, to: edit.to + since.length, insert });
  addedSpaceAt = edit.addsSpace && !since ? box.selectionStart : -1;
  const gain = Math.max(0, [...edit.insert].length - [...replaced].length - 1); // taking is a key
  takes.push({ before, after: box.value, gain });
  if (takes.length > REMEMBERED_TAKES) takes.shift();
  count(gain);
  refresh();
}

function count(gain) {
  saved = box.value ? saved + gain : 0;
  const share = Math.min(100, Math.round((100 * saved) / box.value.length));
  byId("saved").textContent = saved;
  byId("share").textContent = saved ? `(${share}%)` : "";
}

/** What an undo or a redo does to the keystrokes saved. */
function gainOfHistory(inputType) {
  const step = (from, to) => takes.findLast((each) => each.before === from && each.after === to);
  if (inputType === "historyUndo") return -Math.min(saved, step(box.value, lastText)?.gain ?? 0);
  return inputType === "historyRedo" ? (step(lastText, box.value)?.gain ?? 0) : 0;
}

async function describeModel() {
  const model = await call("health").catch(() => null);
  if (!model) return;
  const chosen = source.value;
  const options = model.sources.map((name) => new Option(name, name, false, name === chosen));
  source.replaceChildren(new Option("the text so far", ""), ...options);
  byId("sources").hidden = !options.length;
  if (model.personal) startPersonal();
  refresh();
}

box.addEventListener("keydown", (event) => {
  if (event.isComposing || event.keyCode === 229) return; // the key belongs to an input method
  const held = ["Alt", "Control", "Meta", "Shift"].filter((key) => event.getModifierState(key));
  let place = -1;
  if (event.key === "Escape") tabLeaves = true;
  else if (event.key === "Tab" && !held.length && !tabLeaves) place = 0;
  else if (held.join() === MODIFIER) place = ["Digit1", "Digit2", "Digit3"].indexOf(event.code);
  else if (event.key.startsWith("Arrow")) tabLeaves = false;
  if (place < 0) return;
  refresh(); // the caret may only just have moved
  if (!shown[place] && !asked.pending) return;
  event.preventDefault();
  if (!event.repeat) take((current) => current[place]);
});

// Someone who is tabbing through the page passes through the box.
document.addEventListener("keydown", (event) => {
  if (event.key === "Tab" && event.target !== box) tabLeaves = true;
});

box.addEventListener("beforeinput", (event) => {
  const caret = box.selectionStart;
  const afterOurSpace = caret === addedSpaceAt && caret === box.selectionEnd;
  if (afterOurSpace && event.inputType === "insertText" && PUNCTUATION.test(event.data)) {
    event.preventDefault();
    replace(box, { from: caret - 1, to: caret, insert: event.data });
  }
});

box.addEventListener("input", (event) => {
  tabLeaves = false;
  addedSpaceAt = -1;
  count(gainOfHistory(event.inputType));
  lastText = box.value;
  refresh();
});
box.addEventListener("compositionstart", () => (composing = true));
box.addEventListener("compositionend", () => (composing = false));
box.addEventListener("pointerdown", () => (tabLeaves = false));
document.addEventListener("selectionchange", () => refresh());
source.addEventListener("change", () => refresh());

byId("modifier").textContent = MODIFIER === "Alt" ? "Alt" : "Ctrl";
refresh();
describeModel();
