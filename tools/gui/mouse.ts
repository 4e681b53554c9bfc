/** The tool that uses the mouse at a point of the screen, and the arguments that all pointer tools share. */
import { z } from "zod";
import type { Input } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import type { Point } from "../../core/geometry.ts";
import { isModifier, parseKey } from "../../core/keys.ts";
import { NotYet } from "../../core/retry.ts";
import { quote } from "../../core/text.ts";
import type { PointTarget } from "../../desktop/aim.ts";
import { findControlAt } from "../../desktop/control-at.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { windowUnder } from "../../desktop/hit-window.ts";
import { clickEvents } from "../../desktop/pointer.ts";
import { timeout } from "../timeout.ts";
import { type GuiCall, guiTool } from "../tool.ts";
import { checkControl } from "./control-checks.ts";
import { describePlace } from "./pointer-target.ts";
import { recordPointSubject } from "./subject.ts";
import { queueKey } from "./target.ts";

export const clickArguments = {
  button: z.enum(["left", "right", "middle"]).default("left").describe("mouse button"),
  count: z.int().min(1).max(3).default(1).describe("2 double-clicks"),
  modifiers: z.array(z.string()).default([]).describe("keys to hold"),
};

export const notches = z.int().min(-1000).max(1000).default(0);

/** Returns a verb such as "click" or "shift-double-right-click". */
export function describeClick(
  { button, count, modifiers }: z.output<z.ZodObject<typeof clickArguments>>,
): string {
  const words = [...modifiers];
  if (count === 2) words.push("double");
  if (count === 3) words.push("triple");
  if (button !== "left") words.push(button);
  return [...words, "click"].join("-").toLowerCase();
}

export function parseModifiers(words: string[]): string[] {
  const keys = words.map(parseKey);
  const nonModifier = keys.find((key) => !isModifier(key));
  if (nonModifier) {
    throw new AgentError({
      goal: `hold ${quote(nonModifier)}`,
      found: "the modifiers are Control, Shift, Alt, Meta and Mod",
      code: "usage",
    });
  }
  return keys;
}

/** Takes each missing coordinate from the pointer's position. */
async function resolvePoint(
  { driver }: Desktop,
  call: GuiCall,
  action: string,
  { x, y }: Partial<Point>,
): Promise<Point> {
  if (x !== undefined && y !== undefined) return { x, y };
  const pointer = await driver.pointer(call.deadline);
  if (!pointer) {
    throw new AgentError({
      goal: `${action} where the pointer is`,
      found: "this desktop does not tell",
      hint: "Move it first.",
    });
  }
  return { x: x ?? pointer.x, y: y ?? pointer.y };
}

const mouse = guiTool.change({
  name: "gui_mouse",
  inputKind: () => "click",
  needs: ["screen"],
  description:
    "Move, click, press, release or turn the wheel at a point of the screen; by default where the pointer is.",
  unlisted: true,
  input: z.strictObject({
    action: z.enum(["move", "click", "down", "up", "wheel"]),
    x: z.number().transform(Math.round).optional(),
    y: z.number().transform(Math.round).optional(),
    ...clickArguments,
    dx: notches,
    dy: notches,
    timeout,
  }),
  queueKey: () => queueKey({}),
  async plan({ action, x, y, dx, dy, button, count, modifiers }, call) {
    const click = { button, count, modifiers: parseModifiers(modifiers) };
    await call.permissions.require("screen");
    const desktop = await call.desktop();
    const point = await resolvePoint(desktop, call, action, { x, y });
    const window = await windowUnder(desktop, call.deadline, point);
    const onPopup = window?.kind === "popup";
    const { heldButtons } = desktop.shared;
    // A menu fires when the button comes up. That also happens when a call fails or the run ends, so the item
    // that a held button is moved onto is checked at once.
    const movesOntoMenu = heldButtons.size > 0 && onPopup;
    const mayPress = action === "click" || action === "down" || action === "up" || movesOntoMenu;
    const place = window &&
      (mayPress ? await findControlAt(desktop, call.deadline, window, point) : { window });
    const target: PointTarget | undefined = place && { ...place, point, inPopup: onPopup };
    const element = target?.control?.element;
    if (target && action === "click") await recordPointSubject(desktop, call, target);
    const where = target ? describePlace(target) : "";
    const events: Input[] = action === "click" ? clickEvents(point, click) : [{ kind: "move", ...point }];
    if (action === "wheel") events.push({ kind: "wheel", dx, dy });
    if (action === "down" || action === "up") {
      events.push({ kind: "button", button, down: action === "down" });
    }
    const verbs = {
      move: "move to",
      click: `${describeClick(click)} at`,
      down: `hold ${button} at`,
      up: `release ${button} at`,
      wheel: `scroll by ${dx},${dy} at`,
    };
    return {
      summary: `${verbs[action]} ${point.x},${point.y}${where}`,
      risk: element ? checkControl(desktop, call, element) : undefined,
      run: () =>
        desktop.exclusive(call.deadline, async () => {
          const { pointer } = desktop.shared;
          if (action === "click" || action === "down") {
            await pointer.noticeOthers(desktop.driver, call.deadline);
            // What lies at the point may change during the wait, so the next attempt judges it again.
            const waited = await pointer.waitOutDoubleClick(call.deadline, point, button);
            if (waited) return new NotYet("it would count as a double click");
          }
          const currentWindow = await windowUnder(desktop, call.deadline, point);
          if (currentWindow?.id !== window?.id) return new NotYet("another window came there");
          await desktop.driver.input(call.deadline, events, onPopup ? undefined : window?.id);
          if (action === "down") heldButtons.set(button, desktop.access.caller);
          if (action === "up" || action === "click") heldButtons.delete(button);
          return { effect: "sent", route: "pointer" } as const;
        }),
    };
  },
});

export const mouseTools = [mouse];
