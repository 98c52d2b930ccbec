// The three suggestions, the phrase and the emoji under the box, and the keys that take them.

import { byId } from "./elements.js";
import { isPaused } from "./pause.js";
import { WAIT } from "./queue.js";

const KINDS = { next: "next word" };
const LISTS = ["words", "words", "words", "phrases", "emoji"]; // what each key takes from
const WORDS = 3;
const SPEAK_AFTER_MS = 600; // a screen reader waits for a gap in the typing
// On a Mac, Option with a digit types a character.
const MODIFIER = /Mac|iP/.test(navigator.platform) ? "Control" : "Alt";

/** Returns a current edit for the word that was clicked, unless the caret has left its place. */
function renewed({ word, from }, found) {
  const alike =
    found.find((each) => each.word === word) ?? found.find((each) => each.from === from);
  return alike && { ...alike, text: alike.text.replace(alike.word, () => word) };
}

/** Scores need not be probabilities, so a bar compares a word's score with the best one. */
function drawBar(button, score, best) {
  if (score) button.title = `Score ${score.toPrecision(2)}`;
  button.querySelector(".bar").style.visibility = score ? "" : "hidden";
  button.querySelector(".bar span").style.width = `${score ? (100 * score) / best : 0}%`;
}

/** Shows the suggestions and binds their keys. `press` puts a button's step in the queue. */
export function showSuggestions(editor, queue, suggester, space, press) {
  const { box, draft } = editor;
  const template = byId("suggestion").content.firstElementChild;
  const buttons = [0, 1, 2].map(() => byId("suggestions").appendChild(template.cloneNode(true)));
  let shown = [];
  let speaking;
  let tabLeaves = false;

  /** Returns the step that takes a suggestion. It waits for edits that fit the current text. */
  function take(place, seen) {
    const origin = isPaused() ? "paused" : "taken";
    return (patient) => {
      const found = suggester.refresh()[LISTS[place]];
      if (!found && patient && !suggester.stalled) return WAIT;
      const edit = found && (seen ? renewed(seen, found) : found[place < WORDS ? place : 0]);
      if (!edit) return space.owe(editor.selection[1]); // the key still ends the word
      const replaced = draft.text.slice(edit.from, edit.to);
      const saved = [...edit.text].length - [...replaced].length - 1; // taking is a key
      editor.write(edit, { origin, saved, rewrites: true });
      if (edit.text.endsWith(" ")) space.set("behind", editor.selection[0]);
      else space.owe(editor.selection[0]);
    };
  }

  function draw() {
    const { words, phrases, emoji, scores } = suggester.current;
    byId("suggestions").setAttribute("aria-busy", !words);
    // Until the answer comes the old words stay, or the buttons would blink at every key.
    if (words || suggester.stalled) shown = words ?? [];
    buttons.forEach((button, place) => {
      const { word = "", kind = "next" } = shown[place] ?? {};
      const name = KINDS[kind] ?? kind;
      button.disabled = !word;
      button.dataset.kind = kind;
      button.setAttribute("aria-label", word ? `${word}, ${name}` : "No suggestion");
      button.querySelector(".word").textContent = word;
      button.querySelector(".kind").textContent = name;
      button.title = "";
      if (scores) drawBar(button, scores.get(word), Math.max(...scores.values()));
    });
    const phrase = phrases?.[0]?.word ?? "";
    byId("phrase").disabled = !phrase;
    byId("phrase").setAttribute("aria-label", phrase ? `${phrase}, phrase` : "No phrase");
    byId("phrase").querySelector("bdi").textContent = phrase;
    const picture = emoji?.[0]?.word ?? "";
    byId("emoji").disabled = !picture;
    byId("emoji").setAttribute("aria-label", picture ? `${picture}, emoji` : "No emoji");
    byId("emoji").textContent = picture;
    clearTimeout(speaking);
    speaking = setTimeout(() => {
      const said = shown.map((each) => each.word).join(", ");
      const more = (phrase && `. Phrase: ${phrase}`) + (picture && `. Emoji: ${picture}`);
      byId("spoken").textContent = said ? `Suggestions: ${said}${more}` : "No suggestions";
    }, SPEAK_AFTER_MS);
  }

  suggester.addEventListener("change", () => {
    draw();
    queue.run();
  });

  [...buttons, byId("phrase"), byId("emoji")].forEach((button, place) => {
    button.setAttribute("aria-keyshortcuts", `${MODIFIER}+${place + 1}`);
    button.addEventListener("click", () => {
      tabLeaves = false;
      press(take(place, place < WORDS ? shown[place] : suggester.current[LISTS[place]]?.[0]));
    });
  });

  box.addEventListener("keydown", (event) => {
    if (event.isComposing || event.keyCode === 229) return; // the key belongs to an input method
    const held = ["Alt", "Control", "Meta", "Shift"].filter((key) => event.getModifierState(key));
    let place = -1;
    if (event.key === "Escape") tabLeaves = true;
    else if (event.key === "Tab" && !held.length && !tabLeaves) place = 0;
    else if (held.join() === MODIFIER && /^Digit[1-5]$/.test(event.code)) place = event.code[5] - 1;
    else if (event.key.startsWith("Arrow")) tabLeaves = false;
    if (place < 0) return;
    event.preventDefault();
    if (!event.repeat) queue.push(take(place));
  });

  // Someone who is tabbing through the page passes through the box.
  document.addEventListener("keydown", (event) => {
    if (event.key === "Tab" && event.target !== box) tabLeaves = true;
  });
  box.addEventListener("beforeinput", () => (tabLeaves = false));
  document.addEventListener("pointerdown", () => (tabLeaves = false));

  byId("modifier").textContent = MODIFIER === "Alt" ? "Alt" : "Ctrl";
}
