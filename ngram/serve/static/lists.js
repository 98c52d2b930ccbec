// The lists in the personal panel: words, shortcuts and blocked words.

import { button, byId, element } from "./elements.js";

const SHOWN = 20;
const alone = (word) => [word];

/**
 * Returns a function that draws an answer of /words.
 *
 * A row's button calls `change` with the row, a route, the word, and "word" or "shortcut".
 */
export function prepareLists(change) {
  let lists = { words: [], own: [], blocked: [], shortcuts: {} };
  let isPressed = false;
  let newShortcut; // the one just saved, which is listed first whatever the search box holds
  const isNew = ([name]) => name.toLowerCase() === newShortcut?.toLowerCase();

  function draw() {
    if (isPressed) return; // a row must not move between the press and the release of its button
    const wanted = byId("find").value.trim().toLowerCase();
    const matches = (text) => text.toLowerCase().includes(wanted);
    const words = [...new Set([...lists.own, ...lists.words])].filter(matches);
    const blocked = lists.blocked.filter(matches);
    const shortcuts = Object.entries(lists.shortcuts)
      .filter((sides) => isNew(sides) || sides.some(matches))
      .sort((one, other) => isNew(other) - isNew(one));
    fill("words", words.map(alone), ["Forget", "Block"]);
    fill("shortcuts", shortcuts, ["Forget"]);
    fill("blocked", blocked.map(alone), ["Unblock"]);
    byId("blocked-title").hidden = !blocked.length;
    const beyond = [words, blocked, shortcuts].map((list) => Math.max(0, list.length - SHOWN));
    const hidden = beyond.reduce((sum, count) => sum + count);
    const none = wanted ? "No learned word matches. You can add it, or block it." : "No words yet.";
    byId("more").textContent = hidden
      ? `${hidden.toLocaleString()} more: type above to find one.`
      : words.length
        ? ""
        : none;
  }

  function fill(id, entries, verbs) {
    const list = byId(id);
    const old = new Map([...list.children].map((item) => [item.dataset.entry, item]));
    const focused = list.contains(document.activeElement) && document.activeElement;
    const rows = entries.slice(0, SHOWN).map((each) => old.get(each.join(" ")) ?? row(each, verbs));
    list.replaceChildren(...rows);
    if (focused) (focused.isConnected ? focused : byId("outcome")).focus({ preventScroll: true });
  }

  function row(entry, verbs) {
    const [word, phrase] = entry;
    const item = element("li", element("bdi", word));
    item.dataset.entry = entry.join(" ");
    if (phrase) item.append(element("bdi", phrase));
    const kind = phrase ? "shortcut" : "word";
    for (const verb of verbs) {
      const action = () => change(item, verb.toLowerCase(), word, kind);
      item.append(button(verb, `${verb} ${word}`, action));
    }
    return item;
  }

  byId("find").addEventListener("input", () => {
    newShortcut = undefined;
    draw();
  });
  byId("add-shortcut").addEventListener("submit", () => {
    newShortcut = byId("shortcut").value.trim();
  });
  byId("personal").addEventListener("pointerdown", (event) => {
    isPressed = Boolean(event.target.closest("button"));
  });
  for (const type of ["pointerup", "pointercancel", "contextmenu"]) {
    window.addEventListener(type, () => {
      if (isPressed) setTimeout(draw); // after the click
      isPressed = false;
    });
  }

  return (answer) => {
    lists = answer;
    draw();
  };
}
