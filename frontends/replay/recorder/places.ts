/** Names the place of a click: by its element alone, or with a position where that matters. */
import type { Deadline } from "../../../core/deadline.ts";
import type { Element } from "../../../core/element.ts";
import type { Point } from "../../../core/geometry.ts";
import { describeElement } from "../../../desktop/match.ts";
import type { Subject } from "../../../runtime/journal/steps.ts";
import type { Entry } from "./action-list.ts";
import type { RecorderContext } from "./context.ts";
import { type Hit, holdsText, isBareArea } from "./hit.ts";
import { positionIn, subjectIn } from "./scene.ts";
import type { Wheel } from "./wheel.ts";

export function describePlace({ scene, element }: Hit): string {
  return element === scene.root ? "the window" : describeElement(element);
}

/** Whether the place of a click in the element matters, so that the script must click there too. */
export function needsPosition(element: Element): boolean {
  // The middle of an open expander is in its content.
  const isOpenExpander = element.role === "button" && element.states.includes("expanded");
  if (element.foundBy) return false;
  return isBareArea(element) || holdsText(element) || isOpenExpander || element.role === "slider" ||
    element.role === "spinbutton";
}

export class Places {
  constructor(private readonly context: RecorderContext, private readonly wheel: Wheel) {}

  async subjectAt(deadline: Deadline, { scene, element }: Hit, point: Point): Promise<Subject> {
    const subject = await subjectIn(this.context.desktop, deadline, scene, element);
    return needsPosition(element) ? { ...subject, position: positionIn(scene, element, point) } : subject;
  }

  /** Warns if the position by which the action goes may mean something else when the script runs. */
  warnOfPosition(action: Entry, hit: Hit): void {
    const { actions } = this.context;
    const { element, scene } = hit;
    const scrolls = isBareArea(element) || element.states.includes("multiline");
    if (scrolls && this.wheel.hasScrolled(scene.window)) {
      actions.addDoubt(
        action,
        `it goes by a position in ${describePlace(hit)}, but scrolling is not recorded`,
      );
    } else if (isBareArea(element)) {
      actions.addDoubt(action, `nothing there has a name, so it goes by a position in ${describePlace(hit)}`);
    }
  }
}
