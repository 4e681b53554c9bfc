import { resolve } from "node:path";
import { AgentError } from "../../core/errors.ts";
import { clientConfig } from "../mcp/client-config.ts";
import { portOf } from "./arguments.ts";
import type { Invocation } from "./command.ts";
import { note, printJson } from "./output.ts";

const MIN_TOKEN_LENGTH = 16;

/** The words typed, for a host that starts us from a folder of its own. */
function portable(words: string[], cwd: string): string[] {
  return words.map((word, index) => {
    if (words[index - 1] === "--config") return resolve(cwd, word);
    const [, flag, paths] = /^(--(?:config|(?:allow|deny)-(?:read|write))=)(.+)$/s.exec(word) ?? [];
    return flag ? flag + paths.replace(/(?:[^,]|,,)+/g, (path) => resolve(cwd, path)) : word;
  }).filter((word) => !word.startsWith("--print-config"));
}

async function adoptDesktop(): Promise<void> {
  const found = (await import("../../ffi/linux/find-desktop.ts")).findDesktop();
  if (!found) {
    return note(
      `No single desktop was found. To work programs, add DISPLAY, XAUTHORITY and DBUS_SESSION_BUS_ADDRESS to this server's "env", or pass --virtual.`,
    );
  }
  for (const [name, value] of Object.entries(found)) if (!Deno.env.get(name)) Deno.env.set(name, value);
}

export default async function serve({ flags, session, options }: Invocation): Promise<void> {
  const { http, host = "127.0.0.1", port: portText = "8000", "print-config": printFor } = flags;
  const port = portOf(portText);
  if (!http && (flags.port ?? flags.host) !== undefined) {
    throw new AgentError({ goal: "use --port or --host on stdio", found: "add --http", code: "usage" });
  }
  if (printFor !== undefined) {
    const server = http ? { url: `http://${host}:${port}/mcp` } : { args: portable(Deno.args, session.cwd) };
    return printJson(clientConfig(printFor === true ? "claude" : printFor, server));
  }
  if (
    Deno.build.os === "linux" && !options.virtual && !Deno.env.get("DISPLAY") &&
    !Deno.env.get("WAYLAND_DISPLAY")
  ) await adoptDesktop();
  if (!http) return await (await import("../mcp/server.ts")).serveStdio(session);

  const chosen = Deno.env.get("AGENT_TOKEN");
  if (chosen !== undefined && chosen.length < MIN_TOKEN_LENGTH) {
    throw new AgentError({
      goal: "use AGENT_TOKEN",
      found: `it is shorter than ${MIN_TOKEN_LENGTH} characters`,
      hint: "Unset it to get a random one.",
      code: "usage",
    });
  }
  const token = chosen ?? crypto.getRandomValues(new Uint8Array(24)).toHex();
  // Neither a script nor a program that it starts may learn it.
  Deno.env.delete("AGENT_TOKEN");
  const { serveHttp } = await import("../mcp/http.ts");
  await serveHttp(session, {
    host,
    port,
    token,
    onListen: (url) => note(`Serving MCP at ${url}${chosen ? "" : `\nToken: ${token}`}`),
  });
}
