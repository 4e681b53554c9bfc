/** Keeps the last chat of each folder, for `agent chat --continue`. */
import { createHash } from "node:crypto";
import { join } from "node:path";
import { z } from "zod";
import { AgentError, reasonOf } from "../../../core/errors.ts";
import { dataFolder } from "../../../core/folders.ts";
import { quote } from "../../../core/text.ts";
import type { Message } from "../../../model/messages.ts";
import { writePrivateFile } from "../../../runtime/private-file.ts";

const VERSION = 1;

const call = z.object({ id: z.string(), name: z.string(), arguments: z.string() });
/** It leaves out pictures and the model's reasoning. */
const savedMessage = z.discriminatedUnion("role", [
  z.object({ role: z.literal("user"), text: z.string() }),
  z.object({ role: z.literal("assistant"), text: z.string(), calls: z.array(call) }),
  z.object({ role: z.literal("tool"), text: z.string(), call }),
]);
const savedChat = z.object({ version: z.literal(VERSION), messages: z.array(savedMessage) });

function fileOf(folder: string): string {
  return join(dataFolder(), "chats", `${createHash("sha256").update(folder).digest("hex")}.json`);
}

export function saveChat(
  folder: string,
  messages: readonly Message[],
  redact: (text: string) => string,
): void {
  const chat = savedChat.parse({ version: VERSION, messages });
  const masked = JSON.stringify(
    chat,
    (key, value) => key === "text" || key === "arguments" ? redact(value) : value,
  );
  writePrivateFile(fileOf(folder), masked);
}

export function loadChat(folder: string): Message[] {
  try {
    const { messages } = savedChat.parse(JSON.parse(Deno.readTextFileSync(fileOf(folder))));
    return messages.map((message) =>
      message.role === "assistant" ? { ...message, end: "complete", raw: [message] } : message
    );
  } catch (error) {
    let found = `${quote(fileOf(folder))} cannot be used (${
      error instanceof z.ZodError ? "it is of another version" : reasonOf(error)
    })`;
    if (error instanceof Deno.errors.NotFound) found = "there has been none in this folder";
    throw new AgentError({
      goal: "continue the last chat",
      found,
      hint: "Leave out --continue.",
      code: "usage",
    });
  }
}
