/** Turns a click whose button was released elsewhere into a drag. */
import type { Deadline } from "../../../core/deadline.ts";
import { contains, type Point } from "../../../core/geometry.ts";
import { isManaged } from "../../../desktop/desktop.ts";
import type { Entry } from "./action-list.ts";
import type { RecorderContext } from "./context.ts";
import { type Hit, hitIn, holdsText, isBareArea, windowAt } from "./hit.ts";
import type { Arrival, ButtonInput } from "./input-feed.ts";
import { describePlace, needsPosition, type Places } from "./places.ts";
import { positionIn, subjectIn } from "./scene.ts";

interface DragStart {
  /** The click that the press was recorded as. */
  action: Entry;
  hit: Hit;
  start: Point;
  /** The drag was made with one press of the left button and no key, as `dragTo` makes it. */
  isSimple: boolean;
}

export class Drags {
  constructor(private readonly context: RecorderContext, private readonly places: Places) {}

  async record(deadline: Deadline, drag: DragStart, release: Arrival<ButtonInput>): Promise<void> {
    const { actions } = this.context;
    const destination = this.#findDestination(drag.hit, release);
    if (destination && drag.isSimple) return await this.#addEnds(deadline, drag, destination, release.input);
    const how = destination
      ? "with another button, a key held or a double click"
      : "to a place that has no name";
    actions.remove(drag.action);
    actions.addOmission(`a drag from ${describePlace(drag.hit)} ${how}`, drag.hit);
  }

  /** A program may draw what is dragged in a popup under the pointer, and may move its rows aside meanwhile. */
  #findDestination(from: Hit, { input, windows }: Arrival<ButtonInput>): Hit | undefined {
    const surface = windowAt(windows.filter(isManaged), input);
    if (!surface || !contains(surface.bounds, input)) return undefined;
    // Such a drag may move a divider, and with it the element at its end.
    const area = isBareArea(from.element) ? from.scene.details.get(from.element)?.bounds : undefined;
    const isInside = area !== undefined && surface.id === from.scene.window.id && contains(area, input);
    if (isInside) return from;
    const scene = [from.scene, this.context.scenes.current].find((each) => each?.window.id === surface.id);
    return scene && hitIn(scene, surface, input);
  }

  async #addEnds(
    deadline: Deadline,
    { action, hit, start }: DragStart,
    destination: Hit,
    end: Point,
  ): Promise<void> {
    const { desktop, actions } = this.context;
    const { scene, element } = destination;
    const from = await this.places.subjectAt(deadline, hit, start);
    const to = await subjectIn(desktop, deadline, scene, element);
    const position = positionIn(scene, element, end);
    // A drop on the edge of an item puts the dragged one beside it, and not into it.
    const height = scene.details.get(element)?.bounds?.height ?? 0;
    const isOnEdge = element.role !== "text" && Math.abs(position.y - height / 2) > height / 4;
    const isExact = element.id === hit.element.id || hit.element.role === "columnheader";
    if (isExact) from.position = positionIn(hit.scene, hit.element, start);
    if (isExact || isOnEdge || needsPosition(element)) to.position = position;
    actions.change(action, "gui_drag", {});
    action.step.subjects = [from, to];
    if (!holdsText(element)) actions.addRisk(action, element.name);
    const bare = [hit, destination].find((place) => isBareArea(place.element));
    if (bare) {
      const where = describePlace(bare);
      actions.addDoubt(
        action,
        `the drag has an end with no name, so it goes straight, by a position in ${where}`,
      );
    } else if (from.position) {
      this.places.warnOfPosition(action, hit);
    }
  }
}
