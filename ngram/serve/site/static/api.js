// Takes the place of the server's api.js, and has the same exports. The model runs in a worker.

import { open } from "./ngram.js";

export const NO_ANSWER = "The model is busy. Your text is still here.";
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
export const mayLearn = true;

const LONG_CHECK_MS = 300;

const line = Object.assign(document.createElement("label"), { id: "loading", className: "note" });
const bar = document.createElement("progress");
line.append("Loading the model. You can type already. ", bar);
document.getElementById("suggestions").after(line);

let unable = 1; // counts what keeps the worker from suggesting: its start, and long checks

const opening = open({
  personal: true,
  onProgress: (share) => (share < 1 ? (bar.value = share) : bar.removeAttribute("value")),
})
  .catch((error) => {
    throw new Error(`The model could not be loaded: ${error.message}. Reload to try again.`);
  })
  .finally(() => {
    unable--;
    line.remove();
  });

// Browsers have service workers only for HTTPS and localhost. The page works online without one.
opening.then(() => navigator.serviceWorker?.register("offline.js")).catch(() => {});

/** Asks the model. Throws an Error that is fit to show. */
export async function call(route, fields) {
  // Keys wait for suggestions, so those fail at once and without a notice. The page asks again.
  if (route === "edits" && unable) throw new Error("");
  const model = await opening;
  let isLong = false;
  const noteLong = () => {
    isLong = true;
    unable++;
  };
  const timer = route === "check" && setTimeout(noteLong, LONG_CHECK_MS);
  try {
    return await model.ask(route, fields);
  } catch (error) {
    throw Object.assign(new Error(`The model refused: ${error.message}.`), { refused: true });
  } finally {
    clearTimeout(timer);
    if (isLong) unable--;
  }
}
