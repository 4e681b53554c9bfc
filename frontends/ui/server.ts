/** Serves the page on loopback. The page's own files hold no user data, and every action needs the token. */
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { extname } from "node:path";
import { AgentError, messageOf } from "../../core/errors.ts";
import { checkHostAndOrigin, checkToken, listen, readJson, type Refusal } from "../mcp/listener.ts";
import { REPORT_POLICY } from "../report/page.ts";
import { type Actions, FieldError, type FieldTexts, type PageContext } from "./action.ts";
import { denialWarnings } from "./denials.ts";
import { pageFiles } from "./files.ts";
import { Inspector } from "./inspector.ts";
import { modelActions } from "./model.ts";
import { permissionActions } from "./permissions.ts";
import { pluginActions } from "./plugins.ts";
import { runActions } from "./runs.ts";

const HOST = "127.0.0.1";
const CONTENT_TYPES: Record<string, string> = {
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

function errorReply([status, error]: Refusal, fields?: FieldTexts): Reply {
  return { status, type: ".json", text: JSON.stringify({ error, fields }) };
}

function failureReply(error: unknown): Reply {
  const fields = error instanceof FieldError ? error.fields : undefined;
  return errorReply([error instanceof AgentError ? 422 : 500, messageOf(error)], fields);
}

/** Serves until `context.signal` aborts. The token is in the address's fragment, which a browser never sends. */
export async function servePage(
  context: PageContext,
  port: number,
  onListen: (url: string) => void,
): Promise<void> {
  const token = crypto.getRandomValues(new Uint8Array(24)).toHex();
  const files = new Map(Object.entries(pageFiles()));
  const reports = new Map<string, string>();
  await using inspector = new Inspector(context);
  const actions = new Map(Object.entries<Actions[string]>({
    // The page calls this to find out whether a token is right.
    "sign-in": () => true,
    ...modelActions(context),
    ...permissionActions(context),
    "permissions/warnings": () => denialWarnings(context, inspector),
    ...pluginActions(context),
    ...inspector.actions,
    ...runActions(reports),
  }));

  function serveFile(name: string): Reply {
    const text = files.get(name);
    if (text !== undefined) return { text, type: extname(name) };
    const report = reports.get(name);
    if (report === undefined) return errorReply([404, "There is no such page."]);
    reports.delete(name);
    return { text: report, type: ".html", policy: `${REPORT_POLICY}; frame-ancestors 'self'; sandbox` };
  }

  async function handle(request: IncomingMessage, signal: AbortSignal): Promise<Reply> {
    const originRefusal = checkHostAndOrigin(request, server, HOST);
    if (originRefusal) return errorReply(originRefusal);
    const name = request.url!.split("?")[0].slice(1);
    if (request.method === "GET") return serveFile(name || "index.html");
    const tokenRefusal = checkToken(request, token);
    if (tokenRefusal) return errorReply(tokenRefusal);
    const run = actions.get(name);
    if (request.method !== "POST" || !run) return errorReply([404, "There is no such action."]);
    const parsed = await readJson(request);
    if (Array.isArray(parsed)) return errorReply(parsed);
    return { type: ".json", text: JSON.stringify(await run(parsed.body, signal)) };
  }

  const server = createServer(async (request, response) => {
    const abandoned = new AbortController();
    response.on("close", () => abandoned.abort(new AgentError("Cancelled.", "stopped")));
    const signal = AbortSignal.any([context.signal, abandoned.signal]);
    const { text, type, status = 200, policy = PAGE_POLICY } = await handle(request, signal).catch(
      failureReply,
    );
    response.writeHead(status, {
      "content-type": `${CONTENT_TYPES[type]}; charset=utf-8`,
      "content-security-policy": policy,
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
      "cross-origin-resource-policy": "same-origin",
      "cache-control": "no-store",
      ...(status === 200 ? {} : { connection: "close" }),
    }).end(text);
  });
  onListen(`${await listen(server, HOST, port)}/#token=${token}`);
  if (!context.signal.aborted) await once(context.signal, "abort");
  server.close();
  server.closeAllConnections();
}
