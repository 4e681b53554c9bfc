/** Messages to other programs' windows, each bounded by the deadline, and windows of our own. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { type Bytes, Struct, wide } from "./memory.ts";
import { user32 } from "./symbols.ts";

export const SILENT = "the program does not answer; it may be stopped or busy";

function patience(deadline: Deadline): number {
  return Math.min(Math.ceil(deadline.remaining()) + 1, 2 ** 31 - 1);
}

/** Windows carries bytes to the other program and back only for the messages of its oldest controls. */
export function ask(
  deadline: Deadline,
  hwnd: bigint,
  message: number,
  first: number | bigint = 0,
  second: number | bigint | Bytes = 0,
): number {
  deadline.signal.throwIfAborted();
  if (!deadline.remaining()) throw new NoAnswer(SILENT);
  const result = new Int32Array(2);
  const head = [hwnd, message, BigInt.asUintN(64, BigInt(first))] as const;
  const tail = [WIN.SMTO_ERRORONEXIT, patience(deadline), result] as const;
  const answered = typeof second === "object"
    ? user32().sendMessageBytes(...head, second, ...tail)
    : user32().SendMessageTimeoutW(...head, BigInt(second), ...tail);
  if (answered) return result[0];
  throw user32().IsWindow(hwnd)
    ? new NoAnswer(SILENT)
    : new AgentError({ goal: "read the control", found: "it has gone", code: "gone" });
}

/** Whether the window's thread looks at its messages before the deadline, or the window closes. We stay responsive. */
export async function answers(deadline: Deadline, hwnd: bigint): Promise<boolean> {
  const sent = user32().sendMessageAside(
    hwnd,
    WIN.WM_NULL,
    0n,
    0n,
    WIN.SMTO_ERRORONEXIT,
    patience(deadline),
    null,
  );
  return !!await deadline.race(sent) || !user32().IsWindow(hwnd);
}

/** Ends when the message has been handled, or its handler shows a dialog: the question after it gets through then. */
export async function tell(
  deadline: Deadline,
  hwnd: bigint,
  message: number,
  first: number | bigint = 0,
  second: number | bigint = 0,
): Promise<boolean> {
  if (!user32().SendNotifyMessageW(hwnd, message, BigInt.asUintN(64, BigInt(first)), BigInt(second))) {
    return false;
  }
  if (await answers(deadline, hwnd)) return true;
  throw unconfirmed("action");
}

export function unconfirmed(what: string): AgentError {
  return new AgentError({
    goal: `confirm the ${what}`,
    found: "it was sent, but the program has not taken it yet",
    hint: "Look before you repeat it.",
    code: "timeout",
  });
}

export type Message = Struct<keyof typeof LAYOUTS.MSG.fields>;

/** It never shows, unless it is given a place. */
export class OwnWindow implements Disposable {
  readonly hwnd: bigint;

  constructor(place?: { x: number; y: number; size: number }) {
    const { x = 0, y = 0, size = 0 } = place ?? {};
    const [extended, style, parent] = place
      ? [WIN.WS_EX_TOPMOST | WIN.WS_EX_TOOLWINDOW, WIN.WS_POPUP + WIN.WS_VISIBLE, 0]
      : [0, 0, WIN.HWND_MESSAGE];
    this.hwnd = user32().CreateWindowExW(
      extended,
      wide("Button"),
      null,
      style,
      x,
      y,
      size,
      size,
      BigInt(parent),
      0n,
      0n,
      null,
    );
    if (!this.hwnd) {
      throw new AgentError({
        goal: "reach the desktop",
        found: "Windows refuses us a window",
        hint: "Run agent in a signed-in session.",
      });
    }
  }

  /** Handles the messages that wait for it, showing each to `see` first. */
  pump(see: (message: Message) => void): void {
    const message = new Struct(LAYOUTS.MSG);
    while (user32().PeekMessageW(message.bytes, this.hwnd, 0, 0, WIN.PM_REMOVE)) {
      see(message);
      user32().DispatchMessageW(message.bytes);
    }
  }

  [Symbol.dispose](): void {
    user32().DestroyWindow(this.hwnd);
  }
}
