// The panel of a personal server: the pause switch, and changes to the typist's words.

import { call } from "./api.js";
import { byId } from "./elements.js";
import { prepareLists } from "./lists.js";
import { isPaused, setPaused } from "./pause.js";

const DONE = { add: "Added", block: "Blocked", unblock: "Unblocked" };
const OPPOSITE = { block: "unblock", unblock: "block" };
const listed = (words) => words.map((word) => `“${word}”`).join(", ");
const restoring = (shortcuts) =>
  Object.entries(shortcuts).map(([shortcut, word]) => ["add", { word, shortcut }]);

/** Returns the function that shows or hides the panel. `onChange` is told of changes in any tab. */
export function preparePersonal(learner, onChange) {
  const [panel, pause, find, undo] = ["personal", "pause", "find", "undo-change"].map(byId);
  const [outcome, agree] = ["outcome", "forget-all"].map(byId);
  const otherTabs = new BroadcastChannel("ngram.words");
  const draw = prepareLists(change);
  let newest = 0;
  let turn = Promise.resolve();
  let back = []; // the calls that undo the last change
  let asked; // the `forget` that waits for a yes

  async function reload() {
    if (panel.hidden) return;
    onChange();
    const own = ++newest;
    // The suggestions report a failure, and the lists are loaded again on recovery.
    const lists = await call("words").catch(() => null);
    if (lists && own === newest) draw(lists);
  }

  function reloadAllTabs() {
    otherTabs.postMessage(null);
    reload();
  }

  function say(message, calls = []) {
    if (outcome.contains(document.activeElement)) outcome.focus({ preventScroll: true });
    byId("changed").textContent = message;
    back = calls;
    undo.hidden = !calls.length;
    agree.hidden = true;
    if (message) outcome.scrollIntoView({ block: "nearest" });
  }

  /** Moves the line that reports a change to just under the form or the row that asked for it. */
  function reportUnder(control) {
    say("");
    const list = control.closest("ul");
    if (!list) return control.after(outcome);
    const tops = [...list.children].map((row) => row.offsetTop);
    outcome.style.gridRow = new Set(tops.filter((top) => top <= control.offsetTop)).size + 1;
    list.before(outcome);
  }

  /** Runs a change after all earlier changes, and after the sentences that wait to be learned. */
  function inTurn(action) {
    turn = turn.then(async () => {
      try {
        await learner.send();
        await action();
      } catch (error) {
        say(error.message, back);
      }
      reloadAllTabs();
    });
  }

  function change(control, route, word, only) {
    reportUnder(control);
    inTurn(async () => {
      if (route === "forget") return forget({ word, only });
      const { blocked } = await call("words");
      await call(route, { word });
      const changed = OPPOSITE[route] && (await call("words")).blocked.length !== blocked.length;
      say(`${DONE[route]} “${word}”.`, changed ? [[OPPOSITE[route], { word }]] : []);
    });
  }

  /** Forgets a word. This has no undo, so it asks first if more than the `agreed` words would go. */
  async function forget(fields, agreed = [fields.word]) {
    const { words } = await call("forget", { ...fields, dry_run: true });
    if (words.some((word) => !agreed.includes(word))) {
      const others = words.filter((word) => word !== fields.word);
      say(`Forgetting “${fields.word}” also erases ${listed(others)}. Nothing is erased yet.`);
      asked = () => forget(fields, words);
      agree.hidden = false;
      return;
    }
    const gone = await call("forget", fields);
    const kept = Object.keys(gone.kept_shortcuts);
    const note = kept.length ? ` It is still in these shortcuts: ${listed(kept)}.` : "";
    const names = gone.words.length ? gone.words : [fields.word];
    say(`Forgot ${listed(names)}.${note}`, restoring(gone.shortcuts));
  }

  function showPause() {
    pause.checked = isPaused();
    byId("learning").textContent = pause.checked
      ? "Paused in every tab. Nothing that you type now is learned."
      : "Each sentence that you finish is learned, on this computer only.";
  }

  pause.addEventListener("change", () => {
    setPaused(pause.checked);
    showPause();
  });
  undo.addEventListener("click", () => {
    const calls = back;
    say("");
    inTurn(async () => {
      back = calls; // to be tried again, if one fails
      for (const [route, fields] of calls) await call(route, fields);
      say("Undone.");
    });
  });
  agree.addEventListener("click", () => {
    say("");
    inTurn(asked);
  });
  byId("add").addEventListener("submit", (event) => event.preventDefault()); // Enter only searches
  for (const route of ["add", "block"]) {
    byId(`${route}-word`).addEventListener("click", () => {
      if (find.value.trim()) change(byId("add"), route, find.value.trim());
      else find.focus();
    });
  }
  byId("add-shortcut").addEventListener("submit", (event) => {
    event.preventDefault();
    reportUnder(event.target);
    const [shortcut, word] = ["shortcut", "expansion"].map((id) => byId(id).value.trim());
    inTurn(async () => {
      const before = (await call("words")).shortcuts;
      await call("add", { word, shortcut });
      event.target.reset();
      const after = (await call("words")).shortcuts;
      const old = Object.entries(before).filter(([name, phrase]) => after[name] !== phrase);
      const isNew = Object.keys(after).length > Object.keys(before).length;
      const instead = old.length ? ` instead of “${old[0][1]}”` : "";
      say(
        `“${shortcut}” now offers “${word}”${instead}.`,
        isNew
          ? [["forget", { word: shortcut, only: "shortcut" }]]
          : restoring(Object.fromEntries(old)),
      );
    });
  });
  learner.addEventListener("learned", reloadAllTabs);
  otherTabs.addEventListener("message", reload);
  window.addEventListener("focus", reload); // a command or an editor may have changed the file
  window.addEventListener("storage", showPause);
  window.addEventListener("pageshow", showPause);

  return (personal) => {
    panel.hidden = !personal;
    showPause();
    reload();
  };
}
