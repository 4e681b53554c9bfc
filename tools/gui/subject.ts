/** Notes what a call acts on, so that it can be saved as a script and shown in a report. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants, type Element } from "../../core/element.ts";
import { AgentError, hasCode } from "../../core/errors.ts";
import { type Rect, relativeTo } from "../../core/geometry.ts";
import { NotYet } from "../../core/retry.ts";
import type { Target } from "../../core/target.ts";
import type { ToolFor } from "../../core/tool.ts";
import { type Desktop, isManaged, isNamed } from "../../desktop/desktop.ts";
import { locate, type Match } from "../../desktop/locate.ts";
import { nameOf, scopeFor, traitsOf } from "../../desktop/naming.ts";
import { captureRegion } from "../../desktop/vision/capture-region.ts";
import { treeWithOcr } from "../../desktop/vision/ocr-tree.ts";
import type { Subject } from "../../runtime/journal/steps.ts";
import { encodeImage } from "../../vision/image.ts";
import type { GuiCall, ProgramCall } from "../tool.ts";

async function pictureOf(
  desktop: Desktop,
  deadline: Deadline,
  surface: WindowInfo,
  part?: Rect,
): Promise<Uint8Array | undefined> {
  const seen = await captureRegion(desktop, deadline, { surface, part });
  return seen && await encodeImage(seen.frame, "png");
}

/** A locator for the match that holds no ref and no point. `root` is its window's tree, if that is at hand. */
export async function subjectOf(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  root = match.root,
): Promise<Subject> {
  const { element, window } = match;
  const holds = (tree?: Element): boolean =>
    !!tree && [tree, ...descendants(tree)].some(({ id }) => id === element.id);
  if (!holds(root)) root = (await treeWithOcr(desktop, deadline, window)).tree;
  if (root!.id === element.id) {
    return { target: { ...await scopeFor(desktop, deadline, match), window: window.title } };
  }
  if (holds(root)) return await nameOf(desktop, deadline, match, root!);
  const image = await pictureOf(desktop, deadline, window, desktop.vision.placeOf(element.id)?.box);
  return { target: await scopeFor(desktop, deadline, match), image };
}

/** Whether the target will mean the same in another run. */
function lasts({ app, steps }: Target): boolean {
  return app !== undefined &&
    steps.every(({ ref, point, description }) => (ref ?? point ?? description) === undefined);
}

/** A picture of the window alone: whatever covers it is greyed out. */
export async function tracePicture(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  element?: Element,
): Promise<Subject["picture"]> {
  const seen = await captureRegion(desktop, deadline, { surface: window });
  if (!seen) return;
  const [details] = element ? await desktop.driver.inspect(deadline, [element.id], { visible: true }) : [];
  const outline = details?.visible && relativeTo(relativeTo(details.visible, window.bounds), seen.area);
  return {
    bytes: await encodeImage(seen.frame, "png"),
    width: seen.area.width,
    height: seen.area.height,
    outline,
  };
}

/** A script's own locator is kept as it is. What a model or a client chose is named anew. */
export async function recordSubject(
  desktop: Desktop,
  call: GuiCall,
  { slot = 0, found, window, match }: { slot?: number; found: Target; window: WindowInfo; match?: Match },
): Promise<void> {
  if (!call.subjects) return;
  const own = lasts(found) && !call.chosenByModel;
  const subject: Subject = own
    ? { target: { ...found, pid: window.pid }, traits: match?.root && traitsOf(match.root, match.element) }
    : match
    ? await subjectOf(desktop, call.deadline, match)
    : { target: await scopeFor(desktop, call.deadline, { window }) };
  call.subjects[slot] = {
    ...subject,
    picture: call.trace ? await tracePicture(desktop, call.deadline, window, match?.element) : undefined,
  };
}

/** For a wait, whose subject may be there only now or only afterwards. */
export async function recordSubjectIfPresent(desktop: Desktop, call: GuiCall, found: Target): Promise<void> {
  if (!call.subjects || call.subjects.length) return;
  if (lasts(found) || !found.steps.length) return void call.subjects.push({ target: found });
  const match = await locate(desktop, call.deadline, found).catch((error) => {
    if (!(error instanceof AgentError)) throw error;
  });
  if (match && !(match instanceof NotYet)) {
    await recordSubject(desktop, call, { found, window: match.window, match });
  }
}

async function rememberFailure(call: GuiCall, { app, pid }: Partial<Target>): Promise<void> {
  const [desktop, deadline] = [await call.desktop(), call.deadline.overtime(call.deadline.waits.evidence)];
  const window = (await desktop.windows(deadline)).find((one) =>
    isManaged(one) && call.permissions.allowsApp(one.names) && (app === undefined || isNamed(one, app)) &&
    (pid ?? one.pid) === one.pid
  );
  if (window) {
    call.subjects?.push({
      target: { app, steps: [] },
      picture: await tracePicture(desktop, deadline, window),
    });
  }
}

async function pictureOnFailure<T>(args: unknown, call: GuiCall, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    const wanted = call.trace && call.subjects && !call.dryRun && !hasCode(error, "denied");
    // A failure to take the picture must not hide the call's own error.
    if (wanted) await rememberFailure(call, Object(args)).catch(() => {});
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
