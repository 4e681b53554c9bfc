/** The part of a driver that needs only AT-SPI and `/proc`, and so is the same on X11 and on Wayland. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Driver, Programs, WindowInfo } from "../../core/driver.ts";
import { descendants } from "../../core/element.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { type Finding, finding } from "../../core/finding.ts";
import { connectAccessibilityBus } from "../dbus/buses.ts";
import { explainMissingTree, launch, processStatus } from "../linux/processes.ts";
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
  apps(deadline: Deadline): Promise<App[]>;
  /** The bus, if it has been reached before. */
  connected(): Promise<Registry | undefined>;
  diagnose(deadline: Deadline): Promise<Finding>;
  close(): Promise<void>;
}

/** `windows` gives all that exist now. For `advertised`, see `connectAccessibilityBus`. */
export function atspi(
  env: Record<string, string>,
  windows: (deadline: Deadline) => Promise<WindowInfo[]>,
  advertised: () => boolean,
): Atspi {
  const accessibility = new Accessibility();
  let connecting: Promise<Registry> | undefined;

  async function registry(deadline: Deadline): Promise<Registry> {
    const attempt = connecting ??= connectAccessibilityBus(deadline, env, advertised).then((bus) =>
      new Registry(bus)
    );
    const found = await attempt.catch((error) => {
      connecting = undefined;
      throw error;
    });
    if (found.bus.open) return found;
    if (connecting === attempt) connecting = undefined;
    await found.close();
    return await registry(deadline);
  }

  async function connected(): Promise<Registry | undefined> {
    const found = await connecting?.catch(() => undefined);
    return found?.bus.open ? found : undefined;
  }

  const methods: Atspi["methods"] = {
    opener: "xdg-open",
    isRunning: (pid) => processStatus(pid).running,
    launch: (command, args, options) => Promise.try(launch, command, args, options),

    async tree(deadline, window) {
      const apps = await (await registry(deadline)).appsOf(deadline, window.pid);
      for (const app of apps) {
        const root = await accessibility.read(deadline, app, window, await windows(deadline));
        if (!root) continue;
        // Without its flag, Chromium shows a frame with nothing in it.
        const hollow = app.toolkit === "chromium" && !root.cut &&
          !descendants(root).some(({ name, cut }) => name || cut);
        return hollow ? explainMissingTree(window.pid) : root;
      }
      return apps.length
        ? {
          noTree: "The program describes no such window, or several that cannot be told apart.",
          starting: true,
        }
        : explainMissingTree(window.pid);
    },

    async inspect(deadline, elements, wanted) {
      const open = wanted.bounds || wanted.visible ? await windows(deadline) : [];
      return await accessibility.inspect(deadline, elements, wanted, open);
    },

    async perform(deadline, element, action) {
      const { tree, node } = accessibility.get(element);
      return await perform(deadline, tree.app, node, action);
    },

    async table(deadline, element, rows) {
      const { tree, node } = accessibility.get(element);
      return await readTable(deadline, tree.app, node, rows);
    },

    async cover(deadline, element) {
      const { tree, node } = accessibility.get(element);
      return await coverOf(deadline, tree, node);
    },

    async changed(deadline, pids) {
      const found = await connected();
      await (found?.changed(deadline, pids) ?? sleep(deadline.remaining(), deadline.signal));
    },

    inPopup: (element) => lineage(accessibility.get(element).node).some(({ popup }) => popup),
  };

  return {
    methods,
    accessibility,
    connected,
    apps: (deadline) =>
      registry(deadline).then((found) => found.apps(deadline)).catch((error) => {
        if (error instanceof AgentError && !(error instanceof NoAnswer) && !deadline.signal.aborted) {
          return [];
        }
        throw error;
      }),
    diagnose: (deadline) =>
      finding(
        "accessibility bus",
        async () => `${(await (await registry(deadline)).apps(deadline)).length} programs on it`,
      ),
    close: async () => await (await connecting?.catch(() => undefined))?.close(),
  };
}
