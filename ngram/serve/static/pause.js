// Whether learning is paused. All of a browser's tabs share it, and a reload does not end it.

import { mayLearn } from "./api.js";
import { stored } from "./storage.js";

const KEY = "ngram.paused";
let unstored = false; // holds the pause if the browser refuses to store it

/** Reads the store each time, so that a pause in another tab takes effect at once. */
export const isPaused = () => mayLearn && (unstored || stored.local.get(KEY) === true);

export function setPaused(paused) {
  unstored = !stored.local.set(KEY, paused || null) && paused;
}
