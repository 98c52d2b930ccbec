// Undo and redo. The browser's undo would lose each character's origin, and a phone has no undo key.

const STEPS = 1000;

export class History {
  undo = [];
  redo = [];
  #run = null; // the kind and end of the last change, while another may join its step

  /**
   * Records a change, which `back` undoes. `run` is its kind: insert, delete or compose.
   * Neighbouring changes of one kind are undone together, a word at a time.
   */
  record(change, back, selection, run) {
    const { kind, at } = this.#run ?? {};
    const touches = change.from <= at && at <= change.to;
    if (!(run && run === kind && touches)) {
      this.undo.push({ changes: [], selection });
      if (this.undo.length > STEPS) this.undo.shift();
    }
    this.undo.at(-1).changes.push(back);
    this.redo = [];
    const endsWord = run === "insert" && /\s$/.test(change.text);
    this.#run = endsWord ? null : { kind: run, at: back.to };
  }

  endStep() {
    this.#run = null;
  }

  /** Goes one step in a `direction`, undo or redo. Returns the selection to restore. */
  travel(direction, selection, splice) {
    const step = this[direction].pop();
    if (!step) return selection;
    const changes = step.changes.reverse().map(splice);
    this[direction === "undo" ? "redo" : "undo"].push({ changes, selection });
    this.endStep();
    return step.selection;
  }
}
