/**
 * Calls the server with the token. Each tab keeps the token for itself, and a new tab asks the open ones for it.
 * A cookie would also be sent to every other server on this machine, and `localStorage` would outlast the tabs.
 */

/** How long a request waits for another tab to hand over the token. */
const HANDOVER_MS = 1000;

/** Only pages of this very origin, which includes the port, can use the channel. */
const otherTabs = new BroadcastChannel("token");
/** Fires "token" when another tab has handed over a token that the server accepts. */
export const handovers = new EventTarget();

const ownToken = () => sessionStorage.getItem("token");

export function keepToken(token) {
  sessionStorage.setItem("token", token);
}

function post(action, { body = {}, token = ownToken(), signal }) {
  const headers = { authorization: `Bearer ${token}` };
  return fetch(action, { method: "POST", headers, body: JSON.stringify(body), signal });
}

otherTabs.addEventListener("message", async ({ data: { isQuestion, token } }) => {
  if (isQuestion) {
    if (ownToken()) otherTabs.postMessage({ token: ownToken() });
    return;
  }
  if (token === ownToken()) return;
  // The other tab may be left over from an earlier server on the same port.
  const response = await post("sign-in", { token }).catch(() => undefined);
  if (!response?.ok || token === ownToken()) return;
  keepToken(token);
  handovers.dispatchEvent(new Event("token"));
});

function askOtherTabs() {
  otherTabs.postMessage({ isQuestion: true });
  return new Promise((resolve) => {
    handovers.addEventListener("token", resolve, { once: true });
    setTimeout(resolve, HANDOVER_MS);
  });
}

/**
 * Calls an action of the server, and returns its result. If the server refuses what was typed, the error's `fields`
 * has a sentence for each field that is wrong.
 */
export async function callServer(action, body, signal) {
  const send = () =>
    post(action, { body, signal }).catch(() => {
      signal?.throwIfAborted();
      throw new Error(`Cannot reach Deskhand: it has ended. Run "agent ui" again.`);
    });
  let response = await send();
  if (response.status === 401) {
    await askOtherTabs();
    response = await send();
  }
  if (response.status === 401) {
    throw new Error(`Cannot sign in: open the whole address that "agent ui" printed.`);
  }
  const result = await response.json();
  if (!response.ok) throw Object.assign(new Error(result.error), { fields: result.fields });
  return result;
}
