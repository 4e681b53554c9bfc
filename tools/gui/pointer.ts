/** Tools that click, scroll or drag with the pointer. */
import { z } from "zod";
import { AgentError } from "../../core/errors.ts";
import { click } from "../../desktop/click.ts";
import { describeMatch } from "../../desktop/match.ts";
import { outcomeOf } from "../../desktop/outcome.ts";
import { drag, withPointer } from "../../desktop/pointer.ts";
import { guiTool } from "../tool.ts";
import { checkControl } from "./control-checks.ts";
import { clickArguments, describeClick, notches, parseModifiers } from "./mouse.ts";
import { elementTarget, findOperableElement, planOnElement, queueKey, target, targetOf } from "./target.ts";

const clickTool = guiTool.change({
  name: "gui_click",
  listedArgs: ["image", "description"],
  description:
    "Click an element, once it is enabled, still and uncovered. What no snapshot shows: give x and y in the last screenshot.",
  input: z.strictObject({
    ...target,
    ...clickArguments,
    via: z.enum(["accessibility", "pointer"]).optional(),
    x: z.number().optional(),
    y: z.number().optional(),
  }),
  queueKey,
  plan({ x, y, ...args }, call) {
    const options = { ...args, modifiers: parseModifiers(args.modifiers) };
    const point = x !== undefined && y !== undefined ? { x, y } : undefined;
    const hasCoordinate = x !== undefined || y !== undefined;
    if (hasCoordinate && (!point || targetOf(args).steps.length)) {
      throw new AgentError({
        goal: "click",
        found: "give both x and y, or else name an element",
        code: "usage",
      });
    }
    return planOnElement(
      { ...args, point },
      call,
      describeClick(options),
      (desktop, match) => click(desktop, call.deadline, match, options),
      { presses: true },
    );
  },
});

const scroll = guiTool.change({
  name: "gui_scroll",
  harmless: true,
  description:
    "Turn the wheel over an element by notches, positive down and right. With none, bring it into view.",
  input: z.strictObject({ ...target, dx: notches, dy: notches }),
  queueKey,
  plan: ({ dx, dy, ...args }, call) =>
    planOnElement(
      args,
      call,
      dx || dy ? `scroll by ${dx},${dy} over` : "scroll to",
      async (desktop, match) =>
        outcomeOf(
          "pointer",
          await withPointer(desktop, call.deadline, match, () => [{ kind: "wheel", dx, dy }]),
        ),
    ),
});

const dragTool = guiTool.change({
  name: "gui_drag",
  description: "Drag an element onto another, which `to` names in the same way.",
  input: z.strictObject({ ...target, to: z.strictObject(target) }),
  queueKey,
  async plan({ to, ...args }, call) {
    const desktop = await call.desktop();
    // A destination that names no app or window lies in the same one as the source.
    const destination = to.app === undefined && to.window === undefined
      ? { ...to, app: args.app, pid: args.pid, window: args.window }
      : to;
    const from = await findOperableElement(desktop, call, elementTarget(args, "drag"), "drag");
    const onto = await findOperableElement(desktop, call, elementTarget(destination, "drop"), "drop on", 1);
    return {
      summary: `drag ${describeMatch(from)} to ${describeMatch(onto)}`,
      risk: checkControl(desktop, call, onto.element) ?? checkControl(desktop, call, from.element),
      run: async () => outcomeOf("pointer", await drag(desktop, call.deadline, from, onto)),
    };
  },
});

export const pointerTools = [clickTool, scroll, dragTool];
