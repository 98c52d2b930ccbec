// Calls to the server. No other module knows how it is reached.

export const NO_ANSWER = "The server does not answer. Your text is still here.";
const REPLACED =
  "Another server now has this address, so your text is not sent to it. " +
  "If you started that server, open the address that it printed.";
const TRUST_MS = 2000; // a server that is stopping keeps its port this long after its last proof

export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

const token = new URLSearchParams(location.search).get("token");
const challenge = randomId();
let firstProof; // null if the server gives none
let trustedUntil = 0;

/** Whether the server may be a personal one. This is known before any answer has come. */
export const mayLearn = Boolean(token);

/** GET the route, or POST the fields to it. Throws an Error that is fit to show. */
export async function call(route, fields, { keepalive = false, patience = 15_000 } = {}) {
  const signal = AbortSignal.timeout(patience);
  while (performance.now() >= trustedUntil) await checkProof(signal);
  const { ok, answer } = await request(route, {
    method: fields ? "POST" : "GET",
    headers: {
      "Content-Type": "application/json",
      ...(token && { Authorization: `token ${token}` }),
    },
    body: fields && JSON.stringify(fields),
    keepalive,
    signal,
  });
  if (ok) return answer;
  throw Object.assign(new Error(`The server refused: ${answer.error}.`), { refused: true });
}

/** Makes sure that the port still belongs to the server of this page, as proof.py explains. */
async function checkProof(signal) {
  const asked = performance.now();
  const { ok, answer } = await request(`proof?${challenge}`, { signal, cache: "no-store" });
  if (!ok || answer?.proof === undefined) throw new Error(NO_ANSWER);
  if (firstProof === undefined) firstProof = answer.proof;
  if (answer.proof !== firstProof) throw new Error(REPLACED);
  trustedUntil = Math.max(trustedUntil, firstProof === null ? Infinity : asked + TRUST_MS);
}

async function request(route, options) {
  try {
    const response = await fetch(route, options);
    return { ok: response.ok, answer: await response.json() };
  } catch {
    throw new Error(NO_ANSWER);
  }
}

// Trust is renewed early, so that no key waits for it, and a closing page can send its last line.
setInterval(() => {
  if (firstProof) checkProof(AbortSignal.timeout(TRUST_MS)).catch(() => {});
}, TRUST_MS / 2);
