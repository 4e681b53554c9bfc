/** Turns a point of the last screenshot into the point of the screen that it shows. The point is never moved. */
import type { Deadline } from "../../core/deadline.ts";
import { CONTROL_ROLES } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import {
  contains,
  offsetBy,
  overlap,
  type Point,
  type Rect,
  relativeTo,
  sameRect,
  withMargin,
} from "../../core/geometry.ts";
import { crop, type Frame } from "../../vision/image.ts";
import { type Convention, conventionOf, toScreen } from "../../vision/view.ts";
import type { WindowInfo } from "../../core/driver.ts";
import type { PointTarget } from "../aim.ts";
import { findControlAt } from "../control-at.ts";
import type { Desktop } from "../desktop.ts";
import type { Match } from "../match.ts";
import { markRows } from "../rows.ts";
import { captureRegion, raiseIfCovered } from "./capture-region.ts";
import { canvasDiffers, controlDiffers, textDiffers } from "./staleness.ts";

/** An area of the screen, and the test of whether it has changed. */
interface Comparison {
  area?: Rect;
  differs(before: Frame, after: Frame): boolean;
}

/** Where no control lies at the point, this much around it is compared with the screenshot. */
const SURROUNDINGS = { width: 72, height: 36 };
/** A control that is higher than this is a container or a canvas, most of which does not matter to the point. */
const MAX_CONTROL_HEIGHT = 120;
/** A control's border changes under the pointer, and is left out of the comparison. */
const BORDER = 4;

/** The convention in which the caller gives points. Only in a task is it known which model points. */
export async function callerConvention({ access }: Desktop): Promise<Convention> {
  if (!access.model?.inTask) return "pixels";
  const model = await access.model.open();
  return model.coordinates ?? conventionOf(model.name);
}

/** What must look as it did: the control at the point and the texts of its row, or else the surroundings. */
async function comparisonsFor(
  { driver }: Desktop,
  deadline: Deadline,
  point: Point,
  control: Match | undefined,
): Promise<Comparison[]> {
  const { width, height } = SURROUNDINGS;
  const area = { x: point.x - width / 2, y: point.y - height / 2, width, height };
  if (!control) return [{ area, differs: canvasDiffers }];
  const { element: { id, role, foundBy }, root } = control;
  const witnesses = root && !foundBy ? markRows(root, id).flatMap((mark) => mark.witnesses.slice(0, 2)) : [];
  const [own, ...texts] = await driver.inspect(deadline, [id, ...witnesses], { visible: true });
  const isCompact = own?.visible && own.visible.height <= MAX_CONTROL_HEIGHT && role !== "textbox";
  const hasShape = CONTROL_ROLES.has(role) || !foundBy;
  return [
    isCompact && hasShape
      ? { area: withMargin(own.visible!, -BORDER), differs: controlDiffers }
      : { area, differs: canvasDiffers },
    ...texts.map((text) => ({
      area: text?.visible && withMargin(text.visible, -BORDER),
      differs: textDiffers,
    })),
  ];
}

async function hasChanged(
  desktop: Desktop,
  deadline: Deadline,
  surface: WindowInfo,
  { area, differs }: Comparison,
): Promise<boolean> {
  const { view, frame } = desktop.vision.lastScreenshot!;
  const pictured = overlap(overlap(area, view.area), surface.bounds);
  if (!pictured) return false;
  const capture = await captureRegion(desktop, deadline, {
    surface,
    part: relativeTo(pictured, surface.bounds),
  });
  if (!capture) return true;
  return differs(crop(frame, relativeTo(offsetBy(capture.area, surface.bounds), view.area)), capture.frame);
}

/** Returns the target for a point of the last screenshot, if that part of the screen still shows the same. */
export async function targetInScreenshot(
  desktop: Desktop,
  deadline: Deadline,
  verb: string,
  picturePoint: Point,
): Promise<PointTarget> {
  const goal = `${verb} ${picturePoint.x},${picturePoint.y}`;
  const stale = (): AgentError =>
    new AgentError({
      goal,
      found: "that part of the screen has changed since the screenshot",
      hint: "Take another.",
    });
  const { lastScreenshot } = desktop.vision;
  if (!lastScreenshot) {
    throw new AgentError({ goal, found: "no screenshot was taken", hint: "Take one first." });
  }
  const point = toScreen(lastScreenshot.view, picturePoint, await callerConvention(desktop));
  if (!point) throw new AgentError({ goal, found: "that is outside the screenshot" });
  const pictured = lastScreenshot.windows.find(({ outer, minimized }) =>
    !minimized && contains(outer, point)
  );
  if (!pictured || !contains(pictured.bounds, point)) {
    throw new AgentError({ goal, found: "that is outside the content of a window" });
  }
  await desktop.grants.app(pictured.names);
  const current = (await desktop.windows(deadline)).find(({ id }) => id === pictured.id);
  if (!current || !sameRect(current.bounds, pictured.bounds)) throw stale();
  const inPopup = current.kind === "popup";
  const surface = inPopup ? current : await raiseIfCovered(desktop, deadline, current);
  const { window, control } = await findControlAt(desktop, deadline, surface, point);
  for (const comparison of await comparisonsFor(desktop, deadline, point, control)) {
    if (await hasChanged(desktop, deadline, surface, comparison)) throw stale();
  }
  return { point, window, inPopup, control };
}
