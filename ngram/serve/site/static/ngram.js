// Predicts, completes and checks text in a web worker. docs/site.md describes this module.

/**
 * Loads the model of this script's folder, and resolves to an object that answers with promises.
 *
 * With `personal`, it learns, and keeps what it learns in this browser. `onProgress` gets the share
 * of the download that is done, from 0 to 1. Starting takes a few seconds more.
 */
export async function open({ personal = false, onProgress = () => {} } = {}) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  const waiting = []; // the worker answers in order
  let ended;

  function end(error) {
    ended ??= error;
    worker.terminate();
    for (const { reject } of waiting.splice(0)) reject(ended);
  }

  async function ask(route, fields = {}) {
    if (ended) throw ended;
    worker.postMessage([String(route), JSON.stringify(fields)]);
    const reply = await new Promise((resolve, reject) => waiting.push({ resolve, reject }));
    const answer = JSON.parse(reply);
    if (answer.error) throw new Error(answer.error);
    return answer;
  }

  worker.onmessage = ({ data }) =>
    typeof data === "number" ? onProgress(data) : waiting.shift()?.resolve(data);
  worker.onerror = ({ message }) => end(new Error(message || "its scripts cannot be fetched"));
  await ask("open", { personal }).catch((error) => {
    end(error);
    throw error;
  });

  const method = (route, pick) => async (text, options) =>
    pick(await ask(route, { ...options, text }));
  const words = ({ suggestions }) => suggestions.map(({ word }) => word);
  return {
    predict: method("predict", words),
    complete: method("complete", words),
    edits: method("edits", ({ edits }) => edits),
    emoji: method("emoji", ({ emoji }) => emoji),
    check: method("check", ({ findings }) => findings),
    correct: method("correct", ({ text }) => text),
    learn: method("learn", ({ learned }) => learned),
    ask,
    close: () => end(new Error("the model is closed")),
  };
}
