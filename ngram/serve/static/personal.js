// The panel of a personal server: the pause switch and the lists of words.

import { call, report } from "./api.js";
import { Learner } from "./learning.js";

const SHOWN = 20;
const DONE = { add: "Added", forget: "Forgot", block: "Blocked", unblock: "Unblocked" };
const byId = (id) => document.getElementById(id);

/** Follows the box from now on. Returns the function that shows the panel and starts learning. */
export function preparePersonal(box, onChange) {
  const learner = new Learner(box.value);
  const [pause, find, status] = ["pause", "find", "learning"].map(byId);
  let lists = { words: [], blocked: [] };
  let newest = 0;
  let started = false;
  let oldCaret = Infinity;

  async function load() {
    const turn = ++newest;
    const answer = await call("words");
    if (turn !== newest) return;
    lists = answer;
    draw();
  }

  function draw() {
    const wanted = find.value.trim().toLowerCase();
    const matching = (words) => words.filter((word) => word.toLowerCase().includes(wanted));
    const [words, blocked] = [lists.words, lists.blocked].map(matching);
    fill(byId("words"), words.slice(0, SHOWN), ["Forget", "Block"]);
    fill(byId("blocked"), blocked.slice(0, SHOWN), ["Unblock"]);
    byId("blocked-title").hidden = !blocked.length;
    const hidden = Math.max(0, words.length - SHOWN) + Math.max(0, blocked.length - SHOWN);
    const none = wanted ? "No learned word matches." : "No words yet.";
    byId("more").textContent = hidden
      ? `${hidden.toLocaleString()} more: type above to find one.`
      : words.length ? "" : none;
  }

  function fill(list, words, verbs) {
    const buttons = () => [...list.querySelectorAll("button")];
    const focused = buttons().indexOf(document.activeElement);
    // Rows that stay are kept, so that a click under way still lands.
    const old = new Map([...list.children].map((item) => [item.firstChild.textContent, item]));
    list.replaceChildren(...words.map((word) => old.get(word) ?? row(word, verbs)));
    if (focused >= 0) (buttons()[focused] ?? byId("personal-title")).focus();
  }

  function row(word, verbs) {
    const item = document.createElement("li");
    item.appendChild(document.createElement("bdi")).textContent = word;
    for (const verb of verbs) {
      const button = item.appendChild(document.createElement("button"));
      button.textContent = verb;
      button.setAttribute("aria-label", `${verb} ${word}`);
      button.addEventListener("click", () => change(verb.toLowerCase(), word));
    }
    return item;
  }

  async function change(route, word) {
    try {
      await call(route, { word });
      status.textContent = `${DONE[route]} “${word}”.`;
      onChange();
      await load();
    } catch (error) {
      report(error);
    }
  }

  async function learn(leaving) {
    try {
      if (started && (await learner.learn(leaving))) await load();
    } catch (error) {
      report(error);
    }
  }

  function followSwitch() {
    learner.pause(pause.checked);
    status.textContent = pause.checked
      ? "Paused. Nothing that you type now is learned."
      : "Each sentence that you finish is learned, and stays on this computer.";
  }

  box.addEventListener("beforeinput", (event) => {
    oldCaret = event.inputType.startsWith("insert") ? box.selectionStart : Infinity;
  });
  box.addEventListener("input", (event) => {
    learner.edited(box.value, oldCaret, box.selectionEnd, event.inputType);
    oldCaret = Infinity;
    if (!event.isComposing) learn(false);
  });
  box.addEventListener("compositionend", () => learn(false));
  box.addEventListener("blur", () => learn(true));
  pause.addEventListener("change", () => {
    followSwitch();
    sessionStorage.paused = pause.checked; // a reload must not end a pause
  });
  find.addEventListener("input", draw);
  byId("add").addEventListener("submit", (event) => {
    event.preventDefault();
    if (find.value.trim()) change("add", find.value.trim());
  });

  return () => {
    if (started) return;
    started = true;
    pause.checked = sessionStorage.paused === "true";
    followSwitch();
    byId("personal").hidden = false;
    load().catch(report);
  };
}
