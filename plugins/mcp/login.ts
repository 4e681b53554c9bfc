/** Signs the user in to a remote server by OAuth, with a browser and a redirect to a port on this machine. */
import { UnauthorizedError } from "@modelcontextprotocol/client";
import { Deadline } from "../../core/deadline.ts";
import { AgentError, messageOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { McpServer } from "../../runtime/config/config.ts";
import type { Secrets } from "../../runtime/secrets.ts";
import { Link } from "./link.ts";
import { providerOver, saveSignIn, type SignIn } from "./sign-in.ts";

interface LoginOptions {
  secrets: Secrets;
  signal: AbortSignal;
  /** Sends the user to the address at which they sign in. */
  visit(url: URL): void;
}

const REQUEST_TIMEOUT_MS = 30_000;
const PERSON_TIMEOUT_MS = 10 * 60_000;

/** Listens for the browser's return. A request without our `state` comes from another page, and is ignored. */
function listenForRedirect(
  state: string,
): { url: string; query: Promise<URLSearchParams> } & AsyncDisposable {
  const { promise, resolve } = Promise.withResolvers<URLSearchParams>();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const { searchParams } = new URL(request.url);
    if (searchParams.get("state") !== state) return new Response("No such sign-in.", { status: 400 });
    resolve(searchParams);
    return new Response("You can close this page. The terminal says whether the sign-in worked.");
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}/callback`,
    query: promise,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

/**
 * Returns false if the server asks for no sign-in. An earlier sign-in is replaced only when the server has
 * accepted the new one. The server's variables must be filled in.
 */
export async function logIn(
  server: McpServer & { url: string },
  { secrets, signal, visit }: LoginOptions,
): Promise<boolean> {
  const goal = `sign in to the plugin ${quote(server.name)}`;
  const state = crypto.randomUUID();
  await using redirect = listenForRedirect(state);
  const signIn: SignIn = { version: 1, redirectUrl: redirect.url };
  let address: URL | undefined;
  const authProvider = providerOver(
    { read: () => signIn, change: (changes) => Object.assign(signIn, changes) },
    secrets,
    { state, onRedirect: (url) => address = url },
  );
  async function connect(link: Link): Promise<void> {
    try {
      await new Deadline(Infinity, signal).race(link.open());
    } finally {
      await link.close();
    }
  }
  const newLink = (): Link => new Link(server, { timeout: REQUEST_TIMEOUT_MS, env: {}, authProvider });
  try {
    const first = newLink();
    try {
      await connect(first);
    } catch (error) {
      if (!(error instanceof UnauthorizedError) || !address) throw error;
    }
    if (!address) return false;
    if (!/^https?:$/.test(address.protocol)) throw new Error("its sign-in page has no web address");
    visit(address);
    const query = await new Deadline(PERSON_TIMEOUT_MS, signal).race(redirect.query);
    if (!query) throw new Error(`nobody signed in within ${PERSON_TIMEOUT_MS / 60_000} minutes`);
    await first.finishSignIn(query);
    await connect(newLink());
  } catch (error) {
    signal.throwIfAborted();
    throw new AgentError({
      goal,
      found: `it failed with ${quote(messageOf(error), 500)}`,
      hint: 'Try again, or give the server a token in its "headers".',
    });
  }
  saveSignIn(server.url, signIn);
  return true;
}
