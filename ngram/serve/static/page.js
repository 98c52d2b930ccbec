// Puts the page together.

import { call } from "./api.js";
import { offerCheck } from "./check.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { byId } from "./elements.js";
import { keep, restore } from "./keeping.js";
import { Learner } from "./learning.js";
import { preparePersonal } from "./personal.js";
import { Queue } from "./queue.js";
import { LooseSpace } from "./spacing.js";
import { showSuggestions } from "./strip.js";
import { Suggester } from "./suggester.js";
import { offerTools } from "./tools.js";
import { followTyping } from "./typing.js";

const RETRY_MS = 1000;
const [box, card, source] = ["text", "editor", "source"].map(byId);

const early = box.value; // typed before the scripts came
const kept = restore();
const editor = new Editor(box, new Draft(kept.draft), kept.selection);
const queue = new Queue(editor);
const space = new LooseSpace(editor);
const suggester = new Suggester(editor, source);
const learner = new Learner(editor, kept.lessons);
const showPersonal = preparePersonal(learner, () => refresh(true));
let describing = false;

function refresh(again = false) {
  queue.followCaret();
  suggester.refresh(again);
}

/** Queues a button's step. The box keeps the focus, so that a phone's keyboard stays open. */
function act(step) {
  if (queue.composing) box.blur(); // commits the word that a phone's keyboard still holds
  box.focus({ preventScroll: true });
  queue.push(step);
}

/** Queues the step of a button under the box, and scrolls the box into view. */
function press(step) {
  card.scrollIntoView({ block: "nearest" });
  act(step);
}

/** Asks what the server offers. A server that comes back after a failure may have another model. */
async function describeModel() {
  if (describing) return;
  describing = true;
  let model;
  while (!(model = await call("health").catch(() => null))) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  describing = false;
  const chosen = source.value;
  const options = model.sources.map((name) => new Option(name, name, false, name === chosen));
  source.replaceChildren(new Option("the text so far", ""), ...options);
  byId("sources").hidden = !options.length;
  learner.start(model.personal);
  showPersonal(model.personal);
  refresh();
}

followTyping(editor, queue, space);
showSuggestions(editor, queue, suggester, space, press);
offerTools(editor, learner, press);
offerCheck(editor, queue, source, act);

editor.on("settled", () => queueMicrotask(refresh)); // once, after a run of steps
document.addEventListener("selectionchange", () => refresh());
suggester.addEventListener("failed", describeModel);
card.addEventListener("mousedown", (event) => event.target !== box && event.preventDefault());
box.addEventListener("input", () => card.scrollIntoView({ block: "nearest" }));

// Arrow keys browse the sources. Any other choice, or a letter, gives the focus back to the box.
let isBrowsing = false;
source.addEventListener("pointerdown", () => (isBrowsing = false));
source.addEventListener("keydown", (event) => {
  isBrowsing = event.key.startsWith("Arrow");
  if (/^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey) box.focus();
});
source.addEventListener("change", () => {
  if (!isBrowsing) box.focus();
  refresh();
});

// Leaving the box ends a sentence, but switching to another window does not.
box.addEventListener("blur", () => {
  if (document.activeElement !== box) queue.push(() => learner.finish());
});
window.addEventListener("pagehide", () => {
  queue.run(false);
  learner.finish();
});
keep(editor, learner, kept.from); // must follow the listener above, to save its lessons

if (early) {
  const end = editor.draft.text.length;
  editor.write({ from: end, to: end, text: early }, { origin: "pasted" });
}
refresh();
describeModel();
