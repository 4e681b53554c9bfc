/** The part of a driver that needs only AT-SPI and `/proc`, and so is the same on X11 and on Wayland. */
import { type Context, NoAnswer, sleep, timeLeft } from "../../core/deadline.ts";
import type { Driver, Programs, WindowInfo } from "../../core/driver.ts";
import { descendants } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import { type Finding, finding } from "../../core/finding.ts";
import { connectAccessibilityBus } from "../dbus/buses.ts";
import { explainBlindness, launch, processStatus } from "../linux/processes.ts";
import { Accessibility } from "./accessibility.ts";
import { perform } from "./actions.ts";
import type { App } from "./app.ts";
import { coverOf } from "./cover.ts";
import { lineage } from "./node.ts";
import { Registry } from "./registry.ts";
import { readTable } from "./values.ts";

export interface Atspi {
  methods:
    & Programs
    & Pick<Driver, "tree" | "inspect" | "perform" | "table" | "cover" | "changed" | "inPopup">;
  accessibility: Accessibility;
  /** None without the bus: windows can be listed all the same, and reading their elements says what is missing. */
  apps(context: Context): Promise<App[]>;
  /** The bus, if it has been reached before. */
  connected(): Promise<Registry | undefined>;
  diagnose(context: Context): Promise<Finding>;
  close(): Promise<void>;
}

/** `windows` gives all that exist now. For `advertised`, see `connectAccessibilityBus`. */
export function atspi(
  env: Record<string, string>,
  windows: (context: Context) => Promise<WindowInfo[]>,
  advertised: () => boolean,
): Atspi {
  const accessibility = new Accessibility();
  let connecting: Promise<Registry> | undefined;

  async function registry(context: Context): Promise<Registry> {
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

  async function connected(): Promise<Registry | undefined> {
    const found = await connecting?.catch(() => undefined);
    return found?.bus.open ? found : undefined;
  }

  const methods: Atspi["methods"] = {
    opener: "xdg-open",
    isRunning: (pid) => processStatus(pid).running,
    launch: (command, args, options) => Promise.try(launch, command, args, options),

    async tree(context, window) {
      const apps = await (await registry(context)).appsOf(context, window.pid);
      for (const app of apps) {
        const root = await accessibility.read(context, app, window, await windows(context));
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
      const open = wanted.bounds || wanted.visible ? await windows(context) : [];
      return await accessibility.inspect(context, elements, wanted, open);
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
      const found = await connected();
      await (found?.changed(context, pids) ?? sleep(timeLeft(context), context.signal));
    },

    inPopup: (element) => lineage(accessibility.get(element).node).some(({ popup }) => popup),
  };

  return {
    methods,
    accessibility,
    connected,
    apps: (context) =>
      registry(context).then((found) => found.apps(context)).catch((error) => {
        if (error instanceof AgentError && !(error instanceof NoAnswer) && !context.signal.aborted) return [];
        throw error;
      }),
    diagnose: (context) =>
      finding(
        "accessibility bus",
        async () => `${(await (await registry(context)).apps(context)).length} programs on it`,
      ),
    close: async () => await (await connecting?.catch(() => undefined))?.close(),
  };
}
