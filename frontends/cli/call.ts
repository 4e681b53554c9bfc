/** `agent call`: calls one tool and prints its result. */
import { AgentError, factsOf, messageOf } from "../../core/errors.ts";
import { findTool } from "../../runtime/validate.ts";
import type { Session } from "../../session/session.ts";
import type { PluginResult } from "../../tools/results.ts";
import type { Tool } from "../../tools/tool.ts";
import { parseProfile } from "../mcp/profile.ts";
import type { Invocation } from "./command.ts";
import { note, print, printJson } from "./output.ts";

function parseJson(text: string): object {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new AgentError({
      goal: "read the arguments",
      found: messageOf(error),
      hint: 'Give one JSON object, such as \'{"path": "a.txt"}\'.',
      code: "usage",
    });
  }
}

/** Returns the text of a plugin's result, or `undefined` if the result holds anything but text. */
function plainTextOf(result: unknown): string | undefined {
  const { text, content = [] } = (result ?? {}) as Partial<PluginResult>;
  return content.length > 0 && content.every(({ type }) => type === "text") ? text : undefined;
}

/** Prints what a model would be shown. The `[ACTION]` lines have gone to stderr, and an error goes there too. */
async function callForModel(
  session: Session,
  tool: Tool,
  args: Record<string, unknown>,
  asJson?: boolean,
): Promise<void> {
  if (asJson) {
    throw new AgentError({ goal: "use --json", found: "--profile=model gives text", code: "usage" });
  }
  const [{ callObserved }, { renderCall }] = await Promise.all([
    import("../../tools/observed.ts"),
    import("../../tools/render.ts"),
  ]);
  const observed = await callObserved(session, { tool, args }, { profile: "model" });
  const { text, pictures } = renderCall({ ...observed, actions: [] }, session.secrets);
  if (observed.error !== undefined) throw new AgentError(text, factsOf(observed.error).code);
  print(text);
  if (pictures.length) note('A picture cannot be printed. "agent screenshot" saves one.');
}

export default async function call({ args: [tool, json = "{}"], flags, session }: Invocation): Promise<void> {
  const args = parseJson(json);
  const found = findTool(await session.tools(tool), tool);
  if (parseProfile(flags.profile) === "model") {
    return await callForModel(session, found, Object(args), flags.json);
  }
  const { plugin } = found;
  const result = session.secrets.redactData(await session.callByName(tool, args));
  const text = plugin ? plainTextOf(result) : result;
  if (typeof text === "string" && !flags.json) print(text.replace(/\r?\n$/, ""));
  else if (result !== undefined || flags.json) printJson(result);
}
