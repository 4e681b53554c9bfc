/** Turns the arguments of a pointer tool into its target: an element, a position in one, or a point of a picture. */
import { z } from "zod";
import { CONTROL_ROLES } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import type { Point } from "../../core/geometry.ts";
import { combineRisks, type Risk } from "../../core/risk.ts";
import { type PointerTarget, pointOfPosition, type PointTarget } from "../../desktop/aim.ts";
import { findControlAt } from "../../desktop/control-at.ts";
import { describeWindow, type Desktop } from "../../desktop/desktop.ts";
import { topWindowAt } from "../../desktop/hit-window.ts";
import { describeElement, describeMatch, type Match } from "../../desktop/match.ts";
import type { GuiCall } from "../tool.ts";
import { checkControl } from "./control-checks.ts";
import { recordPointSubject } from "./subject.ts";
import { elementTarget, findOperableElement, target, targetOf } from "./target.ts";

/** A control fills a cell if it covers more than this share of it. */
const FILLED_SHARE = 0.75;

const offset = z.number().min(0).transform(Math.floor);

/** `x` and `y` are a point of the last screenshot. `position` counts from an element's top left corner. */
export const pointerTarget = {
  ...target,
  x: z.number().optional().describe("in the last picture"),
  y: z.number().optional().describe("in the last picture"),
  position: z.strictObject({ x: offset, y: offset }).optional(),
};

export type PointerArguments = z.output<z.ZodObject<typeof pointerTarget>>;

export interface FoundTarget {
  target: PointerTarget;
  /** Such as `button "OK" in window …`, or `at 310,70 in window …`. */
  description: string;
  /** Why a press there needs confirmation, if it does. */
  risk?: Risk;
}

interface Purpose {
  verb: string;
  /** A button will go down or come up there. */
  presses?: boolean;
  /** The number of the subject, for a call that has several. */
  slot?: number;
}

/** Such as ` on button "OK" in window …`. */
export function describePlace({ control, window }: Pick<PointTarget, "control" | "window">): string {
  return control ? ` on ${describeMatch(control)}` : ` in ${describeWindow(window)}`;
}

async function findInScreenshot(
  desktop: Desktop,
  call: GuiCall,
  point: Point,
  { verb, presses, slot }: Purpose,
): Promise<FoundTarget> {
  const { targetInScreenshot } = await import("../../desktop/vision/screenshot-point.ts");
  const target = await targetInScreenshot(desktop, call.deadline, `${verb} at`, point);
  const element = target.control?.element;
  if (element) call.controls.permit(element.name);
  await recordPointSubject(desktop, call, target, slot);
  return {
    target,
    description: `at ${point.x},${point.y}${describePlace(target)}`,
    risk: presses && element ? checkControl(desktop, call, element) : undefined,
  };
}

/** A position in a container may be that of a control in it, and the rules about that control apply. */
async function judgePosition(
  desktop: Desktop,
  call: GuiCall,
  match: Match,
  position: Point,
): Promise<FoundTarget> {
  const judgedAt = await pointOfPosition(desktop, call.deadline, match, position);
  const surface = judgedAt && await topWindowAt(desktop, call.deadline, judgedAt);
  const { control } = surface
    ? await findControlAt(desktop, call.deadline, surface, judgedAt, match.root)
    : {};
  const inner = control && control.element.id !== match.element.id ? control.element : undefined;
  const innerRisk = inner && checkControl(desktop, call, inner);
  return {
    target: { ...match, position, judgedAt },
    description: `${describeMatch(match)} at ${position.x},${position.y}${
      inner ? `, on ${describeElement(inner)}` : ""
    }`,
    risk: combineRisks(innerRisk, checkControl(desktop, call, match.element)),
  };
}

/** A click on a cell that one control fills is a click on that control, and the rules about it apply. */
async function controlFilling({ driver }: Desktop, call: GuiCall, match: Match): Promise<Match> {
  const { role, id, children } = match.element;
  const [control] = children;
  if (role !== "cell" || children.length !== 1 || !CONTROL_ROLES.has(control.role)) return match;
  const details = await driver.inspect(call.deadline, [id, control.id], { bounds: true });
  const [cell, inner] = details.map((each) => each?.bounds);
  const fills = cell && inner && inner.width * inner.height > FILLED_SHARE * cell.width * cell.height;
  return fills ? { ...match, element: control } : match;
}

export async function findPointerTarget(
  desktop: Desktop,
  call: GuiCall,
  { x, y, position, ...args }: PointerArguments,
  purpose: Purpose,
): Promise<FoundTarget> {
  const { verb, presses, slot } = purpose;
  if (x !== undefined || y !== undefined) {
    if (x === undefined || y === undefined || position || targetOf(args).steps.length) {
      throw new AgentError({
        goal: verb,
        found: "give both x and y, or else name an element",
        code: "usage",
      });
    }
    return await findInScreenshot(desktop, call, { x, y }, purpose);
  }
  const named = await findOperableElement(desktop, call, elementTarget(args, verb), verb, slot);
  if (position && presses) return await judgePosition(desktop, call, named, position);
  const match = presses ? await controlFilling(desktop, call, named) : named;
  return {
    target: { ...match, position },
    description: describeMatch(match) + (position ? ` at ${position.x},${position.y}` : ""),
    risk: presses ? checkControl(desktop, call, match.element) : undefined,
  };
}
