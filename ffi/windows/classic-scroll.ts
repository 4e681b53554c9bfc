/** Scrolls the panes around a control, by the messages that clicks on their scroll bars send. */
import type { Deadline } from "../../core/deadline.ts";
import { WIN } from "./constants.ts";
import { clientRect, hasStyle, parentsOf, windowRect } from "./handles.ts";
import { sendMessage } from "./messages.ts";

const AXES = [
  { style: WIN.WS_VSCROLL, message: WIN.WM_VSCROLL, start: "y", size: "height" },
  { style: WIN.WS_HSCROLL, message: WIN.WM_HSCROLL, start: "x", size: "width" },
] as const;

function scrollPane(
  deadline: Deadline,
  pane: bigint,
  hwnd: bigint,
  { message, start, size }: typeof AXES[number],
): void {
  const view = clientRect(pane);
  /** How far the pane must scroll forward. A control that is larger than the pane is shown from its start. */
  function distance(): number {
    const control = windowRect(hwnd);
    const toStart = control[start] - view[start];
    return Math.min(toStart, Math.max(0, toStart + control[size] - view[size]));
  }
  const first = distance();
  let left = first;
  while (left * first > 0) {
    const [back, forward] = Math.abs(left) >= view[size]
      ? [WIN.SB_PAGEUP, WIN.SB_PAGEDOWN]
      : [WIN.SB_LINEUP, WIN.SB_LINEDOWN];
    sendMessage(deadline, pane, message, left > 0 ? forward : back);
    const before = left;
    left = distance();
    if (left === before) break;
  }
  if (first) sendMessage(deadline, pane, message, WIN.SB_ENDSCROLL);
}

/** Brings the control into view. Returns false if no pane around it scrolls, or none had to. */
export function scrollPanesTo(deadline: Deadline, hwnd: bigint): boolean {
  const before = windowRect(hwnd);
  for (const pane of parentsOf(hwnd)) {
    for (const axis of AXES) if (hasStyle(pane, axis.style)) scrollPane(deadline, pane, hwnd, axis);
  }
  const after = windowRect(hwnd);
  return after.x !== before.x || after.y !== before.y;
}
