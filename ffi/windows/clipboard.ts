/** The clipboard's text, with "\n" on our side and "\r\n" on that of Windows. */
import { type Context, NotYet, until } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { nativeBytes } from "../library.ts";
import { WIN } from "./constants.ts";
import { fromWide, wide } from "./memory.ts";
import { OwnWindow } from "./messages.ts";
import { kernel32, user32 } from "./symbols.ts";

function withClipboard<T>(context: Context, goal: string, work: () => T): Promise<T> {
  return until(context, { goal }, () => {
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

export function readClipboard(context: Context): Promise<string> {
  return withClipboard(context, "read the clipboard", () => {
    const memory = user32().GetClipboardData(WIN.CF_UNICODETEXT);
    return memory ? withBytes(memory, fromWide).replaceAll("\r\n", "\n") : "";
  });
}

export function writeClipboard(context: Context, text: string): Promise<void> {
  const bytes = wide(text.replace(/\r?\n/g, "\r\n"));
  return withClipboard(context, "write the clipboard", () => {
    const memory = kernel32().GlobalAlloc(WIN.GMEM_MOVEABLE, BigInt(bytes.length));
    if (memory) withBytes(memory, (room) => room.set(bytes));
    if (memory && user32().EmptyClipboard() && user32().SetClipboardData(WIN.CF_UNICODETEXT, memory)) return;
    kernel32().GlobalFree(memory);
    throw new AgentError("Cannot write the clipboard: Windows refuses the text. Try again, or with less.");
  });
}
