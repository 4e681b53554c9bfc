/** Tells the items of a menu or drop-down that has just opened from all else that OCR reads in a window. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import type { Element } from "../../core/element.ts";
import { centre, contains, offsetBy, overlap, type Rect, sameRect } from "../../core/geometry.ts";
import { withKeysHeld } from "../../core/keys.ts";
import { findShapes } from "../../vision/shapes.ts";
import type { Desktop } from "../desktop.ts";
import { captureRegion, readRegion } from "./capture-region.ts";

/** What a window shows: its texts and its flat rectangles. */
interface View {
  texts: { name: string; box: Rect }[];
  shapes: Rect[];
}

const MIN_ITEM_SIZE = { width: 24, height: 12 };

/** A popup has a window of its own, or else is drawn inside its window, as Swing draws those that fit there. */
export class NewItems {
  #latest: View = { texts: [], shapes: [] };
  #click?: { opener: Element; before: View };
  #hasSeenEmbedded = false;

  constructor(
    private readonly desktop: Desktop,
    private readonly deadline: Deadline,
    private readonly window: WindowInfo,
  ) {}

  #boxOf({ id }: Element): Rect {
    return this.desktop.vision.locationOf(id)!.box;
  }

  /** Records that `opener` is clicked in what the last call of `among` saw. */
  noteClick(opener: Element): void {
    this.#click = { opener, before: this.#latest };
  }

  /** Given all that OCR reads in the window and its popups, returns what the last click has brought up. */
  async among(elements: Element[]): Promise<Element[]> {
    const { desktop: { driver, vision } } = this;
    const surfaceOf = (element?: Element): string | undefined =>
      element && vision.locationOf(element.id)?.surface;
    const topPopup = surfaceOf(elements.findLast(({ id }) => driver.inPopup(id)));
    if (topPopup === undefined) return await this.#findEmbedded(elements);
    if (topPopup === surfaceOf(this.#click?.opener)) return [];
    return elements.filter((element) => surfaceOf(element) === topPopup);
  }

  /** Each new rectangle is read by itself, since the texts that a popup covers in part disturb its own. */
  async #findEmbedded(elements: Element[]): Promise<Element[]> {
    const { desktop, deadline, window: surface } = this;
    const capture = await captureRegion(desktop, deadline, { surface });
    if (!capture) return [];
    const shapes = findShapes(capture.frame).map(({ box }) => offsetBy(box, capture.area))
      .filter(({ width, height }) => width >= MIN_ITEM_SIZE.width && height >= MIN_ITEM_SIZE.height);
    this.#latest = {
      shapes,
      texts: elements.map((element) => ({ name: element.name, box: this.#boxOf(element) })),
    };
    if (!this.#click) return [];
    const { opener, before } = this.#click;
    const items: Element[] = [];
    const isNew = (element: Element): boolean => {
      const box = this.#boxOf(element);
      return !before.texts.some((old) => contains(old.box, centre(box)) && old.name === element.name) &&
        ![opener, ...items].some((other) => contains(this.#boxOf(other), centre(box)));
    };
    for (const part of shapes.filter((shape) => !before.shapes.some((old) => sameRect(old, shape)))) {
      const inside = !overlap(part, this.#boxOf(opener)) &&
        await captureRegion(desktop, deadline, { surface, part });
      if (inside) {
        items.push(...(await readRegion(desktop, deadline, { surface, part }, inside)).filter(isNew));
      }
    }
    this.#hasSeenEmbedded ||= items.length > 0;
    return items;
  }

  /** Runs work that opens popups. If it fails, this closes a popup that is still drawn inside the window. */
  async closingOnFailure<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      // The failure that led here is the one to report.
      await this.#closeEmbedded(this.deadline.overtime(this.deadline.waits.closeMenus)).catch(() => {});
      throw error;
    }
  }

  /** Without an open popup, Escape could cancel a dialog. Swing takes all input while it has one. */
  async #closeEmbedded(deadline: Deadline): Promise<void> {
    const { driver } = this.desktop;
    if (!this.#hasSeenEmbedded || !await driver.inputGrabbed(deadline)) return;
    await driver.input(deadline, withKeysHeld(["Escape"]), this.window.id);
  }
}
