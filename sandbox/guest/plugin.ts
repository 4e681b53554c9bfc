import type { PluginToolDefinition, ToolContext } from "../../api/plugin-module.ts";
import { AgentError, headlineOf } from "../../core/errors.ts";
import { toJson } from "../../core/text.ts";
import type { CallByName } from "../../tools/signatures.ts";
import {
  type NumberedRequest,
  PERMIT_REQUEST,
  type PluginRequest,
  type Reply,
  type Result,
} from "../protocol.ts";
import { requestFromHost, sendToHost } from "./channel.ts";
import type { Realm } from "./repl.ts";

function asResult(value: unknown): Result {
  try {
    return { text: "", json: toJson(value) };
  } catch (error) {
    const found = headlineOf(error);
    throw new AgentError({ goal: "hand over the result", found, hint: "Return plain JSON data." });
  }
}

/** Serves a plugin: loads its module and runs its tools on the host's request, until the guest is killed. */
export async function servePlugin({ modules, failureOf }: Realm, call: CallByName): Promise<never> {
  let tools: Record<string, PluginToolDefinition> = {};

  async function handleRequest(request: PluginRequest): Promise<unknown> {
    if (request.type === "load") {
      ({ tools } = await modules.run(request.source) as { tools: typeof tools });
      if (typeof tools !== "object" || tools === null || Array.isArray(tools)) return null;
      return Object.entries(tools).map(([name, tool]) => ({ ...tool, name, run: typeof tool?.run }));
    }
    const context: ToolContext = {
      dryRun: request.dryRun,
      permit: (kind, path) => call(PERMIT_REQUEST, { kind, path }) as Promise<string>,
      fail(reason): never {
        const facts = typeof reason === "object" && reason !== null ? reason : { found: String(reason) };
        throw Object.assign(new AgentError(facts), { stack: "" });
      },
    };
    return await tools[request.tool].run(request.args, context);
  }

  while (true) {
    const request = await requestFromHost<NumberedRequest<PluginRequest>>({ type: "nextRequest" });
    let reply: Reply;
    try {
      reply = { result: asResult(await handleRequest(request)) };
    } catch (error) {
      reply = { failure: failureOf(error) };
    }
    sendToHost({ ...reply, type: "reply", id: request.id });
  }
}
