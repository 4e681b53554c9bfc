/** Serves the page on loopback. Its files hold nothing of the user's; all else needs the token. */
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { extname } from "node:path";
import { AgentError, messageOf } from "../../core/errors.ts";
import { asStranger, listen, readJson, type Refusal, withoutToken } from "../mcp/listener.ts";
import { REPORT_POLICY } from "../report/page.ts";
import type { Setting } from "./action.ts";
import { pageFiles } from "./files.ts";
import { Inspector } from "./inspector.ts";
import { modelActions } from "./model.ts";
import { permissionActions } from "./permissions.ts";
import { pluginActions } from "./plugins.ts";
import { runActions } from "./runs.ts";

const HOST = "127.0.0.1";
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".json": "application/json",
};
const PAGE_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; " +
  "frame-ancestors 'none'; require-trusted-types-for 'script'";

interface Reply {
  text: string;
  type: string;
  status?: number;
  policy?: string;
}

function failure([status, error]: Refusal): Reply {
  return { status, type: ".json", text: JSON.stringify({ error }) };
}

/** Serves until `setting.signal` aborts. The token is in the address's fragment, which a browser never sends. */
export async function servePage(
  setting: Setting,
  port: number,
  onListen: (url: string) => void,
): Promise<void> {
  const token = crypto.getRandomValues(new Uint8Array(24)).toHex();
  const files = new Map(Object.entries(pageFiles()));
  const reports = new Map<string, string>();
  await using inspector = new Inspector(setting);
  const actions = new Map(Object.entries({
    ...modelActions(setting),
    ...permissionActions(setting),
    ...pluginActions(setting),
    ...inspector.actions,
    ...runActions(reports),
  }));

  function file(name: string): Reply {
    const [text, report] = [files.get(name), reports.get(name)];
    if (text !== undefined) return { text, type: extname(name) };
    return reports.delete(name)
      ? { text: report!, type: ".html", policy: `${REPORT_POLICY}; frame-ancestors 'self'; sandbox` }
      : failure([404, "There is no such page."]);
  }

  async function answer(request: IncomingMessage): Promise<Reply> {
    const reading = request.method === "GET";
    const refused = asStranger(request, server, HOST) ?? (reading ? undefined : withoutToken(request, token));
    if (refused) return failure(refused);
    const name = request.url!.split("?")[0].slice(1);
    if (reading) return file(name || "index.html");
    const run = request.method === "POST" && actions.get(name);
    if (!run) return failure([404, "There is no such action."]);
    const read = await readJson(request);
    return Array.isArray(read)
      ? failure(read)
      : { type: ".json", text: JSON.stringify(await run(read.body)) };
  }

  const server = createServer(async (request, response) => {
    const { text, type, status = 200, policy = PAGE_POLICY } = await answer(request)
      .catch((error) => failure([error instanceof AgentError ? 422 : 500, messageOf(error)]));
    response.writeHead(status, {
      "content-type": `${TYPES[type]}; charset=utf-8`,
      "content-security-policy": policy,
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
      "cross-origin-resource-policy": "same-origin",
      "cache-control": "no-store",
      ...status !== 200 && { connection: "close" },
    }).end(text);
  });
  onListen(`${await listen(server, HOST, port)}/#token=${token}`);
  if (!setting.signal.aborted) await once(setting.signal, "abort");
  server.close();
  server.closeAllConnections();
}
