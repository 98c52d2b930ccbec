// The text, with a cell for each UTF-16 unit that says where it came from.
//
// A cell is one object for life. The undo history and the sentences that wait to be learned hold
// the same objects, so no edit, undo or late reply can mistake one character for another.

export const ORIGINS = ["typed", "taken", "pasted", "paused", "restored"];

export const newCell = (origin) => ({
  origin,
  spent: false, // it is learned already, or was written for a server that does not learn
  free: false, // it cost no keystroke
  begins: false, // it began a word, whatever has been typed up against it since
});

export const isLearnable = ({ origin, spent }) => !spent && ["typed", "taken"].includes(origin);

const countFree = (cells) => cells.reduce((sum, cell) => sum + cell.free, 0);

export class Draft {
  constructor({ text = "", cells = [] } = {}) {
    Object.assign(this, { text, cells, saved: countFree(cells) });
  }

  /** Makes a change, and returns the change that undoes it. `parts` are the places that differ. */
  splice({ from, to, text, cells, parts }) {
    const old = this.slice(from, to);
    let shift = 0;
    old.parts = parts?.map((part) => {
      const start = part.from + shift;
      shift += part.text.length - (part.to - part.from);
      return { from: start, to: part.to + shift, text: this.text.slice(part.from, part.to) };
    });
    this.text = this.text.slice(0, from) + text + this.text.slice(to);
    this.cells = this.cells.slice(0, from).concat(cells, this.cells.slice(to));
    this.saved += countFree(cells) - countFree(old.cells);
    return { from, to: from + text.length, ...old };
  }

  slice(from, to) {
    return { text: this.text.slice(from, to), cells: this.cells.slice(from, to) };
  }

  lineStart(at) {
    return at && this.text.lastIndexOf("\n", at - 1) + 1;
  }
}

/** Returns a position after a change. Text inserted there goes after it, unless it `follows`. */
export function moved(at, { from, to, text, parts }, follows = false) {
  if (parts) return parts.reduceRight((place, part) => moved(place, part, follows), at);
  if (at < from || (at === from && !(follows && from === to))) return at;
  return Math.max(at, to) + text.length - (to - from);
}

/** Lists the UTF-16 position of each code point, and of the end. The server counts code points. */
export function positions(text) {
  const found = [0];
  for (const character of text) found.push(found.at(-1) + character.length);
  return found;
}
