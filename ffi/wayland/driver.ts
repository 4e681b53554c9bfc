import type { Deadline } from "../../core/deadline.ts";
import type { Driver } from "../../core/driver.ts";
import { descendants } from "../../core/element.ts";
import { type Finding, finding } from "../../core/finding.ts";
import { perform } from "../atspi/actions.ts";
import { atspi } from "../atspi/atspi.ts";
import { Camera } from "./capture.ts";
import { readClipboard, writeClipboard } from "./clipboard.ts";
import { groundOf, openerOf, opensPopup, placed } from "./coordinates.ts";
import { runHelper } from "./helpers.ts";
import { RealInput } from "./input.ts";
import { screenOf } from "./screen.ts";
import { infoOf } from "./surface.ts";
import { unlistedClients } from "./unlisted-clients.ts";
import { NO_PLACES, Windows } from "./windows.ts";

const UNWATCHED = "Wayland shows no program the input of others";

/** The driver for a Wayland session. It connects to each part on first use. */
export function waylandDriver(env: Record<string, string>): Driver {
  const windows: Windows = new Windows(env, (deadline) => elements.apps(deadline));
  const elements = atspi(env, (deadline) => windows.withPossiblePopups(deadline), () => false);
  const { accessibility, methods } = elements;
  const input = new RealInput(env, windows);
  const camera = new Camera(env);
  /** In a session without a keyboard nothing has the focus, so ours must be there first. */
  const plugIn = (deadline: Deadline): Promise<unknown> => input.devices(deadline);

  async function diagnose(deadline: Deadline): Promise<Finding[]> {
    const display = await finding("display", async () => {
      const { width, height } = await screenOf(deadline, env);
      return `Wayland, ${env.WAYLAND_DISPLAY}, ${width}×${height}`;
    });
    const findings = [display, await elements.diagnose(deadline)];
    const checks: Record<string, () => string | Promise<string>> = {
      "window list": async () =>
        await windows.list(deadline) && windows.sway
          ? "from sway, with places and focus"
          : "programs with accessibility, and X11 ones; only a person can activate, move or resize a native window",
      pointer: () =>
        windows.sway
          ? "a virtual one; items of menus are clicked through accessibility"
          : `refused, as ${NO_PLACES}; clicks go through accessibility`,
      keys: async () =>
        `${await (await input.devices(deadline)).describe(deadline)}; only to the window with the focus`,
      capture: async () =>
        `${await camera.describe(deadline)}${
          windows.sway ? "" : "; the whole screen only, and nothing is found by sight"
        }`,
      clipboard: async () => {
        await runHelper(deadline, env, { goal: "use the clipboard", command: ["wl-paste", "--version"] });
        return "by wl-clipboard";
      },
      brakes: () =>
        `no hotkeys, no pause when you take over and no recording, as ${UNWATCHED}; stop with Ctrl+C`,
    };
    if (display.ok) {
      for (const [subject, check] of Object.entries(checks)) findings.push(await finding(subject, check));
    }
    return findings;
  }

  return {
    ...methods,
    screen: (deadline) => screenOf(deadline, env),
    windows: async (deadline) => (await windows.list(deadline)).map(infoOf),
    async changeWindow(deadline, window, change) {
      if (change.kind === "activate") await plugIn(deadline);
      await windows.change(deadline, window, change);
    },
    ...!windows.sway && { unlistedClients: () => unlistedClients(env) },

    async tree(deadline, window) {
      // A window is paired with its accessible object by place, which its program counts in its own way.
      const own = (await windows.list(deadline)).find(({ id }) => id === window.id);
      const bounds = own?.frame?.area ?? (own?.x11 ? window.bounds : { ...window.bounds, x: 0, y: 0 });
      const root = await methods.tree(deadline, { ...window, bounds });
      const { app, frame } = !("noTree" in root) && accessibility.find(root.id)?.tree || {};
      if (app && frame) windows.noteMenus(window.id, app, descendants(frame).filter(({ popup }) => popup));
      return root;
    },

    async inspect(deadline, ids, wanted) {
      if (!wanted.bounds && !wanted.visible && !wanted.actions) {
        return await methods.inspect(deadline, ids, wanted);
      }
      const all = await windows.list(deadline);
      const trees = new Set(ids.flatMap((id) => accessibility.find(id)?.tree ?? []));
      const grounds = (await Promise.all([...trees].map((tree) => {
        const window = all.find(({ id }) => id === tree.window.id);
        return window && groundOf(deadline, tree, window);
      }))).filter((ground) => ground !== undefined);
      const found = await accessibility.inspect(deadline, ids, wanted, grounds.map(({ window }) => window));
      return found.map((details, index) => {
        const { tree, node } = accessibility.find(ids[index]) ?? {};
        const ground = grounds.find(({ window }) => window.id === tree?.window.id);
        return details && node && ground && placed(details, node, ground);
      });
    },

    async perform(deadline, element, action) {
      if (action.kind === "focus") await plugIn(deadline);
      const { tree: { app, window }, node } = accessibility.get(element);
      if (action.kind === "click" && !windows.sway && opensPopup(node)) {
        await input.nudge(deadline, window.id);
      }
      return await perform(deadline, app, action.kind === "click" && openerOf(app, node) || node, action);
    },

    windowAt: (deadline, point) => windows.at(deadline, point),
    inputGrabbed: async (deadline) => (await windows.list(deadline)).some(({ kind }) => kind === "popup"),
    pointer: () => Promise.resolve(input.position),
    input: (deadline, events, window) => input.send(deadline, events, window),
    type: (deadline, text, window) => input.type(deadline, text, window),
    release: () => input.release(),
    claimInput: () => Promise.try(() => input.claim()),
    yieldInput: () => Promise.try(() => input.yield()),
    watchInput() {},
    cannotWatchInput: UNWATCHED,

    async capture(deadline, area) {
      if (windows.sway) await windows.settled(deadline);
      return await camera.capture(deadline, area);
    },
    readClipboard: (deadline) => readClipboard(deadline, env),
    writeClipboard: (deadline, text) => writeClipboard(deadline, env, text),
    diagnose,

    async close() {
      await input.close();
      camera.close();
      windows.close();
      await elements.close();
    },
  };
}
