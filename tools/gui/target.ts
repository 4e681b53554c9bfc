/** The arguments by which GUI tools name their target. */
import { z } from "zod";
import type { WindowInfo } from "../../core/driver.ts";
import { ROLES } from "../../core/element.ts";
import { AgentError, hasCode, NoAnswer } from "../../core/errors.ts";
import type { Point } from "../../core/geometry.ts";
import { NotYet } from "../../core/retry.ts";
import { describeTarget, keyOf, type Target } from "../../core/target.ts";
import type { Plan } from "../../core/tool.ts";
import { blockerOf, describeWindow, type Desktop } from "../../desktop/desktop.ts";
import { describeMatch, locate, type Match } from "../../desktop/locate.ts";
import { timeout } from "../timeout.ts";
import type { GuiCall } from "../tool.ts";
import { checkControl } from "./control-checks.ts";
import { recordSubject } from "./subject.ts";
import { watchdog } from "./watchdog.ts";

function compiles({ regex, flags }: { regex: string; flags: string }): boolean {
  try {
    return Boolean(new RegExp(regex, flags));
  } catch {
    return false;
  }
}

export const pattern = z.union([
  z.string(),
  z.strictObject({ regex: z.string(), flags: z.string().default("") }).refine(
    compiles,
    "expected a regular expression",
  ),
]);

const step = {
  role: z.enum(ROLES).optional(),
  name: pattern.optional(),
  text: pattern.optional(),
  label: pattern.optional(),
  id: z.string().optional(),
  image: z.string().min(1).optional(),
  description: z.string().min(1).max(1000).optional(),
  nth: z.int().optional(),
  ref: z.string().optional(),
};

export const scope = {
  app: z.string().min(1).optional(),
  pid: z.int().optional(),
  window: pattern.optional(),
  timeout,
};

/** `within` holds a locator's earlier steps. */
export const target = { ...scope, ...step, within: z.array(z.strictObject(step)).max(50).optional() };

export type TargetArguments = z.output<z.ZodObject<typeof target>>;

export function targetOf(args: Partial<TargetArguments> & { point?: Point }): Target {
  const { app, pid, window, within = [], role, name, text, label, id, image, description, point, nth, ref } =
    args;
  const steps = [...within, { role, name, text, label, id, image, description, point, nth, ref }];
  return {
    app,
    pid,
    window,
    steps: steps.filter((one) => Object.values(one).some((value) => value !== undefined)),
  };
}

export function elementTarget(args: TargetArguments, verb: string): Target {
  const found = targetOf(args);
  if (found.steps.length) return found;
  throw new AgentError({
    goal: verb,
    found: "no element is named",
    hint: "Give a ref, or a role, name, text, label or id.",
    code: "usage",
  });
}

/** One program's actions land in order; a stopped one holds up no other. */
export function queueKey({ app }: { app?: string }): string {
  return `gui ${app?.toLowerCase() ?? ""}`;
}

/** Runs `wait` on the target, or on what has healed it. */
async function orHealed<T>(
  desktop: Desktop,
  call: GuiCall,
  found: Target,
  wait: (target: Target) => Promise<T>,
): Promise<T> {
  const steps = call.healing?.replaced.get(keyOf(found));
  return await wait(steps ? { ...found, steps } : found).catch(async (error) => {
    if (steps || !call.healing || !hasCode(error, "timeout") || error instanceof NoAnswer) {
      throw error;
    }
    return await wait(await (await import("./heal.ts")).healed(desktop, call, found, error));
  });
}

export function findElement(desktop: Desktop, call: GuiCall, found: Target, verb: string): Promise<Match> {
  return orHealed(
    desktop,
    call,
    found,
    (target) =>
      desktop.waitFor(
        call.deadline,
        `${verb} ${describeTarget(target)}`,
        () => locate(desktop, call.deadline, target),
      ),
  );
}

export function findWindow(
  desktop: Desktop,
  call: GuiCall,
  found: Target,
  verb: string,
): Promise<WindowInfo> {
  return desktop.waitFor(
    call.deadline,
    `${verb} ${describeTarget(found)}`,
    async () => desktop.front(found, await desktop.windows(call.deadline)),
  );
}

/** Waits for exactly one match that a person could operate. */
export async function operable(
  desktop: Desktop,
  call: GuiCall,
  found: Target,
  verb: string,
  slot = 0,
): Promise<Match> {
  return await orHealed(desktop, call, found, async (target) => {
    const match = await operableMatch(desktop, call, target, verb);
    call.deadline.log(`found ${describeMatch(match)}`);
    await recordSubject(desktop, call, { slot, found: target, window: match.window, match });
    return match;
  });
}

function operableMatch(desktop: Desktop, call: GuiCall, found: Target, verb: string): Promise<Match> {
  const goal = `${verb} ${describeTarget(found)}`;
  const behind = watchdog(desktop, call, goal);
  return desktop.waitFor(call.deadline, goal, async () => {
    const match = await locate(desktop, call.deadline, { ...found, allowModel: true });
    if (match instanceof NotYet) return match;
    call.controls.permit(match.element.name);
    if (match.blocker) return await behind(match.blocker);
    return match.element.states.includes("disabled") ? new NotYet("it is disabled") : match;
  });
}

/** Waits for a window that takes input. */
export async function operableWindow(
  desktop: Desktop,
  call: GuiCall,
  found: Target,
  verb: string,
): Promise<WindowInfo> {
  const goal = `${verb} ${describeTarget(found)}`;
  const behind = watchdog(desktop, call, goal);
  const window = await desktop.waitFor(call.deadline, goal, async () => {
    const all = await desktop.windows(call.deadline);
    const front = await desktop.front(found, all);
    const blocker = front instanceof NotYet ? undefined : blockerOf(front, all);
    return blocker ? await behind(blocker) : front;
  });
  await recordSubject(desktop, call, { found, window });
  return window;
}

/** Plans an action on the one operable element that the arguments name. `verb` may end in a preposition. */
export async function planOnElement<Result>(
  args: TargetArguments,
  call: GuiCall,
  verb: string,
  act: (desktop: Desktop, match: Match) => Promise<Result | NotYet>,
  { presses = false } = {},
): Promise<Plan<Result>> {
  const found = elementTarget(args, verb);
  const desktop = await call.desktop();
  const match = await operable(desktop, call, found, verb);
  return {
    summary: `${verb} ${describeMatch(match)}`,
    risk: presses ? checkControl(desktop, call, match.element) : undefined,
    run: () => act(desktop, match),
  };
}

export async function planOnWindow<Result>(
  args: Partial<TargetArguments>,
  call: GuiCall,
  verb: string,
  act: (desktop: Desktop, window: WindowInfo) => Promise<Result | NotYet>,
): Promise<Plan<Result>> {
  const desktop = await call.desktop();
  const window = await operableWindow(desktop, call, targetOf(args), verb);
  return { summary: `${verb} ${describeWindow(window)}`, run: () => act(desktop, window) };
}
