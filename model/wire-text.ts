/** Tool calls as plain text, for models that have none of their own. It rides on either API. */
import { argumentsOf, uniqueId } from "./calls.ts";
import type { Message, Request, Said, ToolCall, Wire } from "./messages.ts";

export const CALL_TAG = "<tool_call>";

function instructions({ tools }: Request): string {
  return `

To call a tool, end your reply with this, and wait for the result in the next message:
${CALL_TAG}{"name": "TOOL", "arguments": {…}}</tool_call>
Never write a result yourself. The tools:
${tools.map((tool) => JSON.stringify(tool)).join("\n")}`;
}

/** Results become the user's words. Many templates want the two roles to take turns. */
function withoutToolRole(messages: Message[]): Message[] {
  const merged: Message[] = [];
  for (const message of messages) {
    if (message.role === "assistant") {
      merged.push(message);
      continue;
    }
    const before = merged.at(-1)?.role === "user" ? merged.pop() as Said : undefined;
    const text = message.role === "tool" ? `Result of ${message.call.name}:\n${message.text}` : message.text;
    merged.push({
      role: "user",
      text: before ? `${before.text}\n\n${text}` : text,
      pictures: [...before?.pictures ?? [], ...message.pictures ?? []],
    });
  }
  return merged;
}

/** A block that is no call is kept as a broken one, so that the model hears of it. */
function parseCalls(reply: string): { text: string; calls: ToolCall[] } {
  const [text, ...blocks] = withoutThoughts(reply).split(CALL_TAG);
  const calls: ToolCall[] = [];
  for (const block of blocks) {
    const json = block.split("</tool_call>")[0].trim().replace(/^```\w*|```$/g, "");
    const { name, arguments: given = {} } = argumentsOf({ arguments: json }) ?? {};
    calls.push({
      id: uniqueId(undefined, calls),
      ...typeof name === "string"
        ? { name, arguments: typeof given === "string" ? given : JSON.stringify(given) }
        : { name: "unnamed", arguments: CALL_TAG + json },
    });
  }
  return { text: text.trim(), calls };
}

/** Some servers leave a model's reasoning at the start of its text. */
export function withoutThoughts(text: string): string {
  return text.replace(/^\s*<think>[^]*?(<\/think>|$)/, "").trim();
}

export function textProtocol(wire: Wire): Wire {
  return async (request, link) => {
    const reply = await wire({
      system: request.system + (request.tools.length ? instructions(request) : ""),
      messages: withoutToolRole(request.messages),
      tools: [],
    }, { ...link, onText: () => link.onText("") });
    if (!reply) return;
    const parsed = parseCalls(reply.text);
    link.onText(parsed.text);
    return { ...reply, ...parsed };
  };
}
