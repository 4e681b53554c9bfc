/** Sends messages to other programs' windows within the deadline, and creates windows of our own. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { type Bytes, Struct, wide } from "./memory.ts";
import { user32 } from "./symbols.ts";

export const NOT_RESPONDING = "the program does not answer; it may be stopped or busy";

function timeoutMs(deadline: Deadline): number {
  return Math.min(Math.ceil(deadline.remaining()) + 1, 2 ** 31 - 1);
}

/**
 * Sends a message and blocks until its result. Windows copies a buffer in `lParam` to the other program and
 * back only for the messages of its oldest controls; `remote.ts` serves the others.
 */
export function sendMessage(...args: Parameters<typeof sendForHandle>): number {
  return Number(BigInt.asIntN(32, sendForHandle(...args)));
}

/** Like `sendMessage`, for a result that needs all 64 bits. */
export function sendForHandle(
  deadline: Deadline,
  hwnd: bigint,
  message: number,
  wParam: number | bigint = 0,
  lParam: number | bigint | Bytes = 0,
): bigint {
  deadline.signal.throwIfAborted();
  if (!deadline.remaining()) throw new NoAnswer(NOT_RESPONDING);
  const result = new BigInt64Array(1);
  const head = [hwnd, message, BigInt.asUintN(64, BigInt(wParam))] as const;
  const tail = [WIN.SMTO_ERRORONEXIT, timeoutMs(deadline), result] as const;
  const answered = typeof lParam === "object"
    ? user32().sendMessageBytes(...head, lParam, ...tail)
    : user32().SendMessageTimeoutW(...head, BigInt(lParam), ...tail);
  if (answered) return result[0];
  throw user32().IsWindow(hwnd)
    ? new NoAnswer(NOT_RESPONDING)
    : new AgentError({ goal: "read the control", found: "it has gone", code: "gone" });
}

/**
 * Pings the window without blocking our thread. Returns true if the window's thread reads its messages before
 * the deadline, or the window closes.
 */
export async function isResponding(deadline: Deadline, hwnd: bigint): Promise<boolean> {
  const sent = user32().sendMessageAsync(
    hwnd,
    WIN.WM_NULL,
    0n,
    0n,
    WIN.SMTO_ERRORONEXIT,
    timeoutMs(deadline),
    null,
  );
  return !!await deadline.race(sent) || !user32().IsWindow(hwnd);
}

/**
 * Sends a message without blocking, and resolves when it has been handled or its handler shows a dialog. In
 * both cases the ping that follows it gets through. Returns false if the message could not be sent.
 */
export async function sendAndWait(
  deadline: Deadline,
  hwnd: bigint,
  message: number,
  wParam: number | bigint = 0,
  lParam: number | bigint = 0,
): Promise<boolean> {
  if (!user32().SendNotifyMessageW(hwnd, message, BigInt.asUintN(64, BigInt(wParam)), BigInt(lParam))) {
    return false;
  }
  if (await isResponding(deadline, hwnd)) return true;
  throw unconfirmedError("action");
}

export function unconfirmedError(what: string): AgentError {
  return new AgentError({
    goal: `confirm the ${what}`,
    found: "it was sent, but the program has not taken it yet",
    hint: "Look before you repeat it.",
    code: "timeout",
  });
}

export type Message = Struct<keyof typeof LAYOUTS.MSG.fields>;

/** A window of our own. Without a `place` it is a message-only window, which never shows. */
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

  /** Dispatches the window's pending messages, passing each to `listener` first. */
  pump(listener: (message: Message) => void): void {
    const message = new Struct(LAYOUTS.MSG);
    while (user32().PeekMessageW(message.bytes, this.hwnd, 0, 0, WIN.PM_REMOVE)) {
      listener(message);
      user32().DispatchMessageW(message.bytes);
    }
  }

  [Symbol.dispose](): void {
    user32().DestroyWindow(this.hwnd);
  }
}
