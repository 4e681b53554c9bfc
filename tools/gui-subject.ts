/** Notes what a call acts on, so that it can be saved as a script and shown in a report. */
import { type Context, NotYet } from "../base/context.ts";
import { AgentError } from "../base/errors.ts";
import type { Desktop } from "../desktop/desktop.ts";
import type { WindowInfo } from "../desktop/driver.ts";
import { descendants, type Element } from "../desktop/element.ts";
import { type Rect, relativeTo } from "../desktop/geometry.ts";
import { locate, type Match } from "../desktop/locate.ts";
import { nameOf, scopeFor, traitsOf } from "../desktop/naming.ts";
import { glimpse } from "../desktop/sight/look.ts";
import { withSight } from "../desktop/sight/scenery.ts";
import type { Target } from "../desktop/target.ts";
import type { Subject } from "../host/journal/steps.ts";
import type { Call } from "../host/tool.ts";
import { encodeImage } from "../vision/image.ts";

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

async function traced(
  desktop: Desktop,
  call: Call,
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
