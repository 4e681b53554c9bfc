import { type Context, NoAnswer, sleep, timeLeft } from "../../base/context.ts";
import { AgentError } from "../../base/errors.ts";
import type { Driver, SeenInput, WindowInfo } from "../../desktop/driver.ts";
import { descendants } from "../../desktop/element.ts";
import { finding } from "../../desktop/finding.ts";
import { Accessibility } from "./accessibility.ts";
import { perform } from "./actions.ts";
import { connectAccessibilityBus } from "./buses.ts";
import { capture } from "./capture.ts";
import { Clipboard } from "./clipboard.ts";
import { coverOf } from "./cover.ts";
import { Damage } from "./damage.ts";
import { checkLibraries, testInput } from "./diagnose.ts";
import { Display } from "./display.ts";
import { RealInput } from "./input.ts";
import { claimInput, yieldInput } from "./input-lock.ts";
import { lineage } from "./node.ts";
import { ancestors, explainBlindness, launch, processStatus } from "./processes.ts";
import { Registry } from "./registry.ts";
import { readTable } from "./values.ts";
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
  const accessibility = new Accessibility();
  let connected: X11 | undefined;
  let watcher: ((input: SeenInput) => void) | undefined;
  const hosts = ancestors();
  let connecting: Promise<Registry> | undefined;
  /** The last list with accessible names added, and the list that it was made from. */
  let listed: WindowInfo[] = [];
  let named = { from: listed, at: 0 };

  async function x11(context: Context): Promise<X11> {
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
    await connected.display.ready(context);
    return connected;
  }

  async function registry(context: Context): Promise<Registry> {
    const advertised = (): boolean =>
      env.DISPLAY === Deno.env.get("DISPLAY") &&
      !!connected?.display.text(connected.display.root, "AT_SPI_BUS");
    const attempt = connecting ??= connectAccessibilityBus(context, env, advertised).then((bus) =>
      new Registry(bus)
    );
    const found = await attempt.catch((error) => {
      connecting = undefined;
      throw error;
    });
    if (found.bus.open) return found;
    if (connecting === attempt) connecting = undefined;
    await found.close();
    return await registry(context);
  }

  return {
    opener: "xdg-open",
    isRunning: (pid) => processStatus(pid).running,
    screen: async (context) => (await x11(context)).windows.screen(),

    async windows(context) {
      const { windows } = await x11(context);
      const now = windows.list();
      if (now === named.from && performance.now() - named.at < NAMES_MS) return listed;
      // Windows can be listed without the bus; reading their elements says that it is missing.
      const apps = await registry(context).then((found) => found.apps(context)).catch((error) => {
        if (error instanceof AgentError && !(error instanceof NoAnswer) && !context.signal.aborted) return [];
        throw error;
      });
      named = { from: windows.list(), at: performance.now() };
      return listed = named.from.map((window) => {
        const names = apps.filter(({ pid, name }) => name && pid === window.pid).map(({ name }) => name);
        const host = hosts.includes(window.pid) || String(xid(window.id)) === env.WINDOWID;
        return { ...window, host, names: [...new Set([...window.names, ...names])] };
      });
    },

    changeWindow: async (context, window, change) => (await x11(context)).windows.change(window, change),
    launch: (command, args, options) => Promise.try(launch, command, args, options),

    async tree(context, window) {
      const apps = await (await registry(context)).appsOf(context, window.pid);
      for (const app of apps) {
        const root = await accessibility.read(context, app, window, (await x11(context)).windows.list());
        if (!root) continue;
        // Without its flag, Chromium shows a frame with nothing in it.
        const hollow = app.toolkit === "chromium" && !root.cut &&
          !descendants(root).some(({ name, cut }) => name || cut);
        return hollow ? explainBlindness(window.pid) : root;
      }
      return apps.length
        ? {
          blind: "The program describes no such window, or several that cannot be told apart.",
          starting: true,
        }
        : explainBlindness(window.pid);
    },

    async inspect(context, elements, wanted) {
      const windows = wanted.bounds || wanted.visible ? (await x11(context)).windows.list() : [];
      return await accessibility.inspect(context, elements, wanted, windows);
    },

    async perform(context, element, action) {
      const { tree, node } = accessibility.get(element);
      return await perform(context, tree.app, node, action);
    },

    async table(context, element, rows) {
      const { tree, node } = accessibility.get(element);
      return await readTable(context, tree.app, node, rows);
    },

    async cover(context, element) {
      const { tree, node } = accessibility.get(element);
      return await coverOf(context, tree, node);
    },

    async changed(context, pids) {
      const found = await connecting?.catch(() => undefined);
      if (!found?.bus.open) return await sleep(timeLeft(context), context.signal);
      await found.changed(context, pids);
    },

    async redrawn(context, areas) {
      const damage = connected && (connected.damage ??= Damage.open(connected.display));
      await (damage?.reached(context, areas) ?? sleep(timeLeft(context), context.signal));
    },

    windowAt: async (context, point) => (await x11(context)).windows.at(point),
    inPopup: (element) => lineage(accessibility.get(element).node).some(({ popup }) => popup),
    inputGrabbed: async (context) => (await x11(context)).windows.grabbed(),
    pointer: async (context) => (await x11(context)).input.position(),
    input: async (context, events, window) => (await x11(context)).input.send(context, events, window),
    type: async (context, text, window) => (await x11(context)).input.type(context, text, window),
    release: () => Promise.try(() => connected?.input.release()),
    claimInput: async (context) => claimInput((await x11(context)).display),
    yieldInput: () =>
      Promise.try(() =>
        connected?.display.alive && !connected.input.holding ? yieldInput(connected.display) : undefined
      ),
    watchInput: (listener) => void (watcher = listener),

    capture: async (context, area) => capture((await x11(context)).display, area),
    readClipboard: async (context) => (await x11(context)).clipboard.read(context),
    writeClipboard: async (context, text) => (await x11(context)).clipboard.write(text),

    async diagnose(context, { inputTest }) {
      const findings = [
        await finding("libraries", checkLibraries),
        await finding("display", async () => {
          const { width, height } = (await x11(context)).windows.screen();
          const wayland = env.WAYLAND_DISPLAY
            ? "; this is a Wayland session, so only its X11 windows are seen"
            : "";
          return `${env.DISPLAY}, ${width}×${height}${wayland}`;
        }),
        await finding(
          "accessibility bus",
          async () => `${(await (await registry(context)).apps(context)).length} programs on it`,
        ),
      ];
      if (inputTest && connected) {
        findings.push(await finding("input", () => testInput(context, connected!.display, connected!.input)));
      }
      return findings;
    },

    async close() {
      connected?.input.release();
      await connected?.clipboard.close();
      connected?.display.close();
      await (await connecting?.catch(() => undefined))?.close();
    },
  };
}
