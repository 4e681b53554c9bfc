/**
 * Records a call's subject, which is what it acts on, so that the call can be saved as a script and shown in
 * a report.
 */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants, type Element } from "../../core/element.ts";
import { AgentError, hasCode } from "../../core/errors.ts";
import { contains, type Point, type Rect, relativeTo } from "../../core/geometry.ts";
import { NotYet } from "../../core/retry.ts";
import { allSteps, type Target } from "../../core/target.ts";
import type { ToolFor } from "../../core/tool.ts";
import type { PointTarget } from "../../desktop/aim.ts";
import { type Desktop, isManaged, isNamed } from "../../desktop/desktop.ts";
import { locate } from "../../desktop/locate.ts";
import type { Match } from "../../desktop/match.ts";
import { locatorAndTraitsFor, traitsOf, windowTargetFor } from "../../desktop/naming.ts";
import { findByStepsIn, needsOnlyTree } from "../../desktop/naming-steps.ts";
import { readTree } from "../../desktop/tree.ts";
import { captureRegion } from "../../desktop/vision/capture-region.ts";
import { treeWithOcr } from "../../desktop/vision/ocr-tree.ts";
import type { Subject } from "../../runtime/journal/steps.ts";
import { encodeImage } from "../../vision/image.ts";
import type { GuiCall, ProgramCall } from "../tool.ts";

function treeContains(tree: Element, { id }: Element): boolean {
  return [tree, ...descendants(tree)].some((element) => element.id === id);
}

/**
 * Returns a locator for the match that holds no ref and no point. `root` is the window's tree, if that is at
 * hand.
 */
export async function subjectOf(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  root = match.root,
): Promise<Subject> {
  const { element, window } = match;
  if (!root || !treeContains(root, element)) root = (await treeWithOcr(desktop, deadline, window)).tree;
  if (root.id === element.id) {
    return { target: { ...await windowTargetFor(desktop, deadline, match), window: window.title } };
  }
  if (treeContains(root, element)) return await locatorAndTraitsFor(desktop, deadline, match, root);
  // Neither the tree nor OCR knows the element, so a later run must find it by its picture.
  const part = desktop.vision.locationOf(element.id)?.box;
  const capture = await captureRegion(desktop, deadline, { surface: window, part });
  const image = capture ? await encodeImage(capture.frame, "png") : undefined;
  return { target: await windowTargetFor(desktop, deadline, match), image };
}

/** Whether the target will mean the same in another run. */
function isReplayable({ app, steps }: Target): boolean {
  return app !== undefined &&
    allSteps(steps).every(({ ref, description }) => ref === undefined && description === undefined);
}

/** Takes a picture of the window alone, in which whatever covers the window is greyed out. */
export async function tracePicture(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  element?: Element,
): Promise<Subject["picture"]> {
  const capture = await captureRegion(desktop, deadline, { surface: window });
  if (!capture) return undefined;
  const { frame, area } = capture;
  const [details] = element ? await desktop.driver.inspect(deadline, [element.id], { visible: true }) : [];
  const outline = details?.visible ? relativeTo(relativeTo(details.visible, window.bounds), area) : undefined;
  return { bytes: await encodeImage(frame, "png"), width: area.width, height: area.height, outline };
}

/**
 * Keeps a script's own locator as it is, and makes a new locator for what a model or a client chose. `slot`
 * numbers the subjects of a call that has several, such as a drag.
 */
export async function recordSubject(
  desktop: Desktop,
  call: GuiCall,
  { slot = 0, target, window, match }: { slot?: number; target: Target; window: WindowInfo; match?: Match },
): Promise<void> {
  if (!call.subjects) return;
  let subject: Subject;
  if (isReplayable(target) && !call.chosenByModel) {
    const traits = match?.root ? traitsOf(match.root, match.element) : undefined;
    subject = { target: { ...target, pid: window.pid }, traits };
  } else if (match) {
    subject = await subjectOf(desktop, call.deadline, match);
  } else {
    subject = { target: await windowTargetFor(desktop, call.deadline, { window }) };
  }
  const picture = call.trace ? await tracePicture(desktop, call.deadline, window, match?.element) : undefined;
  call.subjects[slot] = { ...subject, picture };
}

function positionIn(bounds: Rect, { x, y }: Point): Point {
  return { x: x - bounds.x, y: y - bounds.y };
}

/**
 * Names a point by its position in the control there, or else in its window. A mere text that OCR has read may
 * be part of a drawing, and serves only in a popup, whose place is not tied to the window.
 */
async function subjectAtPoint(
  desktop: Desktop,
  deadline: Deadline,
  { point, window, inPopup, control }: PointTarget,
): Promise<Subject | undefined> {
  if (control && (inPopup || !control.element.foundBy || control.element.role !== "text")) {
    const [details] = await desktop.driver.inspect(deadline, [control.element.id], { bounds: true });
    if (details?.bounds) {
      return { ...await subjectOf(desktop, deadline, control), position: positionIn(details.bounds, point) };
    }
  }
  if (inPopup || !contains(window.bounds, point)) return undefined;
  const { role } = desktop.shared.trees.get(window.id) ?? await readTree(desktop, deadline, window);
  const scope = await windowTargetFor(desktop, deadline, { window });
  return { target: { ...scope, steps: [{ role }] }, position: positionIn(window.bounds, point) };
}

/** Records an exact point, in a form by which a script hits the same point. */
export async function recordPointSubject(
  desktop: Desktop,
  call: GuiCall,
  target: PointTarget,
  slot = 0,
): Promise<void> {
  const subject = call.subjects && await subjectAtPoint(desktop, call.deadline, target);
  if (!subject) return;
  const { window, control } = target;
  const picture = call.trace
    ? await tracePicture(desktop, call.deadline, window, control?.element)
    : undefined;
  call.subjects![slot] = { ...subject, picture };
}

/** Records the subject of a wait, which may be there only before the wait or only after it. */
export async function recordSubjectIfPresent(desktop: Desktop, call: GuiCall, target: Target): Promise<void> {
  if (!call.subjects || call.subjects.length) return;
  if (isReplayable(target) || !target.steps.length) {
    call.subjects.push({ target });
    return;
  }
  let match: Match | NotYet;
  try {
    match = await locate(desktop, call.deadline, target);
  } catch (error) {
    if (error instanceof AgentError) return;
    throw error;
  }
  if (match instanceof NotYet) return;
  await recordSubject(desktop, call, { target, window: match.window, match });
}

/** Returns the only match of a target that has just been searched for, from the trees that the search has read. */
async function findInLastTrees(
  desktop: Desktop,
  deadline: Deadline,
  target: Target,
): Promise<Match | undefined> {
  const windows = await desktop.matchingWindows(target, await desktop.windows(deadline));
  const matches = (windows instanceof NotYet ? [] : windows).flatMap((window) => {
    const root = desktop.shared.trees.get(window.id);
    return root ? findByStepsIn(root, target.steps).map((element) => ({ element, window, root })) : [];
  });
  return matches.length === 1 ? matches[0] : undefined;
}

/** Adds the element's traits to the subject of an assertion that has just passed, so that it can be healed. */
export async function recordAssertedTraits(desktop: Desktop, call: GuiCall, target: Target): Promise<void> {
  const subject = call.subjects?.[0];
  if (!subject || subject.traits || !target.steps.length || !isReplayable(target)) return;
  // A second search by sight would take too long.
  const canSearch = allSteps(target.steps).every(({ image }) => image === undefined);
  try {
    const find = target.steps.every(needsOnlyTree) ? findInLastTrees : locate;
    const match = canSearch ? await find(desktop, call.deadline, target) : undefined;
    if (!match || match instanceof NotYet || !match.root) return;
    Object.assign(subject, {
      target: { ...subject.target, steps: target.steps },
      traits: traitsOf(match.root, match.element),
    });
  } catch (error) {
    if (!(error instanceof AgentError) || error.code === "stopped") throw error;
  }
}

async function recordFailurePicture(call: GuiCall, { app, pid }: Partial<Target>): Promise<void> {
  const desktop = await call.desktop();
  const deadline = call.deadline.overtime(call.deadline.waits.evidence);
  const topmost = (await desktop.windows(deadline)).find((window) =>
    isManaged(window) && call.permissions.allowsApp(window.names) &&
    (app === undefined || isNamed(window, app)) &&
    (pid === undefined || window.pid === pid)
  );
  if (!topmost) return;
  const picture = await tracePicture(desktop, deadline, topmost);
  call.subjects?.push({ target: { app, steps: [] }, picture });
}

async function pictureOnFailure<T>(args: unknown, call: GuiCall, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    const wantsPicture = call.trace && call.subjects && !call.dryRun && !hasCode(error, "denied");
    // A failure to take the picture must not hide the call's own error.
    if (wantsPicture) await recordFailurePicture(call, Object(args)).catch(() => {});
    throw error;
  }
}

/** Under `--trace`, a call of this tool that fails leaves a picture of its program's topmost window. */
export function withFailurePicture<Declared extends ToolFor<GuiCall & ProgramCall>>(
  declared: Declared,
): Declared {
  const tool: ToolFor<GuiCall & ProgramCall> = declared;
  if (tool.effect === "read") {
    const run: typeof tool.run = (args, call) => pictureOnFailure(args, call, tool.run(args, call));
    return { ...declared, run };
  }
  const plan: typeof tool.plan = async (args, call) => {
    const planned = await pictureOnFailure(args, call, tool.plan(args, call));
    return { ...planned, run: () => pictureOnFailure(args, call, planned.run()) };
  };
  return { ...declared, plan };
}
