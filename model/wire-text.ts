/** Tool calls as plain text, for models without native tool calling. This format wraps either API. */
import { parseArguments, uniqueId } from "./calls.ts";
import type { Request, ToolCall, Wire } from "./messages.ts";
import { withoutToolRole } from "./plain-turns.ts";

export const CALL_TAG = "<tool_call>";

function instructions({ tools }: Request): string {
  return `

To call a tool, end your reply with this, and wait for the result in the next message:
${CALL_TAG}{"name": "TOOL", "arguments": {…}}</tool_call>
Never write a result yourself. The tools:
${tools.map((tool) => JSON.stringify(tool)).join("\n")}`;
}

/** A block that is not a valid call becomes a broken call, so that the model gets an error about it. */
function parseCalls(reply: string): { text: string; calls: ToolCall[] } {
  const [text, ...blocks] = withoutReasoning(reply).split(CALL_TAG);
  const calls: ToolCall[] = [];
  for (const block of blocks) {
    const json = block.split("</tool_call>")[0].trim().replace(/^```\w*|```$/g, "");
    const { name, arguments: given = {} } = parseArguments({ arguments: json }) ?? {};
    calls.push({
      id: uniqueId(undefined, calls),
      ...typeof name === "string"
        ? { name, arguments: typeof given === "string" ? given : JSON.stringify(given) }
        : { name: "unnamed", arguments: CALL_TAG + json },
    });
  }
  return { text: text.trim(), calls };
}

/** Removes the reasoning that some servers leave at the start of a model's text. */
export function withoutReasoning(text: string): string {
  return text.replace(/^\s*<think>[^]*?(<\/think>|$)/, "").trim();
}

export function textProtocol(wire: Wire): Wire {
  return async (request, context) => {
    const reply = await wire({
      ...request,
      system: request.system + (request.tools.length ? instructions(request) : ""),
      messages: withoutToolRole(request.messages),
      tools: [],
    }, { ...context, onText: () => context.onText("") });
    const parsed = parseCalls(reply.text);
    context.onText(parsed.text);
    return { ...reply, ...parsed };
  };
}
