/** `agent plugin login` and `logout`: the OAuth sign-in to a remote MCP server. */
import { AgentError } from "../../core/errors.ts";
import { nearest, quote } from "../../core/text.ts";
import { readInstalled } from "../../plugins/installed.ts";
import { expandVariables } from "../../plugins/mcp/expand.ts";
import { logIn } from "../../plugins/mcp/login.ts";
import { removeSignIn } from "../../plugins/mcp/sign-in.ts";
import type { McpServer } from "../../runtime/config/config.ts";
import type { Invocation } from "./command.ts";
import { note, print } from "./output.ts";
import { canAsk } from "./prompt.ts";

/** For each system, the command that shows an address in the user's browser. No shell reads the address. */
const BROWSER_COMMANDS: Partial<Record<typeof Deno.build.os, string[]>> = {
  windows: ["rundll32", "url.dll,FileProtocolHandler"],
  darwin: ["open"],
};

function findRemoteServer(name: string, { config, session }: Invocation): McpServer & { url: string } {
  const imported = readInstalled().flatMap((plugin) => plugin.kind === "imported" ? [plugin.server] : []);
  const servers = [...config.mcpServers, ...imported];
  const named = servers.find((server) => server.name === name);
  const server = named && expandVariables(named, session.secrets);
  if (server && server.type !== "stdio") return server;
  const [near] = nearest(name, servers.filter(({ type }) => type !== "stdio").map(({ name }) => name));
  throw new AgentError({
    goal: `find the remote server ${quote(name)}`,
    found: 'no plugin of that name has a "url"',
    hint: near ? `The nearest is ${quote(near)}.` : `Add it to the config's "mcpServers".`,
    code: "usage",
  });
}

function showInBrowser(url: URL): void {
  note("Sign in at this address:");
  print(url.href);
  if (!canAsk()) return;
  const [command, ...args] = BROWSER_COMMANDS[Deno.build.os] ?? ["xdg-open"];
  try {
    new Deno.Command(command, { args: [...args, url.href], stdin: "null", stdout: "null", stderr: "null" })
      .spawn().unref();
  } catch {
    note("No browser could be started, so open the address yourself.");
  }
}

export async function login(name: string, invocation: Invocation): Promise<void> {
  const { secrets, signal, dryRun } = invocation.session;
  const server = findRemoteServer(name, invocation);
  if (dryRun) return note(`Would sign in to ${name}.`);
  const signedIn = await logIn(server, { secrets, signal, visit: showInBrowser });
  print(signedIn ? `Signed in to ${name}.` : `${name} asks for no sign-in.`);
}

export function logout(name: string, invocation: Invocation): void {
  const { url } = findRemoteServer(name, invocation);
  if (invocation.session.dryRun) return note(`Would sign out of ${name}.`);
  print(removeSignIn(url) ? `Signed out of ${name}.` : `You were not signed in to ${name}.`);
}
