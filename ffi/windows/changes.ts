/** Activates, moves, resizes and closes windows, without waiting on their programs. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowChange } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { NotYet, until } from "../../core/retry.ts";
import { WIN } from "./constants.ts";
import { clientRect, handleOf, processOf, threadOf, windowRect } from "./handles.ts";
import { mouseEvent, send } from "./input-events.ts";
import { isResponding } from "./messages.ts";
import { hasMoreRights, moreRightsReason } from "./processes.ts";
import { isPanel } from "./surfaces.ts";
import { kernel32, user32 } from "./symbols.ts";
import { idOf } from "./windows.ts";

/** A program that does not answer within this time would hang us too if we attached to its input queue. */
const HUNG_MS = 200;
const ASYNC_NO_ACTIVATE = WIN.SWP_ASYNCWINDOWPOS | WIN.SWP_NOACTIVATE;

/**
 * Makes the window the foreground window. Windows allows that only to the process that sent the last input,
 * or to a thread that is attached to the input queue of the current foreground window. Both are tried.
 */
export async function bringForward(deadline: Deadline, hwnd: bigint): Promise<void> {
  const { AttachThreadInput, GetForegroundWindow, SetForegroundWindow } = user32();
  if (GetForegroundWindow() === hwnd || SetForegroundWindow(hwnd)) return;
  send([mouseEvent(0)]);
  if (SetForegroundWindow(hwnd)) return;
  const foreground = GetForegroundWindow();
  if (!foreground || !await isResponding(deadline.child(HUNG_MS), foreground)) return;
  const threads = [kernel32().GetCurrentThreadId(), threadOf(foreground)] as const;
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
  const goal = `${change.kind} the window`;
  if (hasMoreRights(processOf(hwnd))) throw new AgentError({ goal, ...moreRightsReason(processOf(hwnd)) });
  // Asked to close, the task bar offers to shut Windows down.
  if (change.kind !== "activate" && isPanel(hwnd)) {
    throw new AgentError({ goal, found: "it is part of the desktop", hint: "A flyout closes at Escape." });
  }
  if (change.kind === "close") {
    PostMessageW(hwnd, WIN.WM_SYSCOMMAND, BigInt(WIN.SC_CLOSE), 0n);
    return;
  }
  if (change.kind === "minimize" || change.kind === "maximize") {
    ShowWindowAsync(hwnd, change.kind === "minimize" ? WIN.SW_MINIMIZE : WIN.SW_MAXIMIZE);
    return;
  }
  // A minimised window may come back maximised, and must be restored again before it can be moved or resized.
  for (const needsRestore of change.kind === "activate" ? [IsIconic] : [IsIconic, IsZoomed]) {
    if (needsRestore(hwnd)) ShowWindowAsync(hwnd, WIN.SW_RESTORE);
    await until(deadline, { goal }, () => {
      if (needsRestore(hwnd)) return new NotYet("its program does not restore it");
    });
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
      ASYNC_NO_ACTIVATE | WIN.SWP_NOZORDER | WIN.SWP_NOSIZE,
    );
  } else if (change.kind === "resize") {
    const width = change.width + frame.width - client.width;
    const height = change.height + frame.height - client.height;
    SetWindowPos(hwnd, 0n, 0, 0, width, height, ASYNC_NO_ACTIVATE | WIN.SWP_NOZORDER | WIN.SWP_NOMOVE);
  } else if (change.kind === "activate") {
    await bringForward(deadline, hwnd);
    SetWindowPos(hwnd, BigInt(WIN.HWND_TOP), 0, 0, 0, 0, ASYNC_NO_ACTIVATE | WIN.SWP_NOMOVE | WIN.SWP_NOSIZE);
  }
}
