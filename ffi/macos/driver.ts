/** The driver for macOS. Its calls block, and it loads the system's frameworks on first use. */
import { join } from "node:path";
import type { Deadline } from "../../core/deadline.ts";
import type { Driver } from "../../core/driver.ts";
import { hasCode } from "../../core/errors.ts";
import { Accessibility } from "./accessibility.ts";
import { capture, captureWindow } from "./capture.ts";
import { readClipboard, writeClipboard } from "./clipboard.ts";
import { diagnose } from "./diagnose.ts";
import { pointerLocation, RealInput } from "./input.ts";
import { Observers } from "./observers.ts";
import { programs } from "./programs.ts";
import { requestRight, requireAccessibility, type Right } from "./rights.ts";
import { Screen } from "./screen.ts";
import { menuItemsWithShortcut } from "./shortcuts.ts";
import { openMenus } from "./surfaces.ts";
import { inPopup } from "./tree.ts";
import { requireInputMonitoring, watchInput } from "./watch.ts";
import { WindowChanges } from "./window-changes.ts";
import { Windows } from "./windows.ts";

export function macosDriver(env: Record<string, string>): Driver {
  const accessibility = new Accessibility();
  const observers = new Observers();
  const windows = new Windows(env);
  const input = new RealInput();
  const changes = new WindowChanges();
  const requestedRights = new Set<Right>();
  let listeners: Parameters<Driver["watchInput"]> | undefined;
  let watching: Disposable | undefined;
  /**
   * The right to send input is a lock on a file in the user's temporary folder. The lock ends with its
   * holder.
   */
  let inputLock: Deno.FsFile | undefined;

  /** Runs `work`. The first time that it fails for lack of the permission, macOS shows its prompt. */
  async function needing<T>(right: Right, work: () => T | Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (hasCode(error, "denied") && !requestedRights.has(right)) {
        requestedRights.add(right);
        requestRight(right);
      }
      throw error;
    }
  }

  /**
   * Starts the input listener before `work`, so that nothing is operated while the stop hotkey would be
   * missed.
   */
  async function withListener<T>(deadline: Deadline, work: () => T | Promise<T>): Promise<T> {
    await needing("Accessibility", requireAccessibility);
    if (listeners && !watching) {
      await needing("Input Monitoring", () => requireInputMonitoring(deadline));
      watching ??= watchInput((observed) => listeners![0](observed), (line) => listeners![1]?.(line));
    }
    return await work();
  }

  function releaseInputLock(): void {
    inputLock?.close();
    inputLock = undefined;
  }

  return {
    ...programs,
    screen: () => Promise.try(() => Screen.read().bounds),
    windows: (deadline) => withListener(deadline, () => windows.list(deadline)),
    changeWindow: (deadline, window, change) =>
      withListener(deadline, () => changes.apply(deadline, window, change)),

    tree: (deadline, window, options = {}) =>
      Promise.try(() => accessibility.read(deadline, window, options)),
    inspect: (deadline, elements, wanted) =>
      Promise.try(() => accessibility.inspect(deadline, elements, wanted)),
    perform: (deadline, element, action) =>
      Promise.try(() => accessibility.perform(deadline, element, action)),
    table: (deadline, element, rows) => Promise.try(() => accessibility.table(deadline, element, rows)),
    findCover: (deadline, element, probe) =>
      Promise.try(() => accessibility.findCover(deadline, element, probe)),
    waitForChange: (deadline, pids) => observers.waitForChange(deadline, pids),
    inPopup,
    menuItemsWithShortcut: (deadline, window, keys) =>
      Promise.try(menuItemsWithShortcut, deadline, window, keys),

    windowAt: (deadline, point) => withListener(deadline, () => windows.windowAt(deadline, point)),
    inputGrabbed: () => Promise.try(() => openMenus().length > 0),
    pointer: () => Promise.try(() => Screen.read().toPixel(pointerLocation())),
    input: (deadline, events, window) => withListener(deadline, () => input.send(deadline, events, window)),
    type: (deadline, text, window) => withListener(deadline, () => input.type(deadline, text, window)),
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
    watchInput(...given) {
      listeners = given;
    },

    capture: (deadline, area) => needing("Screen Recording", () => capture(deadline, area)),
    captureWindow: (deadline, window) => needing("Screen Recording", () => captureWindow(deadline, window)),
    readClipboard: () => Promise.try(readClipboard),
    writeClipboard: (_deadline, text) => Promise.try(writeClipboard, text),
    diagnose,

    close: () =>
      Promise.try(() => {
        input[Symbol.dispose]();
        releaseInputLock();
        for (const part of [watching, observers, accessibility]) part?.[Symbol.dispose]();
      }),
  };
}
