/** Tools that click, hover, scroll or drag with the pointer. */
import { z } from "zod";
import type { Input } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import type { Plan } from "../../core/tool.ts";
import type { ActionResult } from "../../core/action.ts";
import { combineRisks } from "../../core/risk.ts";
import { isPointTarget } from "../../desktop/aim.ts";
import { click } from "../../desktop/click.ts";
import { drag } from "../../desktop/drag.ts";
import { locate } from "../../desktop/locate.ts";
import { outcomeOf } from "../../desktop/outcome.ts";
import { clickEvents, withPointer } from "../../desktop/pointer.ts";
import { type GuiCall, guiTool } from "../tool.ts";
import { clickArguments, describeClick, notches, parseModifiers } from "./mouse.ts";
import { findPointerTarget, type PointerArguments, pointerTarget } from "./pointer-target.ts";
import { queueKey, targetOf } from "./target.ts";

/** Plans to put the pointer on the target, and to send `events`, which press no button. */
export async function planPointing(
  args: PointerArguments,
  call: GuiCall,
  verb: string,
  events: Input[] = [],
): Promise<Plan<ActionResult>> {
  const desktop = await call.desktop();
  const isAtPoint = args.x !== undefined;
  const words = isAtPoint ? verb.replace(/ (over|to)$/, "") : verb;
  const { target, description } = await findPointerTarget(desktop, call, args, { verb: words });
  return {
    summary: `${words} ${description}`,
    run: async () => outcomeOf("pointer", await withPointer(desktop, call.deadline, target, () => events)),
  };
}

const clickTool = guiTool.change({
  name: "gui_click",
  inputKind: () => "click",
  listedArgs: ["role", "name", "text", "nth", "cell", "image", "description"],
  argsForSmallModels: ["app", "name", "ref"],
  description: "Click an element, or an exact point.",
  input: z.strictObject({
    ...pointerTarget,
    ...clickArguments,
    via: z.enum(["accessibility", "pointer"]).optional(),
    hover: z.boolean().optional().describe("only point at it"),
  }),
  queueKey,
  async plan({ hover, via, button, count, modifiers, ...args }, call) {
    const options = { via, button, count, modifiers: parseModifiers(modifiers) };
    const verb = describeClick(options);
    if (hover && (verb !== "click" || via === "accessibility")) {
      throw new AgentError({
        goal: "hover",
        found: "it takes no button, count, modifiers or via",
        code: "usage",
      });
    }
    if (hover) return await planPointing(args, call, "hover over");
    if (via === "accessibility" && args.x !== undefined) {
      throw new AgentError({ goal: verb, found: "only the pointer can hit a point", code: "usage" });
    }
    const desktop = await call.desktop();
    const { target, description, risk } = await findPointerTarget(desktop, call, args, {
      verb,
      presses: true,
    });
    return {
      summary: `${verb} ${description}`,
      risk,
      async run() {
        if (!isPointTarget(target)) return await click(desktop, call.deadline, target, options);
        const notYet = await withPointer(
          desktop,
          call.deadline,
          target,
          (point) => clickEvents(point, options),
        );
        return outcomeOf("pointer", notYet);
      },
    };
  },
});

const scroll = guiTool.change({
  name: "gui_scroll",
  harmless: true,
  description: "Turn the wheel over an element or a point. Without dx and dy, bring the element into view.",
  input: z.strictObject({
    ...pointerTarget,
    dx: notches.describe("notches right"),
    dy: notches.describe("notches down"),
  }),
  queueKey,
  plan: ({ dx, dy, ...args }, call) =>
    planPointing(args, call, dx || dy ? `scroll by ${dx},${dy} over` : "scroll to", [{
      kind: "wheel",
      dx,
      dy,
    }]),
});

const dragTool = guiTool.change({
  name: "gui_drag",
  inputKind: () => "click",
  listedArgs: ["name"],
  description: "Drag from an element or a point to another.",
  input: z.strictObject({
    ...pointerTarget,
    to: z.strictObject(pointerTarget).describe("where to drop"),
  }),
  queueKey,
  async plan({ to, ...args }, call) {
    const desktop = await call.desktop();
    // A destination that names no app or window lies in the same one as the source.
    const destination = to.app === undefined && to.window === undefined
      ? { ...to, app: args.app, pid: args.pid, window: args.window }
      : to;
    const from = await findPointerTarget(desktop, call, args, { verb: "drag", presses: true });
    const onto = await findPointerTarget(desktop, call, destination, {
      verb: "drop on",
      presses: true,
      slot: 1,
    });
    const goal = targetOf(destination);
    // A ref names one element only, and asking a model again would take too long with the button down.
    const canSearchAgain = goal.steps.every(({ ref, description }) =>
      ref === undefined && description === undefined
    );
    const findGoal = canSearchAgain ? () => locate(desktop, call.deadline, goal) : undefined;
    return {
      summary: `drag ${from.description.replace(/^at /, "from ")} to ${onto.description.replace(/^at /, "")}`,
      risk: combineRisks(onto.risk, from.risk),
      run: async () =>
        outcomeOf(
          "pointer",
          await drag(desktop, call.deadline, { from: from.target, to: onto.target, findGoal }),
        ),
    };
  },
});

export const pointerTools = [clickTool, scroll, dragTool];
