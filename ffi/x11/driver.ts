import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Driver, ObservedInput, WindowInfo } from "../../core/driver.ts";
import { runCheck } from "../../core/finding.ts";
import { type Point, relativeTo } from "../../core/geometry.ts";
import { createAtspi } from "../atspi/atspi.ts";
import { ancestors, parentPid } from "../linux/processes.ts";
import { capture } from "./capture.ts";
import { Clipboard } from "./clipboard.ts";
import { Damage } from "./damage.ts";
import { checkLibraries, testInput } from "./diagnose.ts";
import { Display } from "./display.ts";
import { becomesIdle } from "./idle.ts";
import { acquireInputLock, releaseInputLock } from "./input-lock.ts";
import { RealInput } from "./input.ts";
import { SnapshotCache } from "./snapshot-cache.ts";
import { watchInput } from "./watch.ts";
import { Windows, xid } from "./windows.ts";

/** A program may join the bus after its window appears, so accessible names are read again this often. */
const NAMES_REFRESH_MS = 500;

interface X11 {
  display: Display;
  windows: Windows;
  input: RealInput;
  clipboard: Clipboard;
  primarySelection: Clipboard;
  damage?: Damage;
}

/** Starts tracking damage on first use. Returns `undefined` where damage cannot be tracked. */
function damageOf(connection: X11): Damage | undefined {
  connection.damage ??= Damage.open(connection.display);
  return connection.damage;
}

/** Marks the dialog of a helper with the program that has started the helper and owns the dialog. */
function withMainProgram(window: WindowInfo, windows: WindowInfo[]): WindowInfo {
  const owner = windows.find(({ id }) => id === window.owner);
  if (!owner || owner.pid === window.pid || owner.host || parentPid(window.pid) !== owner.pid) return window;
  return { ...window, mainPid: owner.pid };
}

/** The driver for X11 and AT-SPI. It connects to each on first use. */
export function x11Driver(env: Record<string, string>): Driver {
  let connected: X11 | undefined;
  let inputListener: ((input: ObservedInput) => void) | undefined;
  const ancestorPids = ancestors();
  const snapshotCache = new SnapshotCache();
  /** The last window list with accessible names added, the list that it was made from, and when that was. */
  let lastList: { windows: WindowInfo[]; source: WindowInfo[]; madeAt: number } | undefined;

  /** Where the window of the last action was at its end, unless anything has been sent since. */
  let cornerAfterAction: Point | undefined;

  /** Connects on first use, and makes sure that the server answers. */
  async function connect(deadline: Deadline): Promise<X11> {
    if (!connected) {
      const display = new Display(env);
      const windows = new Windows(display);
      watchInput(display, () => connected!.input.position(), (input) => inputListener?.(input));
      connected = {
        display,
        windows,
        input: new RealInput(display, windows),
        clipboard: new Clipboard(display, "CLIPBOARD"),
        primarySelection: new Clipboard(display, "PRIMARY"),
      };
    }
    await connected.display.sync(deadline);
    return connected;
  }

  async function inputForSending(deadline: Deadline): Promise<RealInput> {
    cornerAfterAction = undefined;
    return (await connect(deadline)).input;
  }

  const elements = createAtspi(
    env,
    async (deadline) => (await connect(deadline)).windows.list(),
    () =>
      env.DISPLAY === Deno.env.get("DISPLAY") &&
      !!connected?.display.text(connected.display.root, "AT_SPI_BUS"),
  );

  return {
    ...elements.methods,
    perform(deadline, element, action) {
      cornerAfterAction = undefined;
      return elements.methods.perform(deadline, element, action);
    },
    screen: async (deadline) => (await connect(deadline)).windows.screen(),

    async windows(deadline) {
      const { windows } = await connect(deadline);
      const current = windows.list();
      if (current === lastList?.source && performance.now() - lastList.madeAt < NAMES_REFRESH_MS) {
        return lastList.windows;
      }
      const apps = await elements.apps(deadline);
      const source = windows.list();
      const withNames = await Promise.all(source.map(async (window) => {
        const names = apps.filter(({ pid, name }) => name && pid === window.pid).map(({ name }) => name);
        const host = ancestorPids.includes(window.pid) || String(xid(window.id)) === env.WINDOWID;
        const modal = window.modal ||
          window.kind === "dialog" && await elements.isModalInSwing(deadline, window);
        return { ...window, host, modal, names: [...new Set([...window.names, ...names])] };
      }));
      const listed = withNames.map((window) => withMainProgram(window, withNames));
      lastList = { windows: listed, source, madeAt: performance.now() };
      return listed;
    },

    changeWindow: async (deadline, window, change) =>
      (await connect(deadline)).windows.change(window, change),

    async waitForRedraw(deadline, areas) {
      const damage = connected ? damageOf(connected) : undefined;
      if (damage) await damage.waitForDrawing(deadline, areas);
      else await sleep(deadline.remaining(), deadline.signal);
    },

    waitUntilIdle: async (deadline, window) =>
      (await connect(deadline)).windows.waitUntilDrawn(deadline, xid(window)),

    becomesIdle: async (deadline, pids) => becomesIdle(deadline, await connect(deadline), pids),

    async undrawnSince(deadline, window, area) {
      const { windows, damage } = await connect(deadline);
      const corner = windows.corner(xid(window));
      if (!corner || corner.x !== cornerAfterAction?.x || corner.y !== cornerAfterAction.y) return undefined;
      return damage?.undrawnSince(xid(window), relativeTo(area, corner));
    },

    async cachedRead(deadline, window, kind, read) {
      const connection = connected ?? await connect(deadline);
      const { display, windows } = connection;
      const damage = damageOf(connection);
      const registry = await elements.connectedRegistry();
      if (!damage || !registry) return await read();
      const sync = (): Promise<void> => display.sync(deadline);
      return await snapshotCache.get(deadline, window, kind, read, { windows, damage, registry, sync });
    },

    windowAt: async (deadline, point) => (await connect(deadline)).windows.windowAt(point),
    inputGrabbed: async (deadline) => (await connect(deadline)).windows.isPointerGrabbed(),
    pointer: async (deadline) => (await connect(deadline)).input.position(),
    input: async (deadline, events, window) =>
      (await inputForSending(deadline)).send(deadline, events, window),
    type: async (deadline, text, window) => (await inputForSending(deadline)).type(deadline, text, window),
    release: () => Promise.try(() => connected?.input.release()),
    acquireInputLock: async (deadline) => acquireInputLock((await connect(deadline)).display),
    releaseInputLock: () =>
      Promise.try(() => {
        if (!connected?.display.alive || connected.input.holding) return;
        connected.input.endAction();
        releaseInputLock(connected.display);
        const { lastWindow } = connected.input;
        if (!lastWindow) return;
        damageOf(connected)?.collectDrawing(xid(lastWindow));
        cornerAfterAction = connected.windows.corner(xid(lastWindow));
      }),
    watchInput(listener) {
      inputListener = listener;
    },

    capture: async (deadline, area) => capture((await connect(deadline)).display, area),
    readClipboard: async (deadline) => (await connect(deadline)).clipboard.read(deadline),
    writeClipboard: async (deadline, text) => (await connect(deadline)).clipboard.write(text),

    async offerPrimarySelection(deadline, text) {
      const { primarySelection } = await connect(deadline);
      if (text === undefined) primarySelection.withdraw();
      else primarySelection.write(text);
    },

    async diagnose(deadline, { inputTest }) {
      const findings = [
        await runCheck("libraries", checkLibraries),
        await runCheck("display", async () => {
          const { width, height } = (await connect(deadline)).windows.screen();
          return `${env.DISPLAY}, ${width}×${height}`;
        }),
        await elements.diagnose(deadline),
      ];
      if (inputTest && connected) {
        findings.push(
          await runCheck("input", () => testInput(deadline, connected!.display, connected!.input)),
        );
      }
      return findings;
    },

    async close() {
      await connected?.input.close();
      await connected?.clipboard.close();
      connected?.display.close();
      await elements.close();
    },
  };
}
