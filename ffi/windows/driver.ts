import type { Driver, SeenInput } from "../../core/driver.ts";
import { changeWindow } from "./changes.ts";
import { readClipboard, writeClipboard } from "./clipboard.ts";
import { diagnose } from "./diagnose.ts";
import { Elements } from "./elements.ts";
import { inputOf } from "./handles.ts";
import { claimInput, yieldInput } from "./input-lock.ts";
import { pointerPosition, RealInput } from "./input.ts";
import { programs } from "./programs.ts";
import { capture, usePhysicalPixels, virtualScreen } from "./screen.ts";
import { user32 } from "./symbols.ts";
import { watchInput } from "./watch.ts";
import { listWindows, windowAt } from "./windows.ts";

/** The driver for Win32 and UI Automation. A process has one desktop there, whatever its variables say. */
export function windowsDriver(_env: Record<string, string>): Driver {
  const input = new RealInput();
  const elements = new Elements();
  let connected = false;
  let watcher: ((input: SeenInput) => void) | undefined;
  let watching: Disposable | undefined;

  function connect(): void {
    if (!connected) usePhysicalPixels();
    connected = true;
    if (watcher) watching ??= watchInput((seen) => watcher?.(seen));
  }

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

    tree: call((context, window) => elements.tree(context, window)),
    inspect: call((context, ids, wanted) => elements.inspect(context, ids, wanted)),
    perform: call((context, id, action) => elements.of(id).perform(context, id, action)),
    table: call((context, id, rows) => elements.of(id).table(context, id, rows)),
    cover: call((context, id) => elements.of(id).cover(context, id)),
    changed: call((context, pids) => elements.automation.changed(context, pids)),
    inPopup: (id) => elements.of(id).inPopup(id),

    windowAt: call((_context, point) => windowAt(point)),
    inputGrabbed: call(() => inputOf(user32().GetForegroundWindow()).grabbed),
    pointer: call(pointerPosition),
    input: call((context, events, window) => input.send(context, events, window)),
    type: call((context, text, window) => input.type(context, text, window)),
    release: () => Promise.try(() => input.release()),
    claimInput: call(claimInput),
    yieldInput: () => Promise.try(() => input.holding ? undefined : yieldInput()),
    watchInput(listener) {
      watcher = listener;
      if (connected) connect();
    },

    capture: call((_context, area) => capture(area)),
    readClipboard: call(readClipboard),
    writeClipboard: call(writeClipboard),
    diagnose: call((context, { inputTest }) => diagnose(context, inputTest ? input : undefined)),

    async close() {
      input.release();
      yieldInput();
      watching?.[Symbol.dispose]();
      await elements.automation.close();
    },
  };
}
