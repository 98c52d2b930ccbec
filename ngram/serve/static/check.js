// The check of the whole text, and its panel of findings.

import { call } from "./api.js";
import { button, byId, element } from "./elements.js";
import { Findings, isAboutWord } from "./findings.js";
import { isPaused } from "./pause.js";

const SHOWN = 50;
const CONTEXT = 24; // units on each side of a finding
const KINDS = {
  misspelling: "Misspelling",
  confusion: "Wrong word",
  unknown: "Unknown word",
  repeat: "Repeated word",
};
const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** Sets up the check. `act` gives the box the focus, and then runs a step in its turn. */
export function offerCheck(editor, queue, source, act) {
  const { box, draft } = editor;
  const [panel, list, status] = ["checked", "findings", "verdict"].map(byId);
  const findings = new Findings(draft);
  let shown = [];
  let question = null; // the text whose answer is awaited
  let drawnText = draft.text;

  /** After a click, typing goes on in the box. Someone who came by keyboard stays in the panel. */
  const step = (action) => (event) => (event.detail ? act(action) : queue.push(action));

  async function check() {
    const asked = (question = draft.slice(0));
    findings.clear();
    draw("Checking…");
    const fields = { text: asked.text, ignore: findings.ignored, source: source.value || null };
    const answer = await call("check", fields, { patience: 300_000 }).catch((error) => ({ error }));
    if (asked !== question) return;
    question = null;
    findings.set(answer.findings ?? [], asked);
    draw(answer.error?.message ?? (answer.findings.length ? null : "Nothing was found."));
    panel.scrollIntoView({ block: "nearest" });
  }

  /** Applies fixes and counts them. `wordFor` gives a finding's new text, or nothing to leave it. */
  function fix(wordFor) {
    const changes = findings
      .current()
      .map((each) => ({ from: each.from, to: each.to, text: wordFor(each) }))
      .filter(({ text }) => text);
    editor.rewrite(changes, isPaused() ? "paused" : "taken");
    return changes.length;
  }

  function fixAll() {
    const made = fix(({ sure, words }) => sure && words[0]);
    draw(`Made ${counted(made, "sure change")}. ${summary(findings.current(), " left")}`);
  }

  function select(finding) {
    if (findings.current().includes(finding)) editor.select([finding.from, finding.to]);
    box.scrollIntoView({ block: "nearest" });
  }

  function keep(finding) {
    findings.keep(finding);
    draw();
  }

  function ignore({ typed }) {
    findings.setIgnored([...findings.ignored, typed]);
    draw();
  }

  function row(finding) {
    const { typed, words, kind, sure } = finding;
    const change = (word) => step(() => fix((each) => each === finding && word));
    const fixes = words.map((word) => button(word, `Change ${typed} to ${word}`, change(word)));
    const others = [
      button("Edit", `Edit ${typed}`, () => act(() => select(finding))),
      button("Keep", `Keep ${typed} here`, step(keep.bind(null, finding))),
    ];
    if (isAboutWord(finding)) {
      others.push(button("Ignore", `Ignore ${typed} everywhere`, step(ignore.bind(null, finding))));
    }
    const certainty = sure ? "sure" : words.length ? "not sure" : "no fix";
    const parts = {
      quote: quote(draft, finding),
      reason: element("span", `${KINDS[kind]}, ${certainty}`),
      fixes: element("span", ...fixes),
      others: element("span", ...others),
    };
    for (const [name, part] of Object.entries(parts)) part.className = name;
    const item = element("li", ...Object.values(parts));
    item.classList.toggle("sure", sure);
    return item;
  }

  function draw(verdict) {
    const focused = panel.contains(document.activeElement) && document.activeElement;
    const place = [...list.children].findIndex((item) => focused && item.contains(focused));
    shown = findings.current();
    drawnText = draft.text;
    panel.hidden = false;
    list.replaceChildren(...shown.slice(0, SHOWN).map(row));
    byId("fix-all").hidden = !shown.some((each) => each.sure);
    byId("ignored").hidden = !findings.ignored.length;
    byId("ignored-words").textContent = findings.ignored.join(", ");
    verdict ??= summary(shown);
    if (status.textContent !== verdict) status.textContent = verdict; // or it is read out again
    if (focused && !focused.offsetParent) {
      const next = list.children[Math.max(0, place)] ?? list.lastChild;
      (next?.querySelector("button") ?? box).focus();
    }
  }

  editor.on("settled", () => {
    if (question || draft.text === drawnText) return;
    if (shown.length || findings.current().length) draw();
    else [panel.hidden, drawnText] = [true, draft.text]; // its verdict was on another text
  });
  const onClick = (id, action) => byId(id).addEventListener("click", step(action));
  onClick("check", check);
  onClick("fix-all", fixAll);
  onClick("stop-ignoring", () => {
    findings.setIgnored([]);
    check();
  });
  byId("close-check").addEventListener("click", () => {
    findings.clear();
    [shown, question, panel.hidden] = [[], null, true];
    box.focus();
  });
  panel.addEventListener("mousedown", (event) => {
    if (event.target.closest("button")) event.preventDefault(); // leaving the box ends a sentence
  });
  panel.addEventListener("keydown", (event) => {
    if (/^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey) box.focus();
  });
}

function summary(found, left = "") {
  if (!found.length) return "Nothing is left to look at.";
  const sure = found.filter((each) => each.sure).length;
  return [
    `${counted(found.length, "place")}${left} to look at.`,
    sure ? ` Fix all makes ${counted(sure, "sure change")}.` : "",
    found.length > SHOWN ? ` The first ${SHOWN} are shown.` : "",
  ].join("");
}

/** Builds an element that shows the finding among its neighbours on the line. */
function quote({ text }, { from, to, typed }) {
  const before = text.slice(Math.max(0, from - CONTEXT), from).split("\n").at(-1);
  const after = text.slice(to, to + CONTEXT).split("\n")[0];
  return element(
    "bdi",
    before.length < CONTEXT ? before : before.replace(/^\S*\s/, "…"),
    element("mark", typed),
    after.length < CONTEXT ? after : after.replace(/\s\S*$/, "…"),
  );
}
