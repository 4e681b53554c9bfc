import type { Driver, ObservedInput } from "../../core/driver.ts";
import { changeWindow } from "./changes.ts";
import { readClipboard, writeClipboard } from "./clipboard.ts";
import { diagnose } from "./diagnose.ts";
import { Elements } from "./elements.ts";
import { acquireInputLock, releaseInputLock } from "./input-lock.ts";
import { pointerPosition, RealInput } from "./input.ts";
import { programs } from "./programs.ts";
import { capture, captureWindow, usePhysicalPixels, virtualScreen } from "./screen.ts";
import { watchInput } from "./watch.ts";
import { listWindows, windowAt } from "./windows.ts";

/**
 * The driver for Win32 and UI Automation. A Windows process has one desktop, so the environment is ignored.
 */
export function windowsDriver(_env: Record<string, string>): Driver {
  const input = new RealInput();
  const elements = new Elements();
  let connected = false;
  let watcher: ((input: ObservedInput) => void) | undefined;
  let watching: Disposable | undefined;

  function connect(): void {
    if (!connected) usePhysicalPixels();
    connected = true;
    if (watcher) watching ??= watchInput((observed) => watcher?.(observed));
  }

  /** Wraps a method so that it sets the driver up first, and rejects in place of throwing. */
  const call =
    <A extends unknown[], T>(work: (...args: A) => T | Promise<T>) => async (...args: A): Promise<T> => {
      connect();
      return await work(...args);
    };

  return {
    ...programs,
    screen: call(virtualScreen),
    windows: call(listWindows),
    changeWindow: call(changeWindow),

    tree: call((deadline, window, options) => elements.tree(deadline, window, options)),
    inspect: call((deadline, ids, wanted) => elements.inspect(deadline, ids, wanted)),
    perform: call((deadline, id, action) => elements.sourceOf(id).perform(deadline, id, action)),
    table: call((deadline, id, rows) => elements.sourceOf(id).table(deadline, id, rows)),
    findCover: call((deadline, id, probe) => elements.sourceOf(id).findCover(deadline, id, probe)),
    waitForChange: call((deadline, pids) => elements.automation.waitForChange(deadline, pids)),
    inPopup: (id) => elements.sourceOf(id).inPopup(id),

    windowAt: call((_deadline, point) => windowAt(point)),
    inputGrabbed: call((deadline) => elements.isInputGrabbed(deadline)),
    pointer: call(pointerPosition),
    input: call((deadline, events, window) => input.send(deadline, events, window)),
    type: call((deadline, text, window) => input.type(deadline, text, window)),
    release: () => Promise.try(() => input.release()),
    acquireInputLock: call(acquireInputLock),
    releaseInputLock: () =>
      Promise.try(() => {
        if (!input.holding) releaseInputLock();
      }),
    watchInput(listener) {
      watcher = listener;
      if (connected) connect();
    },

    capture: call((_deadline, area) => capture(area)),
    captureWindow: call(captureWindow),
    readClipboard: call(readClipboard),
    writeClipboard: call(writeClipboard),
    diagnose: call((deadline, { inputTest }) => diagnose(deadline, inputTest ? input : undefined)),

    async close() {
      input.release();
      releaseInputLock();
      watching?.[Symbol.dispose]();
      await elements.automation.close();
    },
  };
}
