/** The driver for macOS. Its calls block, and it loads the system's frameworks on first use. */
import { join } from "node:path";
import type { Driver, ObservedInput } from "../../core/driver.ts";
import { Accessibility } from "./accessibility.ts";
import { capture } from "./capture.ts";
import { readClipboard, writeClipboard } from "./clipboard.ts";
import { diagnose } from "./diagnose.ts";
import { pointerLocation, RealInput } from "./input.ts";
import { Observers } from "./observers.ts";
import { programs } from "./programs.ts";
import { requireAccessibility } from "./rights.ts";
import { Screen } from "./screen.ts";
import { openMenus } from "./surfaces.ts";
import { inPopup } from "./tree.ts";
import { watchInput } from "./watch.ts";
import { Windows } from "./windows.ts";

export function macosDriver(env: Record<string, string>): Driver {
  const accessibility = new Accessibility();
  const observers = new Observers();
  const windows = new Windows(env);
  const input = new RealInput();
  let listener: ((input: ObservedInput) => void) | undefined;
  let watching: Disposable | undefined;
  /**
   * The right to send input is a lock on a file in the user's temporary folder. The lock ends with its
   * holder.
   */
  let inputLock: Deno.FsFile | undefined;

  /**
   * Starts the input listener before `work`, so that nothing is operated while the stop hotkey would be
   * missed.
   */
  function withListener<T>(work: () => T | Promise<T>): Promise<T> {
    return Promise.try(() => {
      requireAccessibility();
      if (listener) watching ??= watchInput((observed) => listener!(observed));
      return work();
    }) as Promise<T>;
  }

  function releaseInputLock(): void {
    inputLock?.close();
    inputLock = undefined;
  }

  return {
    ...programs,
    screen: () => Promise.try(() => Screen.read().bounds),
    windows: (deadline) => withListener(() => windows.list(deadline)),
    changeWindow: (deadline, window, change) => withListener(() => windows.change(deadline, window, change)),

    tree: (deadline, window) => Promise.try(() => accessibility.read(deadline, window)),
    inspect: (deadline, elements, wanted) =>
      Promise.try(() => accessibility.inspect(deadline, elements, wanted)),
    perform: (deadline, element, action) =>
      Promise.try(() => accessibility.perform(deadline, element, action)),
    table: (deadline, element, rows) => Promise.try(() => accessibility.table(deadline, element, rows)),
    findCover: (deadline, element, probe) =>
      Promise.try(() => accessibility.findCover(deadline, element, probe)),
    waitForChange: (deadline, pids) => observers.waitForChange(deadline, pids),
    inPopup,

    windowAt: (deadline, point) => withListener(() => windows.windowAt(deadline, point)),
    inputGrabbed: () => Promise.try(() => openMenus().length > 0),
    pointer: () => Promise.try(() => Screen.read().toPixel(pointerLocation())),
    input: (deadline, events, window) => withListener(() => input.send(deadline, events, window)),
    type: (deadline, text, window) => withListener(() => input.type(deadline, text, window)),
    release: () => Promise.try(() => input.release()),
    acquireInputLock: () =>
      Promise.try(() => {
        inputLock ??= Deno.openSync(join(env.TMPDIR || "/tmp", "deskhand-input.lock"), {
          create: true,
          write: true,
        });
        if (!inputLock.tryLockSync(true)) releaseInputLock();
        return !!inputLock;
      }),
    releaseInputLock: () =>
      Promise.try(() => {
        if (!input.holding) releaseInputLock();
      }),
    watchInput(newListener) {
      listener = newListener;
    },

    capture,
    readClipboard: () => Promise.try(readClipboard),
    writeClipboard: (_deadline, text) => Promise.try(writeClipboard, text),
    diagnose,

    close: () =>
      Promise.try(() => {
        input.release();
        releaseInputLock();
        for (const part of [watching, observers, accessibility]) part?.[Symbol.dispose]();
      }),
  };
}
