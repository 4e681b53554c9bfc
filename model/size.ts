/** Estimates token counts without a tokenizer. The estimates err on the high side for English and code. */
import { Buffer } from "node:buffer";
import type { Message, Request } from "./messages.ts";

const BYTES_PER_TOKEN = 3;
const PICTURE_TOKENS = 1500;
const MESSAGE_OVERHEAD_TOKENS = 20;

function textTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export function messageTokens(message: Message): number {
  if (message.role === "assistant") return textTokens(JSON.stringify(message.raw));
  const pictureTokens = PICTURE_TOKENS * (message.pictures?.length ?? 0);
  return textTokens(JSON.stringify(message.text)) + MESSAGE_OVERHEAD_TOKENS + pictureTokens;
}

export function requestTokens({ system, tools, messages }: Request): number {
  return messages.reduce(
    (sum, message) => sum + messageTokens(message),
    textTokens(system + JSON.stringify(tools)),
  );
}
