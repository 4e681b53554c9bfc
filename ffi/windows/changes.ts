/** Activates, moves, resizes and closes windows, without waiting on their programs. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowChange } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { NotYet, until } from "../../core/retry.ts";
import { WIN } from "./constants.ts";
import { clientRect, handleOf, processOf, threadOf, windowRect } from "./handles.ts";
import { mouseEvent, send } from "./input-events.ts";
import { answers } from "./messages.ts";
import { explainRank, outranksUs } from "./processes.ts";
import { kernel32, user32 } from "./symbols.ts";
import { idOf } from "./windows.ts";

/** A program that is silent for this long would hang us too if we shared its input. */
const HUNG_MS = 200;
const QUIETLY = WIN.SWP_ASYNCWINDOWPOS | WIN.SWP_NOACTIVATE;

/** Windows gives the foreground only to who sent the last input, or shares the input of who has it. */
export async function bringForward(deadline: Deadline, hwnd: bigint): Promise<void> {
  const { AttachThreadInput, GetForegroundWindow, SetForegroundWindow } = user32();
  if (GetForegroundWindow() === hwnd || SetForegroundWindow(hwnd)) return;
  send([mouseEvent(0)]);
  if (SetForegroundWindow(hwnd)) return;
  const holder = GetForegroundWindow();
  if (!holder || !await answers(deadline.child(HUNG_MS), holder)) return;
  const threads = [kernel32().GetCurrentThreadId(), threadOf(holder)] as const;
  AttachThreadInput(...threads, 1);
  SetForegroundWindow(hwnd);
  AttachThreadInput(...threads, 0);
}

export async function changeWindow(deadline: Deadline, window: string, change: WindowChange): Promise<void> {
  const { IsIconic, IsZoomed, PostMessageW, SetWindowPos, ShowWindowAsync } = user32();
  const hwnd = handleOf(window);
  if (idOf(hwnd) !== window) {
    throw new AgentError({ goal: `${change.kind} the window`, found: "it has closed", code: "gone" });
  }
  if (outranksUs(processOf(hwnd))) {
    throw new AgentError(`Cannot ${change.kind} the window: ${explainRank(processOf(hwnd))}`);
  }
  if (change.kind === "close") return void PostMessageW(hwnd, WIN.WM_SYSCOMMAND, BigInt(WIN.SC_CLOSE), 0n);
  // A minimised window may come back maximised, and then has no place of its own yet.
  for (const isAway of change.kind === "activate" ? [IsIconic] : [IsIconic, IsZoomed]) {
    if (isAway(hwnd)) ShowWindowAsync(hwnd, WIN.SW_RESTORE);
    await until(
      deadline,
      { goal: `${change.kind} the window` },
      () => isAway(hwnd) && new NotYet("its program does not restore it"),
    );
  }
  const [frame, client] = [windowRect(hwnd), clientRect(hwnd)];
  if (change.kind === "move") {
    SetWindowPos(
      hwnd,
      0n,
      change.x + frame.x - client.x,
      change.y + frame.y - client.y,
      0,
      0,
      QUIETLY | WIN.SWP_NOZORDER | WIN.SWP_NOSIZE,
    );
  } else if (change.kind === "resize") {
    const [width, height] = [
      change.width + frame.width - client.width,
      change.height + frame.height - client.height,
    ];
    SetWindowPos(hwnd, 0n, 0, 0, width, height, QUIETLY | WIN.SWP_NOZORDER | WIN.SWP_NOMOVE);
  } else {
    await bringForward(deadline, hwnd);
    SetWindowPos(hwnd, BigInt(WIN.HWND_TOP), 0, 0, 0, 0, QUIETLY | WIN.SWP_NOMOVE | WIN.SWP_NOSIZE);
  }
}
