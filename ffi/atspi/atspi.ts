/** The part of a driver that needs only AT-SPI and `/proc`, and so is the same on X11 and on Wayland. */
import { BoundedMap } from "../../core/bounded-map.ts";
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Driver, Programs, WindowInfo } from "../../core/driver.ts";
import { descendants } from "../../core/element.ts";
import { AgentError, hasCode, NoAnswer } from "../../core/errors.ts";
import { type Finding, runCheck } from "../../core/finding.ts";
import { connectAccessibilityBus } from "../dbus/buses.ts";
import { explainMissingTree, launch } from "../linux/launch.ts";
import { hasWorkPending, processStatus, procFile } from "../linux/processes.ts";
import { Accessibility } from "./accessibility.ts";
import { perform } from "./actions.ts";
import type { App } from "./app.ts";
import { hasState, selfAndAncestors } from "./node.ts";
import { Registry } from "./registry.ts";
import { readTable } from "./table-texts.ts";
import { TreeReader } from "./tree-reader.ts";

export interface Atspi {
  methods:
    & Programs
    & Pick<Driver, "tree" | "inspect" | "perform" | "table" | "findCover" | "waitForChange" | "inPopup">;
  accessibility: Accessibility;
  /**
   * Lists the programs on the bus, or none if the bus cannot be reached. Windows can still be listed then,
   * and reading their elements reports what is missing.
   */
  apps(deadline: Deadline): Promise<App[]>;
  /** Whether a Swing program calls the dialog modal. Java does not tell that to the window manager. */
  isModalInSwing(deadline: Deadline, dialog: WindowInfo): Promise<boolean>;
  /** Returns the registry if the bus is already connected. This never starts a connection. */
  connectedRegistry(): Promise<Registry | undefined>;
  diagnose(deadline: Deadline): Promise<Finding>;
  close(): Promise<void>;
}

const MODALITY_WAIT_MS = 500;
const MAX_REMEMBERED_DIALOGS = 200;

/** Returns `undefined` while the program does not describe the dialog. */
async function readModality(
  deadline: Deadline,
  app: App,
  { title }: WindowInfo,
): Promise<boolean | undefined> {
  if (!procFile(app.pid, "maps").includes("libatk-wrapper")) return false;
  await app.initialize(deadline);
  const tops = (await new TreeReader(deadline, app).readTopLevels()).filter(({ name }) => name === title);
  return tops.length ? tops.some((top) => hasState(top, "modal")) : undefined;
}

/** `listWindows` returns all current windows. For `displayHasBus`, see `connectAccessibilityBus`. */
export function createAtspi(
  env: Record<string, string>,
  listWindows: (deadline: Deadline) => Promise<WindowInfo[]>,
  displayHasBus: () => boolean,
): Atspi {
  const accessibility = new Accessibility();
  const swingModality = new BoundedMap<string, boolean>(MAX_REMEMBERED_DIALOGS);
  let connecting: Promise<Registry> | undefined;

  /** Connects on first use, and again after the connection has failed or ended. */
  async function getRegistry(deadline: Deadline): Promise<Registry> {
    connecting ??= connectAccessibilityBus(deadline, env, displayHasBus).then((bus) => new Registry(bus));
    const attempt = connecting;
    let registry: Registry;
    try {
      registry = await attempt;
    } catch (error) {
      connecting = undefined;
      throw error;
    }
    if (registry.bus.open) return registry;
    if (connecting === attempt) connecting = undefined;
    await registry.close();
    return await getRegistry(deadline);
  }

  async function connectedRegistry(): Promise<Registry | undefined> {
    const registry = await connecting?.catch(() => undefined);
    return registry?.bus.open ? registry : undefined;
  }

  async function listApps(deadline: Deadline): Promise<App[]> {
    const registry = await getRegistry(deadline);
    return await registry.apps(deadline);
  }

  const methods: Atspi["methods"] = {
    opener: "xdg-open",
    isRunning: (pid) => processStatus(pid).running,
    isBusy: hasWorkPending,
    launch: (command, args, options) => Promise.try(launch, command, args, options),

    async tree(deadline, window, options) {
      const registry = await getRegistry(deadline);
      const apps = await registry.appsOf(deadline, window.pid);
      for (const app of apps) {
        const root = await accessibility.read(deadline, app, window, await listWindows(deadline), options);
        if (!root) continue;
        // Without its flag, Chromium shows a frame with nothing in it.
        const isEmptyFrame = app.toolkit === "chromium" && !root.cut &&
          !descendants(root).some(({ name, cut }) => name || cut);
        return isEmptyFrame ? explainMissingTree(window.pid) : root;
      }
      if (!apps.length) return explainMissingTree(window.pid);
      return {
        noTree: "The program describes no such window, or several that cannot be told apart.",
        starting: true,
      };
    },

    async inspect(deadline, elements, wanted) {
      const { bounds, visible, toggles, actions } = wanted;
      const open = bounds || visible || toggles || actions ? await listWindows(deadline) : [];
      return await accessibility.inspect(deadline, elements, wanted, open);
    },

    async perform(deadline, element, action) {
      const { tree, node } = accessibility.get(element);
      return await perform(deadline, tree.app, node, action);
    },

    async table(deadline, element, part) {
      const { tree, node } = accessibility.get(element);
      return node.rows && await readTable(deadline, tree.app, node, part);
    },

    async findCover(deadline, element, probe) {
      return await accessibility.findCover(
        deadline,
        element,
        probe,
        probe ? await listWindows(deadline) : [],
      );
    },

    async waitForChange(deadline, pids) {
      const registry = await connectedRegistry();
      if (registry) await registry.waitForEvent(deadline, pids);
      else await sleep(deadline.remaining(), deadline.signal);
    },

    inPopup: (element) => selfAndAncestors(accessibility.get(element).node).some(({ popup }) => popup),
  };

  return {
    methods,
    accessibility,
    connectedRegistry,
    async isModalInSwing(deadline, dialog) {
      const known = swingModality.get(dialog.id);
      if (known !== undefined) return known;
      const [app] = await (await connectedRegistry())?.appsOf(deadline, dialog.pid) ?? [];
      if (!app) return false;
      try {
        const isModal = await readModality(deadline.child(MODALITY_WAIT_MS), app, dialog);
        if (isModal !== undefined) swingModality.set(dialog.id, isModal);
        return isModal ?? false;
      } catch (error) {
        // A program that is busy or gone must not keep the windows from being listed.
        if (error instanceof NoAnswer || hasCode(error, "gone")) return false;
        throw error;
      }
    },
    async apps(deadline) {
      try {
        return await listApps(deadline);
      } catch (error) {
        if (!(error instanceof AgentError) || error instanceof NoAnswer || deadline.signal.aborted) {
          throw error;
        }
        return [];
      }
    },
    diagnose: (deadline) =>
      runCheck("accessibility bus", async () => `${(await listApps(deadline)).length} programs on it`),
    async close() {
      const registry = await connecting?.catch(() => undefined);
      await registry?.close();
    },
  };
}
