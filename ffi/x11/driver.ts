import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Driver, ObservedInput, WindowInfo } from "../../core/driver.ts";
import { finding } from "../../core/finding.ts";
import { atspi } from "../atspi/atspi.ts";
import { ancestors } from "../linux/processes.ts";
import { capture } from "./capture.ts";
import { Clipboard } from "./clipboard.ts";
import { Damage } from "./damage.ts";
import { checkLibraries, testInput } from "./diagnose.ts";
import { Display } from "./display.ts";
import { claimInput, yieldInput } from "./input-lock.ts";
import { RealInput } from "./input.ts";
import { SnapshotCache } from "./snapshot-cache.ts";
import { watchInput } from "./watch.ts";
import { Windows, xid } from "./windows.ts";

/** A program may join the bus after its window shows, so accessible names are asked again this often. */
const NAMES_MS = 500;

interface X11 {
  display: Display;
  windows: Windows;
  input: RealInput;
  clipboard: Clipboard;
  damage?: Damage;
}

/** The driver for X11 and AT-SPI. It connects to each on first use. */
export function linuxDriver(env: Record<string, string>): Driver {
  let connected: X11 | undefined;
  let watcher: ((input: ObservedInput) => void) | undefined;
  const hosts = ancestors();
  const readings = new SnapshotCache();
  /** The last list with accessible names added, and the list that it was made from. */
  let listed: WindowInfo[] = [];
  let named = { from: listed, at: 0 };

  async function x11(deadline: Deadline): Promise<X11> {
    if (!connected) {
      const display = new Display(env);
      const windows = new Windows(display);
      watchInput(display, () => connected!.input.position(), (input) => watcher?.(input));
      connected = {
        display,
        windows,
        input: new RealInput(display, windows),
        clipboard: new Clipboard(display),
      };
    }
    await connected.display.ready(deadline);
    return connected;
  }

  const elements = atspi(
    env,
    async (deadline) => (await x11(deadline)).windows.list(),
    () =>
      env.DISPLAY === Deno.env.get("DISPLAY") &&
      !!connected?.display.text(connected.display.root, "AT_SPI_BUS"),
  );

  return {
    ...elements.methods,
    screen: async (deadline) => (await x11(deadline)).windows.screen(),

    async windows(deadline) {
      const { windows } = await x11(deadline);
      const now = windows.list();
      if (now === named.from && performance.now() - named.at < NAMES_MS) return listed;
      const apps = await elements.apps(deadline);
      named = { from: windows.list(), at: performance.now() };
      return listed = named.from.map((window) => {
        const names = apps.filter(({ pid, name }) => name && pid === window.pid).map(({ name }) => name);
        const host = hosts.includes(window.pid) || String(xid(window.id)) === env.WINDOWID;
        return { ...window, host, names: [...new Set([...window.names, ...names])] };
      });
    },

    changeWindow: async (deadline, window, change) => (await x11(deadline)).windows.change(window, change),

    async redrawn(deadline, areas) {
      const damage = connected && (connected.damage ??= Damage.open(connected.display));
      await (damage?.reached(deadline, areas) ?? sleep(deadline.remaining(), deadline.signal));
    },

    async cachedRead(deadline, window, kind, read) {
      const { display, windows } = connected ?? await x11(deadline);
      const damage = connected!.damage ??= Damage.open(display);
      const registry = await elements.connected();
      if (!damage || !registry) return await read();
      const ready = (): Promise<void> => display.ready(deadline);
      return await readings.get(deadline, window, kind, read, { windows, damage, registry, ready });
    },

    windowAt: async (deadline, point) => (await x11(deadline)).windows.at(point),
    inputGrabbed: async (deadline) => (await x11(deadline)).windows.grabbed(),
    pointer: async (deadline) => (await x11(deadline)).input.position(),
    input: async (deadline, events, window) => (await x11(deadline)).input.send(deadline, events, window),
    type: async (deadline, text, window) => (await x11(deadline)).input.type(deadline, text, window),
    release: () => Promise.try(() => connected?.input.release()),
    claimInput: async (deadline) => claimInput((await x11(deadline)).display),
    yieldInput: () =>
      Promise.try(() =>
        connected?.display.alive && !connected.input.holding ? yieldInput(connected.display) : undefined
      ),
    watchInput: (listener) => void (watcher = listener),

    capture: async (deadline, area) => capture((await x11(deadline)).display, area),
    readClipboard: async (deadline) => (await x11(deadline)).clipboard.read(deadline),
    writeClipboard: async (deadline, text) => (await x11(deadline)).clipboard.write(text),

    async diagnose(deadline, { inputTest }) {
      const findings = [
        await finding("libraries", checkLibraries),
        await finding("display", async () => {
          const { width, height } = (await x11(deadline)).windows.screen();
          return `${env.DISPLAY}, ${width}×${height}`;
        }),
        await elements.diagnose(deadline),
      ];
      if (inputTest && connected) {
        findings.push(
          await finding("input", () => testInput(deadline, connected!.display, connected!.input)),
        );
      }
      return findings;
    },

    async close() {
      connected?.input.release();
      await connected?.clipboard.close();
      connected?.display.close();
      await elements.close();
    },
  };
}
