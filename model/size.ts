/** Token counts that need no tokenizer. They err on the high side for English and code. */
import { Buffer } from "node:buffer";
import type { Message, Request } from "./messages.ts";

const BYTES_PER_TOKEN = 3;
const PICTURE_TOKENS = 1500;
const FRAME_TOKENS = 20;

function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export function sizeOf(message: Message): number {
  return message.role === "assistant"
    ? tokensIn(JSON.stringify(message.raw))
    : tokensIn(JSON.stringify(message.text)) + FRAME_TOKENS +
      PICTURE_TOKENS * (message.pictures?.length ?? 0);
}

export function tokensOf({ system, tools, messages }: Request): number {
  return messages.reduce((sum, message) => sum + sizeOf(message), tokensIn(system + JSON.stringify(tools)));
}
