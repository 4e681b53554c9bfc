import type { Display } from "./display.ts";
import { xlib } from "./symbols.ts";

/** The right to send input is an X selection: every run on the display sees it, and it ends with its holder. */
const SELECTION = "DESKHAND_INPUT";

export function claimInput(display: Display): boolean {
  const [x, selection] = [xlib(), display.atom(SELECTION)];
  x.XGrabServer(display.pointer);
  const owner = x.XGetSelectionOwner(display.pointer, selection);
  if (!owner) x.XSetSelectionOwner(display.pointer, selection, display.own, 0n);
  x.XUngrabServer(display.pointer);
  x.XFlush(display.pointer);
  return !owner || owner === display.own;
}

export function yieldInput(display: Display): void {
  const [x, selection] = [xlib(), display.atom(SELECTION)];
  if (x.XGetSelectionOwner(display.pointer, selection) !== display.own) return;
  x.XSetSelectionOwner(display.pointer, selection, 0n, 0n);
  x.XFlush(display.pointer);
}
