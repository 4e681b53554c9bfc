/** Reads and writes the clipboard's text. Lines end in "\n" for the caller and in "\r\n" on the clipboard. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { NotYet, until } from "../../core/retry.ts";
import { nativeBytes } from "../library.ts";
import { WIN } from "./constants.ts";
import { fromWide, wide } from "./memory.ts";
import { OwnWindow } from "./messages.ts";
import { kernel32, user32 } from "./symbols.ts";

function withClipboard<T>(deadline: Deadline, goal: string, work: () => T): Promise<T> {
  return until(deadline, { goal }, () => {
    using owner = new OwnWindow();
    if (!user32().OpenClipboard(owner.hwnd)) return new NotYet("another program keeps it open");
    try {
      return work();
    } finally {
      user32().CloseClipboard();
    }
  });
}

function withBytes<T>(memory: bigint, work: (bytes: Uint8Array) => T): T {
  try {
    return work(
      new Uint8Array(nativeBytes(kernel32().GlobalLock(memory), Number(kernel32().GlobalSize(memory)))),
    );
  } finally {
    kernel32().GlobalUnlock(memory);
  }
}

export function readClipboard(deadline: Deadline): Promise<string> {
  return withClipboard(deadline, "read the clipboard", () => {
    const memory = user32().GetClipboardData(WIN.CF_UNICODETEXT);
    return memory ? withBytes(memory, fromWide).replaceAll("\r\n", "\n") : "";
  });
}

export function writeClipboard(deadline: Deadline, text: string): Promise<void> {
  const bytes = wide(text.replace(/\r?\n/g, "\r\n"));
  return withClipboard(deadline, "write the clipboard", () => {
    const memory = kernel32().GlobalAlloc(WIN.GMEM_MOVEABLE, BigInt(bytes.length));
    if (memory) {
      withBytes(memory, (buffer) => buffer.set(bytes));
      // After this succeeds, the clipboard owns the memory.
      if (user32().EmptyClipboard() && user32().SetClipboardData(WIN.CF_UNICODETEXT, memory)) return;
    }
    kernel32().GlobalFree(memory);
    throw new AgentError({
      goal: "write the clipboard",
      found: "Windows refuses the text",
      hint: "Try again, or with less.",
    });
  });
}
