/** `agent serve`: runs the MCP server, on stdio or HTTP. */
import { resolve } from "node:path";
import { AgentError } from "../../core/errors.ts";
import { clientConfig } from "../mcp/client-config.ts";
import { parseProfile } from "../mcp/profile.ts";
import { parsePort } from "./arguments.ts";
import type { Invocation } from "./command.ts";
import { note, print } from "./output.ts";

const MIN_TOKEN_LENGTH = 16;

/**
 * Returns the command line for an MCP host's config, without `--print-config`. Paths are made absolute,
 * because the host starts the server in a folder of its own.
 */
function argsForHost(words: string[], cwd: string): string[] {
  return words.map((word, index) => {
    if (words[index - 1] === "--config") return resolve(cwd, word);
    const [, flag, paths] = /^(--(?:config|(?:allow|deny)-(?:read|write))=)(.+)$/s.exec(word) ?? [];
    return flag ? flag + paths.replace(/(?:[^,]|,,)+/g, (path) => resolve(cwd, path)) : word;
  }).filter((word) => !word.startsWith("--print-config"));
}

/**
 * For a server that was started without the desktop's variables: finds the desktop and sets those missing.
 */
async function useRunningDesktop(): Promise<void> {
  const { findDesktop } = await import("../../ffi/linux/find-desktop.ts");
  const desktopEnv = findDesktop();
  if (!desktopEnv) {
    return note(
      `No single desktop was found. To work programs, add DISPLAY, XAUTHORITY and DBUS_SESSION_BUS_ADDRESS to this server's "env", or pass --virtual.`,
    );
  }
  for (const [name, value] of Object.entries(desktopEnv)) if (!Deno.env.get(name)) Deno.env.set(name, value);
}

export default async function serve({ flags, session, options }: Invocation): Promise<void> {
  const { http, host = "127.0.0.1", port: portText = "8000", "print-config": printFor } = flags;
  const port = parsePort(portText);
  if (!http && (flags.port ?? flags.host) !== undefined) {
    throw new AgentError({ goal: "use --port or --host on stdio", found: "add --http", code: "usage" });
  }
  const profile = parseProfile(flags.profile);
  if (printFor !== undefined) {
    const server = http
      ? { url: `http://${host}:${port}/mcp` }
      : { args: [...argsForHost(Deno.args, session.cwd), ...profile ? [] : ["--profile=model"]] };
    const { text, remark } = clientConfig(printFor === true ? "claude" : printFor, server);
    if (remark) note(remark);
    return print(text);
  }
  if (Deno.build.os === "linux" && !options.virtual) {
    const hasDisplay = Deno.env.get("DISPLAY") || Deno.env.get("WAYLAND_DISPLAY");
    if (!hasDisplay) await useRunningDesktop();
  }
  const { McpService } = await import("../mcp/server.ts");
  // Nobody sees a virtual desktop.
  const service = new McpService(session, {
    profile,
    askOnDesktop: options.virtual ? undefined : session.askOnDesktop,
  });
  if (!http) return await (await import("../mcp/stdio.ts")).serveStdio(service);

  const userToken = Deno.env.get("AGENT_TOKEN");
  if (userToken !== undefined && userToken.length < MIN_TOKEN_LENGTH) {
    throw new AgentError({
      goal: "use AGENT_TOKEN",
      found: `it is shorter than ${MIN_TOKEN_LENGTH} characters`,
      hint: "Unset it to get a random one.",
      code: "usage",
    });
  }
  const token = userToken ?? crypto.getRandomValues(new Uint8Array(24)).toHex();
  // Neither a script nor a program that the script starts may learn the token.
  Deno.env.delete("AGENT_TOKEN");
  const { serveHttp } = await import("../mcp/http.ts");
  await serveHttp(service, {
    host,
    port,
    token,
    onListen: (url) => note(`Serving MCP at ${url}${userToken ? "" : `\nToken: ${token}`}`),
  });
}
