/** `agent call`: calls one tool and prints its result. */
import { AgentError, messageOf } from "../../core/errors.ts";
import { findTool } from "../../runtime/validate.ts";
import type { PluginResult } from "../../tools/results.ts";
import type { Invocation } from "./command.ts";
import { print, printJson } from "./output.ts";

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

export default async function call({ args: [tool, json = "{}"], flags, session }: Invocation): Promise<void> {
  const args = parseJson(json);
  const { plugin } = findTool(await session.tools(tool), tool);
  const result = session.secrets.redactData(await session.callByName(tool, args));
  const text = plugin ? plainTextOf(result) : result;
  if (typeof text === "string" && !flags.json) print(text.replace(/\r?\n$/, ""));
  else if (result !== undefined || flags.json) printJson(result);
}
