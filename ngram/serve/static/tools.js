// Undo, redo and copy as buttons, and the count of keystrokes saved.

import { byId } from "./elements.js";

const COPIED_MS = 2000;

export function offerTools(editor, learner, press) {
  const { box, draft, history } = editor;
  let copiedTimer;

  function draw() {
    // Not `disabled`: a tap on such a button would take the focus from the box.
    for (const way of ["undo", "redo"])
      byId(way).setAttribute("aria-disabled", !history[way].length);
    const { saved, text } = draft;
    byId("saved").textContent = saved;
    byId("share").textContent = saved ? `(${Math.round((100 * saved) / text.length)}%)` : "";
  }

  async function copy() {
    learner.finish();
    let done = true;
    try {
      await navigator.clipboard.writeText(draft.text);
    } catch {
      // Over plain HTTP, browsers offer the clipboard API only on localhost.
      const { selection } = editor;
      box.select();
      done = document.execCommand("copy");
      if (done) editor.select(selection);
    }
    byId("copied").textContent = done ? "Copied." : "Not copied. The text is selected for you.";
    clearTimeout(copiedTimer);
    copiedTimer = setTimeout(() => (byId("copied").textContent = ""), COPIED_MS);
  }

  for (const way of ["undo", "redo"]) {
    byId(way).addEventListener("click", () => press(() => editor.travel(way)));
  }
  byId("copy").addEventListener("click", () => press(() => void (draft.text && copy())));
  editor.on("settled", draw);
  draw();
}
