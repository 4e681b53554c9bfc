/** Tool calls as plain text, for models without native tool calling. This format wraps either API. */
import { parseArguments, uniqueId } from "./calls.ts";
import type { Request, ToolCall, Wire } from "./messages.ts";
import { withoutToolRole } from "./plain-turns.ts";

export const CALL_TAG = "<tool_call>";

/** The tags are those that many open models were trained on. A small model would copy a list that came last. */
function instructions({ tools }: Request): string {
  const listed = tools.map(({ inputSchema, ...tool }) =>
    JSON.stringify({ ...tool, parameters: inputSchema })
  );
  return `

You have these tools:
<tools>
${listed.join("\n")}
</tools>

To call a tool, end your reply with this, and wait for the result in the next message:
${CALL_TAG}{"name": "TOOL", "arguments": {"ARGUMENT": "VALUE"}}</tool_call>
Never write a result yourself.`;
}

/** Returns the calls in a JSON text, which is one call or a list of them. */
function callsIn(json: string): Pick<ToolCall, "name" | "arguments">[] | undefined {
  const { calls } = parseArguments({ arguments: `{"calls": ${json.trim().replace(/^```\w*|```$/g, "")}}` }) ??
    {};
  const listed = [calls].flat().map(Object);
  if (!listed.every(({ name }) => typeof name === "string")) return undefined;
  return listed.map(({ name, arguments: given = {} }) => ({
    name,
    arguments: typeof given === "string" ? given : JSON.stringify(given),
  }));
}

/** A block that is not a valid call becomes a broken call, so that the model gets an error about it. */
function parseCalls(reply: string): { text: string; calls: ToolCall[] } {
  const [text, ...blocks] = withoutReasoning(reply).split(CALL_TAG);
  const calls: ToolCall[] = [];
  for (const [json] of blocks.map((block) => block.split("</tool_call>"))) {
    for (const call of callsIn(json) ?? [{ name: "unnamed", arguments: CALL_TAG + json }]) {
      calls.push({ id: uniqueId(undefined, calls), ...call });
    }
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
