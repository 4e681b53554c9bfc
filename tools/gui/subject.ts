/** Notes what a call acts on, so that it can be saved as a script and shown in a report. */
import { type Context, contextFor, NotYet } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants, type Element } from "../../core/element.ts";
import { AgentError, hasCode } from "../../core/errors.ts";
import { type Rect, relativeTo } from "../../core/geometry.ts";
import type { Target } from "../../core/target.ts";
import type { Call, Tool } from "../../core/tool.ts";
import { type Desktop, isManaged, isNamed } from "../../desktop/desktop.ts";
import { locate, type Match } from "../../desktop/locate.ts";
import { nameOf, scopeFor, traitsOf } from "../../desktop/naming.ts";
import { glimpse } from "../../desktop/vision/capture-region.ts";
import { withSight } from "../../desktop/vision/ocr-tree.ts";
import type { Subject } from "../../runtime/journal/steps.ts";
import { encodeImage } from "../../vision/image.ts";

/** The failed call has used up its own time. */
const LAST_LOOK_MS = 1000;

async function pictureOf(
  desktop: Desktop,
  context: Context,
  surface: WindowInfo,
  part?: Rect,
): Promise<Uint8Array | undefined> {
  const seen = await glimpse(desktop, context, { surface, part });
  return seen && await encodeImage(seen.frame, "png");
}

/** A locator for the match that holds no ref and no point. `root` is its window's tree, if that is at hand. */
export async function subjectOf(
  desktop: Desktop,
  context: Context,
  match: Match,
  root = match.root,
): Promise<Subject> {
  const { element, window } = match;
  const holds = (tree?: Element): boolean =>
    !!tree && [tree, ...descendants(tree)].some(({ id }) => id === element.id);
  if (!holds(root)) root = (await withSight(desktop, context, window)).tree;
  if (root!.id === element.id) {
    return { target: { ...await scopeFor(desktop, context, match), window: window.title } };
  }
  if (holds(root)) return await nameOf(desktop, context, match, root!);
  const image = await pictureOf(desktop, context, window, desktop.sight.placeOf(element.id)?.box);
  return { target: await scopeFor(desktop, context, match), image };
}

/** Whether the target will mean the same in another run. */
function lasts({ app, steps }: Target): boolean {
  return app !== undefined &&
    steps.every(({ ref, point, description }) => (ref ?? point ?? description) === undefined);
}

/** A picture of the window alone: whatever covers it is greyed out. */
export async function traced(
  desktop: Desktop,
  call: Context,
  window: WindowInfo,
  element?: Element,
): Promise<Subject["picture"]> {
  const seen = await glimpse(desktop, call, { surface: window });
  if (!seen) return;
  const [details] = element ? await desktop.driver.inspect(call, [element.id], { visible: true }) : [];
  const outline = details?.visible && relativeTo(relativeTo(details.visible, window.bounds), seen.area);
  return {
    bytes: await encodeImage(seen.frame, "png"),
    width: seen.area.width,
    height: seen.area.height,
    outline,
  };
}

/** A script's own locator is kept as it is. What a model or a client chose is named anew. */
export async function remember(
  desktop: Desktop,
  call: Call,
  { slot = 0, found, window, match }: { slot?: number; found: Target; window: WindowInfo; match?: Match },
): Promise<void> {
  if (!call.subjects) return;
  const own = lasts(found) && !call.untrusted;
  const subject: Subject = own
    ? { target: { ...found, pid: window.pid }, traits: match?.root && traitsOf(match.root, match.element) }
    : match
    ? await subjectOf(desktop, call, match)
    : { target: await scopeFor(desktop, call, { window }) };
  call.subjects[slot] = {
    ...subject,
    picture: call.trace ? await traced(desktop, call, window, match?.element) : undefined,
  };
}

/** For a wait, whose subject may be there only now or only afterwards. */
export async function rememberIfThere(desktop: Desktop, call: Call, found: Target): Promise<void> {
  if (!call.subjects || call.subjects.length) return;
  if (lasts(found) || !found.steps.length) return void call.subjects.push({ target: found });
  const match = await locate(desktop, call, found).catch((error) => {
    if (!(error instanceof AgentError)) throw error;
  });
  if (match && !(match instanceof NotYet)) {
    await remember(desktop, call, { found, window: match.window, match });
  }
}

async function rememberFailure(call: Call, { app, pid }: Partial<Target>): Promise<void> {
  const [desktop, context] = [await call.desktop(), contextFor(LAST_LOOK_MS, call.signal)];
  const window = (await desktop.windows(context)).find((one) =>
    isManaged(one) && call.permissions.allowsApp(one.names) && (app === undefined || isNamed(one, app)) &&
    (pid ?? one.pid) === one.pid
  );
  if (window) {
    call.subjects?.push({ target: { app, steps: [] }, picture: await traced(desktop, context, window) });
  }
}

/** Under `--trace`, a call of this tool that fails leaves a picture of its program's topmost window. */
export function picturingFailure(tool: Tool): Tool {
  const watched = <T>(args: unknown, call: Call, work: Promise<T>): Promise<T> =>
    !call.trace || !call.subjects || call.dryRun ? work : work.catch(async (error) => {
      // A look that fails too must not hide the error.
      if (!hasCode(error, "denied")) await rememberFailure(call, Object(args)).catch(() => {});
      throw error;
    });
  if (tool.effect === "read") {
    return {
      ...tool,
      run: (args, call) => watched(args, call, tool.run(args, call)),
    };
  }
  return {
    ...tool,
    async plan(args, call) {
      const plan = await watched(args, call, tool.plan(args, call));
      return { ...plan, run: () => watched(args, call, plan.run()) };
    },
  };
}
