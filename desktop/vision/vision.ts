/**
 * Keeps the elements that were found by vision, and wraps the platform driver so that other code can treat
 * them like any element. For such an element, the wrapped driver answers from a new screenshot.
 */
import { BoundedMap } from "../../core/bounded-map.ts";
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Driver, WindowInfo } from "../../core/driver.ts";
import type { Details, Element, FoundBy } from "../../core/element.ts";
import { centre, contains, offsetBy, type Point, type Rect } from "../../core/geometry.ts";
import { strategiesOf, type Strategy } from "../../core/strategies.ts";
import type { Target } from "../../core/target.ts";
import type { Frame } from "../../vision/image.ts";
import type { OcrReader } from "../../vision/ocr/reader.ts";
import type { Detection } from "../../vision/scene.ts";
import type { View } from "../../vision/view.ts";
import { findRowTexts, showsRowTexts } from "./row-texts.ts";

export interface LastScreenshot {
  view: View;
  /** The pixels of `view.area`, unscaled. */
  frame: Frame;
  windows: WindowInfo[];
  /** What was photographed. The picture may show only a region of it. */
  source: { target: Target; area: Rect };
}

export interface VisionOptions {
  /** See `PREFERENCES`. */
  preference?: string;
  /** Milliseconds between two captures of a screen that reports no change. */
  interval?: number;
}

/** Finds a detection again in new pixels of its surface. Returns `undefined` if it is no longer there. */
type Redetect = (
  deadline: Deadline,
  surface: WindowInfo,
  detection: Detection,
  rowTexts: Detection[],
) => Promise<Detection | undefined>;

interface VisualElement {
  /** The detection's box counts from the corner of the surface. */
  detection: Detection;
  /** The texts that tell the element's row from the other rows. */
  rowTexts: Detection[];
  /** The id of the window or popup that shows the element. */
  surface: string;
  inPopup: boolean;
  redetect: Redetect;
  foundAt: number;
}

const VISUAL_ID_PREFIX = "visual ";
const MAX_ELEMENTS = 5000;
const MAX_WINDOWS_WITHOUT_TREE = 100;
/** After input, a program is given this long to draw what it did. */
const DRAW_MS = 30;
/** Glyphs whose brightness differs by no more than this have the same colour. */
const SAME_INK = 24;

/** Whether this is the id of an element that was found by vision, which the platform driver does not know. */
export function isVisualId(id: string): boolean {
  return id.startsWith(VISUAL_ID_PREFIX);
}

export class Vision {
  readonly strategies: Strategy[];
  readonly interval: number;
  /** By window id, since when the window has had no accessibility tree. */
  readonly noTreeSince = new BoundedMap<string, number>(MAX_WINDOWS_WITHOUT_TREE);
  /** The last screenshot, to which `x` and `y` of a click refer. */
  lastScreenshot?: LastScreenshot;
  readonly #elements = new BoundedMap<string, VisualElement>(MAX_ELEMENTS);
  #issued = 0;
  #lastInputAt = -Infinity;
  /** Where and when the pointer was last moved without any other input. */
  #lastMove?: Point & { at: number };
  #reader?: Promise<OcrReader>;

  constructor({ preference, interval = 1000 }: VisionOptions = {}) {
    this.strategies = strategiesOf(preference) ?? strategiesOf()!;
    this.interval = Math.max(interval, 10);
  }

  /** Loads the OCR engine on first use. */
  ocrReader(): Promise<OcrReader> {
    this.#reader ??= import("../../vision/ocr/reader.ts").then(({ OcrReader }) => new OcrReader());
    return this.#reader;
  }

  /** Waits until programs have had time to draw the effect of the last input. */
  async waitForDrawing(deadline: Deadline): Promise<void> {
    const wait = this.#lastInputAt + DRAW_MS - performance.now();
    if (wait > 0) await sleep(wait, deadline.signal);
  }

  /** Returns an element for each detection. One that was registered before, in the same row, keeps its id. */
  register(surface: WindowInfo, detections: Detection[], foundBy: FoundBy, redetect: Redetect): Element[] {
    const earlierByName = Map.groupBy(
      [...this.#elements].filter(([id, old]) => old.surface === surface.id && id.endsWith(foundBy)),
      ([, old]) => old.detection.name,
    );
    const byName = Map.groupBy(detections, ({ name }) => name);
    return detections.map((seen) => {
      const sameName = earlierByName.get(seen.name) ?? [];
      const [earlierId, earlier] = sameName.find(([, old]) =>
        isSameDetection(old.detection, seen) && showsRowTexts(old.rowTexts, detections)
      ) ?? [];
      const current = earlier ? withoutHighlight(seen, earlier.detection) : seen;
      const id = earlierId ?? `${VISUAL_ID_PREFIX}${++this.#issued} ${foundBy}`;
      // A button whose border shows only under the pointer keeps its role when it looks like a text again.
      const detection = earlier && current.role === "text"
        ? { ...current, role: earlier.detection.role }
        : current;
      const rowTexts = earlier?.rowTexts.length
        ? earlier.rowTexts
        : findRowTexts(current, detections, byName);
      this.#elements.set(id, {
        detection,
        rowTexts,
        surface: surface.id,
        inPopup: surface.kind === "popup",
        redetect,
        foundAt: performance.now(),
      });
      const { role, name, label, states, confidence } = detection;
      return { id, role, name, label, states, foundBy, confidence, children: [] };
    });
  }

  /** Returns the id of the surface in which the element was last found, and its box in that surface. */
  locationOf(id: string): { surface: string; box: Rect } | undefined {
    const element = this.#elements.get(id);
    return element ? { surface: element.surface, box: element.detection.box } : undefined;
  }

  /** Returns a driver that also knows the elements that were found by vision. */
  wrapDriver(driver: Driver): Driver {
    return {
      ...driver,
      inspect: async (deadline, ids, wanted) => {
        if (!ids.some(isVisualId)) return await driver.inspect(deadline, ids, wanted);
        const fromDriver = await driver.inspect(deadline, ids.filter((id) => !isVisualId(id)), wanted);
        const details = [];
        for (const id of ids) {
          details.push(isVisualId(id) ? await this.#inspect(driver, deadline, id) : fromDriver.shift());
        }
        return details;
      },
      perform: (deadline, id, action) =>
        isVisualId(id) ? Promise.resolve(false) : this.#trackInput(driver.perform(deadline, id, action)),
      table: (deadline, id, rows) =>
        isVisualId(id) ? Promise.resolve(undefined) : driver.table(deadline, id, rows),
      findCover: (deadline, id, probe) =>
        isVisualId(id) ? Promise.resolve(undefined) : driver.findCover(deadline, id, probe),
      inPopup: (id) => isVisualId(id) ? this.#elements.get(id)?.inPopup ?? false : driver.inPopup(id),
      input: async (deadline, events, window) => {
        await this.#trackInput(driver.input(deadline, events, window));
        const [first] = events;
        if (events.length === 1 && first.kind === "move") {
          this.#lastMove = { ...first, at: this.#lastInputAt };
        }
      },
      type: (...args) => this.#trackInput(driver.type(...args)),
      close: async () => {
        await Promise.all([driver.close(), this.#reader?.then((reader) => reader.close())]);
      },
    };
  }

  async #inspect(driver: Driver, deadline: Deadline, id: string): Promise<Details | undefined> {
    const element = this.#elements.get(id);
    const surface = (await driver.windows(deadline)).find((window) => window.id === element?.surface);
    if (!element || !surface) return undefined;
    const current = await element.redetect(deadline, surface, element.detection, element.rowTexts);
    if (!current) return undefined;
    const bounds = offsetBy(element.detection.box, surface.bounds);
    // If the pointer has only moved onto the control since it was found, any new colour is its highlight.
    const isOnlyHovered = this.#lastMove !== undefined && this.#lastMove.at > element.foundAt &&
      this.#lastInputAt <= this.#lastMove.at && contains(bounds, this.#lastMove);
    if (isOnlyHovered && !element.detection.states.includes("disabled")) {
      element.detection = { ...element.detection, inkBrightness: current.inkBrightness };
    }
    const { states, value, confidence } = withoutHighlight(current, element.detection);
    return { states, value, confidence, bounds, visible: bounds, actions: [] };
  }

  /** Records when the input ended, for `waitForDrawing`. */
  async #trackInput<T>(input: Promise<T>): Promise<T> {
    try {
      return await input;
    } finally {
      this.#lastInputAt = performance.now();
    }
  }
}

/**
 * Whether two detections have the same name and about the same position. A hover or a press may shift a
 * control a little, or give it a border.
 */
export function isSameDetection(a: Detection, b: Detection): boolean {
  return a.name === b.name && (a.role === "textbox") === (b.role === "textbox") &&
    contains(a.box, centre(b.box)) && contains(b.box, centre(a.box));
}

/**
 * A highlight under the pointer may lower a text's contrast as much as being disabled does. A highlight changes
 * the background, while a control that becomes disabled changes the colour of its text.
 */
function withoutHighlight(current: Detection, earlier: Detection): Detection {
  const keepsInk = Math.abs(current.inkBrightness! - earlier.inkBrightness!) <= SAME_INK;
  if (!keepsInk || earlier.states.includes("disabled")) return current;
  return { ...current, states: current.states.filter((state) => state !== "disabled") };
}
