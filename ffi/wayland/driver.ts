import type { Context } from "../../core/deadline.ts";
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
import { strays } from "./unlisted-clients.ts";
import { NO_PLACES, Windows } from "./windows.ts";

const UNWATCHED = "Wayland shows no program the input of others";

/** The driver for a Wayland session. It connects to each part on first use. */
export function waylandDriver(env: Record<string, string>): Driver {
  const windows: Windows = new Windows(env, (context) => elements.apps(context));
  const elements = atspi(env, (context) => windows.withPossiblePopups(context), () => false);
  const { accessibility, methods } = elements;
  const input = new RealInput(env, windows);
  const camera = new Camera(env);
  /** In a session without a keyboard nothing has the focus, so ours must be there first. */
  const plugIn = (context: Context): Promise<unknown> => input.devices(context);

  async function diagnose(context: Context): Promise<Finding[]> {
    const display = await finding("display", async () => {
      const { width, height } = await screenOf(context, env);
      return `Wayland, ${env.WAYLAND_DISPLAY}, ${width}×${height}`;
    });
    const findings = [display, await elements.diagnose(context)];
    const checks: Record<string, () => string | Promise<string>> = {
      "window list": async () =>
        await windows.list(context) && windows.sway
          ? "from sway, with places and focus"
          : "programs with accessibility, and X11 ones; only a person can activate, move or resize a native window",
      pointer: () =>
        windows.sway
          ? "a virtual one; items of menus are clicked through accessibility"
          : `refused, as ${NO_PLACES}; clicks go through accessibility`,
      keys: async () =>
        `${await (await input.devices(context)).describe(context)}; only to the window with the focus`,
      capture: async () =>
        `${await camera.describe(context)}${
          windows.sway ? "" : "; the whole screen only, and nothing is found by sight"
        }`,
      clipboard: async () => {
        await runHelper(context, env, { goal: "use the clipboard", command: ["wl-paste", "--version"] });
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
    screen: (context) => screenOf(context, env),
    windows: async (context) => (await windows.list(context)).map(infoOf),
    async changeWindow(context, window, change) {
      if (change.kind === "activate") await plugIn(context);
      await windows.change(context, window, change);
    },
    ...!windows.sway && { strays: () => strays(env) },

    async tree(context, window) {
      // A window is paired with its accessible object by place, which its program counts in its own way.
      const own = (await windows.list(context)).find(({ id }) => id === window.id);
      const bounds = own?.frame?.area ?? (own?.x11 ? window.bounds : { ...window.bounds, x: 0, y: 0 });
      const root = await methods.tree(context, { ...window, bounds });
      const { app, frame } = !("blind" in root) && accessibility.find(root.id)?.tree || {};
      if (app && frame) windows.noteMenus(window.id, app, descendants(frame).filter(({ popup }) => popup));
      return root;
    },

    async inspect(context, ids, wanted) {
      if (!wanted.bounds && !wanted.visible && !wanted.actions) {
        return await methods.inspect(context, ids, wanted);
      }
      const all = await windows.list(context);
      const trees = new Set(ids.flatMap((id) => accessibility.find(id)?.tree ?? []));
      const grounds = (await Promise.all([...trees].map((tree) => {
        const window = all.find(({ id }) => id === tree.window.id);
        return window && groundOf(context, tree, window);
      }))).filter((ground) => ground !== undefined);
      const found = await accessibility.inspect(context, ids, wanted, grounds.map(({ window }) => window));
      return found.map((details, index) => {
        const { tree, node } = accessibility.find(ids[index]) ?? {};
        const ground = grounds.find(({ window }) => window.id === tree?.window.id);
        return details && node && ground && placed(details, node, ground);
      });
    },

    async perform(context, element, action) {
      if (action.kind === "focus") await plugIn(context);
      const { tree: { app, window }, node } = accessibility.get(element);
      if (action.kind === "click" && !windows.sway && opensPopup(node)) await input.nudge(context, window.id);
      return await perform(context, app, action.kind === "click" && openerOf(app, node) || node, action);
    },

    windowAt: (context, point) => windows.at(context, point),
    inputGrabbed: async (context) => (await windows.list(context)).some(({ kind }) => kind === "popup"),
    pointer: () => Promise.resolve(input.position),
    input: (context, events, window) => input.send(context, events, window),
    type: (context, text, window) => input.type(context, text, window),
    release: () => input.release(),
    claimInput: () => Promise.try(() => input.claim()),
    yieldInput: () => Promise.try(() => input.yield()),
    watchInput() {},
    unwatched: UNWATCHED,

    async capture(context, area) {
      if (windows.sway) await windows.settled(context);
      return await camera.capture(context, area);
    },
    readClipboard: (context) => readClipboard(context, env),
    writeClipboard: (context, text) => writeClipboard(context, env, text),
    diagnose,

    async close() {
      await input.close();
      camera.close();
      windows.close();
      await elements.close();
    },
  };
}
