/** Tells the person what has been recorded, and what the recorder would name under the pointer. */
import type { Element } from "../../../core/element.ts";
import type { Point } from "../../../core/geometry.ts";
import type { RecordedAction } from "../script.ts";
import type { Entry } from "./action-list.ts";
import type { RecorderContext } from "./context.ts";
import { hitIn, windowAt } from "./hit.ts";

export interface ProgressListener {
  onAction(action: RecordedAction): void;
  onWarning(warning: string): void;
  /** The pointer rests at this point, and the recorder has read the window since it came there. */
  onPointer(point: Point, element?: Element): void;
}

export class Progress {
  readonly #reported = new WeakSet<Entry>();
  readonly #warnings = new WeakMap<Entry, string>();
  #lastPointerReport = "";

  constructor(private readonly context: RecorderContext, private readonly listener: ProgressListener) {}

  /** Reports each action once. More input may still change the `pending` ones, so those and all later ones wait. */
  reportActions(pending: (Entry | undefined)[]): void {
    for (const entry of this.context.actions.items) {
      if (pending.includes(entry)) return;
      if (entry.tool && !this.#reported.has(entry)) this.listener.onAction(entry);
      this.#reported.add(entry);
      if (!entry.warning || this.#warnings.get(entry) === entry.warning) continue;
      this.#warnings.set(entry, entry.warning);
      this.listener.onWarning(entry.warning);
    }
  }

  /** A click changes what is under the pointer, so that is reported anew. */
  noteClick(): void {
    this.#lastPointerReport = "";
  }

  /** `point` is where the pointer was before the current scene was read. */
  reportPointer(point: Point): void {
    const { feed, scenes: { current: scene } } = this.context;
    if (scene?.lacksOcr || feed.pointer?.x !== point.x || feed.pointer.y !== point.y) return;
    // A click may leave no granted window active, as when a dialog closes. Its line still ends the click.
    if (!scene && this.#lastPointerReport !== "") return;
    const surface = scene && windowAt(scene.windows, point);
    const hit = surface && hitIn(scene, surface, point);
    const report = JSON.stringify([point, hit?.element.role, hit?.element.name]);
    if (report === this.#lastPointerReport) return;
    this.#lastPointerReport = report;
    this.listener.onPointer(point, hit?.element === scene?.root ? undefined : hit?.element);
  }
}
