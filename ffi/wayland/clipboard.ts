/** Reads and writes the clipboard through the programs of wl-clipboard. */
import type { Deadline } from "../../core/deadline.ts";
import { runHelper } from "./helpers.ts";

export async function readClipboard(deadline: Deadline, env: Record<string, string>): Promise<string> {
  const bytes = await runHelper(deadline, env, {
    goal: "read the clipboard",
    command: ["wl-paste", "--no-newline", "--type", "text"],
    emptyPattern: /^(No selection|Nothing is copied|No suitable type|Clipboard content is not available)/,
  });
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

export async function writeClipboard(
  deadline: Deadline,
  env: Record<string, string>,
  text: string,
): Promise<void> {
  await runHelper(deadline, env, {
    goal: "write the clipboard",
    command: ["wl-copy", "--type", "text/plain;charset=utf-8"],
    input: text,
  });
}
