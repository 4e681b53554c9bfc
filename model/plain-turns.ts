/** Rewrites the turns of a conversation as plain text, for a model that cannot be sent them as they are. */
import type { Message, UserMessage } from "./messages.ts";

/** Adds a user's message, and merges it with one before it, as many chat templates need the roles to alternate. */
function pushMerged(messages: Message[], { text, pictures = [] }: Omit<UserMessage, "role">): void {
  const previous = messages.at(-1)?.role === "user" ? messages.pop() as UserMessage : undefined;
  messages.push({
    role: "user",
    text: previous ? `${previous.text}\n\n${text}` : text,
    pictures: [...previous?.pictures ?? [], ...pictures],
  });
}

/** Turns tool results into user messages. */
export function withoutToolRole(messages: Message[]): Message[] {
  const merged: Message[] = [];
  for (const message of messages) {
    if (message.role === "assistant") merged.push(message);
    else if (message.role === "user") pushMerged(merged, message);
    else pushMerged(merged, { ...message, text: `Result of ${message.call.name}:\n${message.text}` });
  }
  return merged;
}

/**
 * Retells the calls that another model or another wire format made. Providers refuse such calls, as they lack the
 * provider's own signatures.
 */
export function withForeignTurnsRetold(messages: Message[], origin: string): Message[] {
  const retold: Message[] = [];
  let isForeign = false;
  for (const message of messages) {
    if (message.role === "assistant") isForeign = message.origin !== origin;
    if (!isForeign) retold.push(message);
    else if (message.role === "user") pushMerged(retold, message);
    else if (message.role === "tool") {
      const { name, arguments: args } = message.call;
      pushMerged(retold, {
        ...message,
        text: `Earlier you called ${name} with ${args}, which gave:\n${message.text}`,
      });
    } else if (!message.calls.length) {
      retold.push({ ...message, raw: [{ role: "assistant", content: message.text.trim() || "…" }] });
    }
  }
  return retold;
}
