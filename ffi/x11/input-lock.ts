import type { Display } from "./display.ts";
import { xlib } from "./symbols.ts";

/**
 * The input lock is an X selection, because every run on the display sees it and it is released when its
 * owner exits.
 */
const SELECTION = "DESKHAND_INPUT";

export function acquireInputLock(display: Display): boolean {
  const [x, selection] = [xlib(), display.atom(SELECTION)];
  x.XGrabServer(display.pointer);
  const owner = x.XGetSelectionOwner(display.pointer, selection);
  if (!owner) x.XSetSelectionOwner(display.pointer, selection, display.ownWindow, 0n);
  x.XUngrabServer(display.pointer);
  x.XFlush(display.pointer);
  return !owner || owner === display.ownWindow;
}

export function holdsInputLock(display: Display): boolean {
  return xlib().XGetSelectionOwner(display.pointer, display.atom(SELECTION)) === display.ownWindow;
}

export function releaseInputLock(display: Display): void {
  if (!holdsInputLock(display)) return;
  const [x, selection] = [xlib(), display.atom(SELECTION)];
  x.XSetSelectionOwner(display.pointer, selection, 0n, 0n);
  x.XFlush(display.pointer);
}
