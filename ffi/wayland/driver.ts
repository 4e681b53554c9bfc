import type { Deadline } from "../../core/deadline.ts";
import type { Driver } from "../../core/driver.ts";
import { descendants } from "../../core/element.ts";
import { type Finding, runCheck } from "../../core/finding.ts";
import { perform } from "../atspi/actions.ts";
import { createAtspi } from "../atspi/atspi.ts";
import { ScreenCapture } from "./capture.ts";
import { readClipboard, writeClipboard } from "./clipboard.ts";
import { dropDownButton, findOrigin, opensPopup, toScreenCoordinates } from "./coordinates.ts";
import { runHelper } from "./helpers.ts";
import { RealInput } from "./input.ts";
import { readScreenBounds } from "./screen.ts";
import { infoOf } from "./surface.ts";
import { unlistedClients } from "./unlisted-clients.ts";
import { POSITIONS_UNKNOWN, Windows } from "./windows.ts";

const CANNOT_WATCH_INPUT = "Wayland shows no program the input of others";

/** The driver for a Wayland session. It connects to each part on first use. */
export function waylandDriver(env: Record<string, string>): Driver {
  const windows: Windows = new Windows(env, (deadline) => elements.apps(deadline));
  const elements = createAtspi(env, (deadline) => windows.withPossiblePopups(deadline), () => false);
  const { accessibility, methods } = elements;
  const input = new RealInput(env, windows);
  const screenCapture = new ScreenCapture(env);
  /** In a session without a keyboard nothing can have the focus, so the virtual keyboard must exist first. */
  const ensureDevices = (deadline: Deadline): Promise<unknown> => input.devices(deadline);

  async function diagnose(deadline: Deadline): Promise<Finding[]> {
    const display = await runCheck("display", async () => {
      const { width, height } = await readScreenBounds(deadline, env);
      return `Wayland, ${env.WAYLAND_DISPLAY}, ${width}×${height}`;
    });
    const findings = [display, await elements.diagnose(deadline)];
    const checks: Record<string, () => string | Promise<string>> = {
      "window list": async () => {
        await windows.list(deadline);
        return windows.sway
          ? "from sway, with places and focus"
          : "programs with accessibility, and X11 ones; only a person can activate, move or resize a native window";
      },
      pointer: () =>
        windows.sway
          ? "a virtual one; items of menus are clicked through accessibility"
          : `refused, as ${POSITIONS_UNKNOWN}; clicks go through accessibility`,
      keys: async () => {
        const devices = await input.devices(deadline);
        return `${await devices.describe(deadline)}; only to the window with the focus`;
      },
      capture: async () => {
        const method = await screenCapture.describe(deadline);
        return windows.sway ? method : `${method}; the whole screen only, and nothing is found by sight`;
      },
      clipboard: async () => {
        await runHelper(deadline, env, { goal: "use the clipboard", command: ["wl-paste", "--version"] });
        return "by wl-clipboard";
      },
      brakes: () =>
        `no hotkeys, no pause when you take over and no recording, as ${CANNOT_WATCH_INPUT}; stop with Ctrl+C`,
    };
    if (display.ok) {
      for (const [subject, check] of Object.entries(checks)) findings.push(await runCheck(subject, check));
    }
    return findings;
  }

  return {
    ...methods,
    screen: (deadline) => readScreenBounds(deadline, env),
    windows: async (deadline) => (await windows.list(deadline)).map(infoOf),
    async changeWindow(deadline, window, change) {
      if (change.kind === "activate") await ensureDevices(deadline);
      await windows.change(deadline, window, change);
    },
    ...windows.sway ? {} : { unlistedClients: () => unlistedClients(env) },

    async tree(deadline, window, options) {
      // A window is matched to its accessible object by geometry, so the bounds must be in the program's terms.
      const surface = (await windows.list(deadline)).find(({ id }) => id === window.id);
      const defaultBounds = surface?.x11 ? window.bounds : { ...window.bounds, x: 0, y: 0 };
      const root = await methods.tree(
        deadline,
        { ...window, bounds: surface?.frame?.area ?? defaultBounds },
        options,
      );
      if ("noTree" in root) return root;
      const tree = accessibility.find(root.id)?.tree;
      if (tree) {
        const menus = descendants(tree.frame).filter(({ popup }) => popup);
        windows.recordMenus(window.id, tree.app, menus);
      }
      return root;
    },

    async inspect(deadline, ids, wanted) {
      if (!wanted.bounds && !wanted.visible && !wanted.actions) {
        return await methods.inspect(deadline, ids, wanted);
      }
      const all = await windows.list(deadline);
      const trees = new Set(ids.flatMap((id) => accessibility.find(id)?.tree ?? []));
      const origins = (await Promise.all([...trees].map((tree) => {
        const window = all.find(({ id }) => id === tree.window.id);
        return window ? findOrigin(deadline, tree, window) : undefined;
      }))).filter((origin) => origin !== undefined);
      const found = await accessibility.inspect(deadline, ids, wanted, origins.map(({ window }) => window));
      return found.map((details, index) => {
        const { tree, node } = accessibility.find(ids[index]) ?? {};
        const origin = origins.find(({ window }) => window.id === tree?.window.id);
        return details && node && origin ? toScreenCoordinates(details, node, origin) : undefined;
      });
    },

    async findCover(deadline, element, probe) {
      const { tree } = accessibility.get(element);
      const surface = probe && (await windows.list(deadline)).find(({ id }) => id === tree.window.id);
      const { window, shift } = surface ? await findOrigin(deadline, tree, surface) : {};
      if (!probe || !window || !shift) return await methods.findCover(deadline, element);
      const point = { x: probe.point.x - shift.x, y: probe.point.y - shift.y };
      return await accessibility.findCover(deadline, element, { ...probe, point }, [window]);
    },

    async perform(deadline, element, action) {
      if (action.kind === "focus") await ensureDevices(deadline);
      const { tree: { app, window }, node } = accessibility.get(element);
      if (action.kind === "click" && !windows.sway && opensPopup(node)) {
        await input.prepareForMenu(deadline, window.id);
      }
      const button = action.kind === "click" ? dropDownButton(app, node) : undefined;
      return await perform(deadline, app, button ?? node, action);
    },

    windowAt: (deadline, point) => windows.windowAt(deadline, point),
    inputGrabbed: async (deadline) => (await windows.list(deadline)).some(({ kind }) => kind === "popup"),
    pointer: () => Promise.resolve(input.position),
    input: (deadline, events, window) => input.send(deadline, events, window),
    type: (deadline, text, window) => input.type(deadline, text, window),
    checkTypable: async (deadline, text) => (await input.devices(deadline)).check(deadline, new Set(text)),
    release: () => input.release(),
    acquireInputLock: () => Promise.try(() => input.claim()),
    releaseInputLock: () => Promise.try(() => input.yield()),
    watchInput() {},
    cannotWatchInput: CANNOT_WATCH_INPUT,

    async capture(deadline, area) {
      if (windows.sway) await windows.listWhenStable(deadline);
      return await screenCapture.capture(deadline, area);
    },
    readClipboard: (deadline) => readClipboard(deadline, env),
    writeClipboard: (deadline, text) => writeClipboard(deadline, env, text),
    diagnose,

    async close() {
      await input.close();
      screenCapture.close();
      windows.close();
      await elements.close();
    },
  };
}
