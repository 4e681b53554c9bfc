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
import { needAccessibility } from "./rights.ts";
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
  /** The right to send input is a lock on a file in the user's own temporary folder. It ends with its holder. */
  let claim: Deno.FsFile | undefined;

  /** Nothing is worked while the stop hotkey could not be heard. */
  function watched<T>(work: () => T | Promise<T>): Promise<T> {
    return Promise.try(() => {
      needAccessibility();
      if (listener) watching ??= watchInput((seen) => listener!(seen));
      return work();
    }) as Promise<T>;
  }

  function unclaim(): void {
    claim?.close();
    claim = undefined;
  }

  return {
    ...programs,
    screen: () => Promise.try(() => Screen.read().bounds),
    windows: (deadline) => watched(() => windows.list(deadline)),
    changeWindow: (deadline, window, change) => watched(() => windows.change(deadline, window, change)),

    tree: (deadline, window) => Promise.try(() => accessibility.read(deadline, window)),
    inspect: (deadline, elements, wanted) =>
      Promise.try(() => accessibility.inspect(deadline, elements, wanted)),
    perform: (deadline, element, action) =>
      Promise.try(() => accessibility.perform(deadline, element, action)),
    table: (deadline, element, rows) => Promise.try(() => accessibility.table(deadline, element, rows)),
    cover: (deadline, element) => Promise.try(() => accessibility.cover(deadline, element)),
    changed: (deadline, pids) => observers.changed(deadline, pids),
    inPopup,

    windowAt: (deadline, point) => watched(() => windows.at(deadline, point)),
    inputGrabbed: () => Promise.try(() => openMenus().length > 0),
    pointer: () => Promise.try(() => Screen.read().pixel(pointerLocation())),
    input: (deadline, events, window) => watched(() => input.send(deadline, events, window)),
    type: (deadline, text, window) => watched(() => input.type(deadline, text, window)),
    release: () => Promise.try(() => input.release()),
    claimInput: () =>
      Promise.try(() => {
        claim ??= Deno.openSync(join(env.TMPDIR || "/tmp", "deskhand-input.lock"), {
          create: true,
          write: true,
        });
        if (!claim.tryLockSync(true)) unclaim();
        return !!claim;
      }),
    yieldInput: () => Promise.try(() => input.holding ? undefined : unclaim()),
    watchInput: (given) => void (listener = given),

    capture,
    readClipboard: () => Promise.try(readClipboard),
    writeClipboard: (_context, text) => Promise.try(writeClipboard, text),
    diagnose,

    close: () =>
      Promise.try(() => {
        input.release();
        unclaim();
        for (const part of [watching, observers, accessibility]) part?.[Symbol.dispose]();
      }),
  };
}
