// Runs the Python package in Pyodide. A request is a route with JSON, and its answer is JSON.

import { download } from "./download.js";
import { Memory } from "./memory.js";
import createPyodideModule from "./pyodide.asm.js";
import { loadPyodide } from "./pyodide.js";

const FOLDER = new URL(".", import.meta.url).href;

let session;
let memory;
let turn = Promise.resolve();

async function startPython(parts, lock) {
  if (!WebAssembly.validate(parts.python)) throw new Error("this browser is too old to run it");
  // Pyodide fetches these two files. From here on, nothing in this worker reaches the network.
  const files = { "pyodide.asm.wasm": parts.python, "python_stdlib.zip": parts.stdlib };
  self.fetch = async (address) => {
    const body = files[String(address).slice(FOLDER.length)];
    if (!body) throw new Error(`${address} is no part of this site`);
    return new Response(body, { headers: { "Content-Type": "application/wasm" } });
  };
  const options = { indexURL: FOLDER, lockFileContents: lock, createPyodideModule };
  const python = await loadPyodide(options);
  const extractDir = python.runPython("import site; site.getsitepackages()[0]");
  python.unpackArchive(parts.packages, "zip", { extractDir });
  python.runPython(`import os; os.environ["XDG_DATA_HOME"] = "${extractDir}/share"`);
  return python;
}

async function open({ personal }) {
  const { manifest, parts } = await download(FOLDER, (share) => postMessage(share));
  const python = await startPython(parts, manifest.lock);
  const { models } = manifest.session;
  for (const name of models) python.FS.writeFile(name, parts[name], { canOwn: true });
  const settings = JSON.stringify(manifest.session);
  const { Session } = python.pyimport("ngram.serve.site.session");
  // Each look-up of a Python attribute makes a proxy, which no key should pay for.
  const { answer, changes, open_personal, save_personal } = Session(settings);
  session = { answer, changes: changes.toJs(), open: open_personal, save: save_personal };
  for (const name of models) python.FS.unlink(name);
  for (const name in parts) delete parts[name];
  if (personal) memory = await Memory.open(FOLDER, session, python.FS);
  return "{}";
}

function respond(route, body) {
  if (!session) return open(JSON.parse(body));
  return (memory ?? session).answer(route, body);
}

self.onmessage = ({ data }) => {
  turn = turn
    .then(() => respond(...data))
    .catch((error) => {
      console.error(error);
      // A Python error's message is a whole traceback, which ends with the cause.
      const reason = String(error?.message ?? error).trim().split("\n").at(-1);
      return JSON.stringify({ error: reason || "it failed" });
    })
    .then((reply) => postMessage(reply));
};
