/**
 * The arguments by which GUI tools name their target, and the waits that turn a target into an element or
 * window.
 */
import { z } from "zod";
import type { WindowInfo } from "../../core/driver.ts";
import { ROLES } from "../../core/element.ts";
import { AgentError, hasCode, NoAnswer } from "../../core/errors.ts";
import { NotYet } from "../../core/retry.ts";
import {
  describeTarget,
  type Filter,
  keyOf,
  type OtherLocator,
  type Step,
  type Target,
} from "../../core/target.ts";
import type { Plan } from "../../core/tool.ts";
import { nameIsContent } from "../../core/traits.ts";
import { describeWindow, type Desktop, findBlockingDialog } from "../../desktop/desktop.ts";
import { locate } from "../../desktop/locate.ts";
import { describeMatch, type Match } from "../../desktop/match.ts";
import { timeout } from "../timeout.ts";
import type { GuiCall } from "../tool.ts";
import { checkControl } from "./control-checks.ts";
import { recordAssertedTraits, recordSubject, recordSubjectIfPresent } from "./subject.ts";
import { dialogWatchdog } from "./watchdog.ts";

function isValidRegex({ regex, flags }: { regex: string; flags: string }): boolean {
  try {
    new RegExp(regex, flags);
    return true;
  } catch {
    return false;
  }
}

export const pattern = z.union([
  z.string(),
  z.strictObject({ regex: z.string(), flags: z.string().default("") }).refine(
    isValidRegex,
    "expected a regular expression",
  ),
]);

const indexOrPattern = z.union([z.int().min(0), pattern]);

const step = {
  role: z.enum(ROLES).optional().describe("its role"),
  name: pattern.optional().describe("its name"),
  exact: z.boolean().optional(),
  text: pattern.optional().describe("its text"),
  label: pattern.optional().describe("its label"),
  id: z.string().optional(),
  image: z.string().min(1).optional().describe("a picture file of it"),
  description: z.string().min(1).max(1000).optional().describe("it in words, for a vision model"),
  nth: z.int().optional().describe("match, from 0"),
  ref: z.string().optional().describe("its ref"),
  cell: z.union([z.string(), z.strictObject({ row: indexOrPattern, column: indexOrPattern })]).optional()
    .describe("a table's cell, as B2"),
};

/** Locators may hold other locators, down to this depth. */
const MAX_NESTING = 4;

type Schema<Value> = z.ZodType<Value, Value>;

interface Refinements extends Record<"or" | "rightOf" | "below", z.ZodOptional<Schema<OtherLocator>>> {
  filter: z.ZodOptional<Schema<Filter>>;
}

function refinements(depth: number): Refinements {
  const steps = z.lazy(() =>
    z.array(z.strictObject(depth < MAX_NESTING ? { ...step, ...refinements(depth + 1) } : step)).min(1).max(
      50,
    )
  ) as Schema<Step[]>;
  const other = (z.strictObject({ window: pattern.optional(), steps }) as Schema<OtherLocator>).optional();
  const filter = z.strictObject({
    hasText: pattern.optional(),
    hasNotText: pattern.optional(),
    has: steps.optional(),
  });
  return { filter: (filter as Schema<Filter>).optional(), or: other, rightOf: other, below: other };
}

const refinedStep = { ...step, ...refinements(1) };

export const scope = {
  app: z.string().min(1).optional().describe("program"),
  pid: z.int().optional(),
  window: pattern.optional().describe("title"),
  timeout,
};

/** `within` holds a locator's earlier steps. */
export const target = {
  ...scope,
  ...refinedStep,
  within: z.array(z.strictObject(refinedStep)).max(50).optional(),
};

export type TargetArguments = z.output<z.ZodObject<typeof target>>;

/** The flat arguments apply in this order: the search, the changes to its matches, and then the cell. */
export function targetOf(args: Partial<TargetArguments>): Target {
  const { app, pid, window, within = [], role, name, exact, text, label, id, image, description, nth, ref } =
    args;
  const { filter, or, rightOf, below, cell } = args;
  const search = { role, name, exact, text, label, id, image, description, ref };
  const isRefined = (filter ?? or ?? rightOf ?? below) !== undefined;
  const own: Step[] = isRefined
    ? [search, { or }, { filter }, { rightOf }, { below }, { nth }]
    : [{ ...search, nth }];
  const steps = [...within, ...own, { cell }];
  return {
    app,
    pid,
    window,
    steps: steps.filter((fields) => Object.values(fields).some((value) => value !== undefined)),
  };
}

export function elementTarget(args: TargetArguments, verb: string): Target {
  const wanted = targetOf(args);
  if (wanted.steps.length) return wanted;
  throw new AgentError({
    goal: verb,
    found: "no element is named",
    hint: "Give a ref, or a role, name, text, label or id.",
    code: "usage",
  });
}

/**
 * Each program has its own queue, so that its actions run in order and a program that hangs delays no other.
 */
export function queueKey({ app }: { app?: string }): string {
  return `gui ${app?.toLowerCase() ?? ""}`;
}

/** Runs `wait` on the target. If that times out and healing is on, runs it again on the replacement. */
async function withHealing<T>(
  desktop: Desktop,
  call: GuiCall,
  wanted: Target,
  wait: (target: Target) => Promise<T>,
  { asserts = false } = {},
): Promise<T> {
  const key = keyOf(wanted);
  const old = call.healing?.traits.get(key);
  // An action may have gone on with a text that reads otherwise, which an assertion must not take for its own.
  const healedSteps = asserts && old && nameIsContent(old) ? undefined : call.healing?.replaced.get(key);
  if (healedSteps) return await wait({ ...wanted, steps: healedSteps });
  try {
    return await wait(wanted);
  } catch (error) {
    if (!call.healing || !hasCode(error, "timeout") || error instanceof NoAnswer) throw error;
    const { healTarget } = await import("./heal.ts");
    return await wait(await healTarget(desktop, call, { target: wanted, asserts }, error));
  }
}

/**
 * Runs an assertion on the target, and records the target as the call's subject. An assertion of absence, of a
 * count or with `not` could pass for the very reason that its element is another one, and is never healed.
 */
export async function assertOn(
  call: GuiCall,
  { wanted, condition }: { wanted: Target; condition: { state?: string; count?: number; not?: boolean } },
  assert: (target: Target) => Promise<void>,
): Promise<void> {
  const desktop = await call.desktop();
  async function run(target: Target): Promise<void> {
    await recordSubjectIfPresent(desktop, call, target);
    await assert(target);
    await recordSubjectIfPresent(desktop, call, target);
  }
  if (condition.not || condition.state === "hidden" || condition.count !== undefined) {
    // If an action has healed the locator, the old one would find nothing, and the assertion would pass for that.
    return await run({ ...wanted, steps: call.healing?.replaced.get(keyOf(wanted)) ?? wanted.steps });
  }
  await withHealing(desktop, call, wanted, async (target) => {
    await run(target);
    await recordAssertedTraits(desktop, call, target);
  }, { asserts: true });
}

export function findElement(desktop: Desktop, call: GuiCall, wanted: Target, verb: string): Promise<Match> {
  return withHealing(
    desktop,
    call,
    wanted,
    (target) =>
      desktop.waitForTarget(
        call.deadline,
        `${verb} ${describeTarget(target)}`,
        () => locate(desktop, call.deadline, target),
      ),
  );
}

export function findWindow(
  desktop: Desktop,
  call: GuiCall,
  wanted: Target,
  verb: string,
): Promise<WindowInfo> {
  return desktop.waitForTarget(
    call.deadline,
    `${verb} ${describeTarget(wanted)}`,
    async () => desktop.frontWindow(wanted, await desktop.windows(call.deadline)),
  );
}

/**
 * Waits for exactly one match that a person could operate, and records it as the call's subject number
 * `slot`.
 */
export async function findOperableElement(
  desktop: Desktop,
  call: GuiCall,
  wanted: Target,
  verb: string,
  slot = 0,
): Promise<Match> {
  return await withHealing(desktop, call, wanted, async (target) => {
    const match = await waitUntilOperable(desktop, call, target, verb);
    call.deadline.log(`found ${describeMatch(match)}`);
    await recordSubject(desktop, call, { slot, target, window: match.window, match });
    return match;
  });
}

function waitUntilOperable(desktop: Desktop, call: GuiCall, wanted: Target, verb: string): Promise<Match> {
  const goal = `${verb} ${describeTarget(wanted)}`;
  const waitBehindDialog = dialogWatchdog(desktop, call, goal);
  return desktop.waitForTarget(call.deadline, goal, async () => {
    const match = await locate(desktop, call.deadline, { ...wanted, allowModel: true });
    if (match instanceof NotYet) return match;
    call.controls.permit(match.element.name);
    if (match.blocker) return await waitBehindDialog(match.blocker);
    return match.element.states.includes("disabled") ? new NotYet("it is disabled") : match;
  });
}

/** Waits for a window that takes input, and records it as the call's subject. */
export async function findOperableWindow(
  desktop: Desktop,
  call: GuiCall,
  wanted: Target,
  verb: string,
): Promise<WindowInfo> {
  const goal = `${verb} ${describeTarget(wanted)}`;
  const waitBehindDialog = dialogWatchdog(desktop, call, goal);
  const window = await desktop.waitForTarget(call.deadline, goal, async () => {
    const allWindows = await desktop.windows(call.deadline);
    const front = await desktop.frontWindow(wanted, allWindows);
    if (front instanceof NotYet) return front;
    const blocker = findBlockingDialog(front, allWindows);
    return blocker ? await waitBehindDialog(blocker) : front;
  });
  await recordSubject(desktop, call, { target: wanted, window });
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
  const wanted = elementTarget(args, verb);
  const desktop = await call.desktop();
  const match = await findOperableElement(desktop, call, wanted, verb);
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
  const window = await findOperableWindow(desktop, call, targetOf(args), verb);
  return { summary: `${verb} ${describeWindow(window)}`, run: () => act(desktop, window) };
}
