// Calls to the server.

export const NO_ANSWER = "The server does not answer. Your text is still here.";

/** The secret in the page's address. Only a personal server has one. */
export const token = new URLSearchParams(location.search).get("token");

/** GET the route, or POST the fields to it. Throws an Error that is fit to show. */
export async function call(route, fields, { keepalive = false, patience = 15_000 } = {}) {
  const request = {
    method: fields ? "POST" : "GET",
    headers: {
      "Content-Type": "application/json",
      ...(token && { Authorization: `token ${token}` }),
    },
    body: fields && JSON.stringify(fields),
    keepalive,
    signal: AbortSignal.timeout(patience),
  };
  let response, answer;
  try {
    response = await fetch(route, request);
    answer = await response.json();
  } catch {
    throw new Error(NO_ANSWER);
  }
  if (response.ok) return answer;
  throw Object.assign(new Error(`The server refused: ${answer.error}.`), { refused: true });
}
