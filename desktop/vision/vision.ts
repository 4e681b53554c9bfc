/** What is known by sight. Elements that were found so answer the driver's questions by a fresh look. */
import { BoundedMap } from "../../core/bounded-map.ts";
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Driver, WindowInfo } from "../../core/driver.ts";
import type { Details, Element } from "../../core/element.ts";
import { centre, contains, moved } from "../../core/geometry.ts";
import { strategiesOf, type Strategy } from "../../core/strategies.ts";
import type { Frame } from "../../vision/image.ts";
import type { OcrReader } from "../../vision/ocr/reader.ts";
import type { Detection } from "../../vision/scene.ts";
import type { View } from "../../vision/view.ts";

export interface VisionOptions {
  /** See `PREFERENCES`. */
  preference?: string;
  /** Milliseconds between two looks at a screen that reports no change. */
  interval?: number;
}

/** A thing whose box counts from the corner of its surface. */
interface Sighted extends Detection {
  /** The window, or the popup, that shows it. */
  surface: string;
  inPopup: boolean;
  /** What it is now, if it is still there. */
  again(deadline: Deadline, surface: WindowInfo): Promise<Detection | undefined>;
}

const PREFIX = "seen ";
const MAX_KEPT = 5000;
const MAX_WINDOWS_WITHOUT_TREE = 100;
/** After input, a program is given this long to draw what it did. */
const DRAW_MS = 30;

export function isVisualId(id: string): boolean {
  return id.startsWith(PREFIX);
}

export class Vision {
  readonly strategies: Strategy[];
  readonly interval: number;
  /** By window id, since when the window has had no accessibility tree. */
  readonly noTreeSince = new BoundedMap<string, number>(MAX_WINDOWS_WITHOUT_TREE);
  /** The last screenshot, in which `x` and `y` of a click are meant. */
  lastScreenshot?: { view: View; frame: Frame; windows: WindowInfo[] };
  readonly #sighted = new BoundedMap<string, Sighted>(MAX_KEPT);
  #issued = 0;
  #lastInput = -Infinity;
  #reader?: Promise<OcrReader>;

  constructor({ preference, interval = 1000 }: VisionOptions = {}) {
    this.strategies = strategiesOf(preference) ?? strategiesOf()!;
    this.interval = Math.max(interval, 10);
  }

  reader(): Promise<OcrReader> {
    return this.#reader ??= import("../../vision/ocr/reader.ts").then(({ OcrReader }) => new OcrReader());
  }

  async drawn(deadline: Deadline): Promise<void> {
    const wait = this.#lastInput + DRAW_MS - performance.now();
    if (wait > 0) await sleep(wait, deadline.signal);
  }

  /** Gives each thing an element. One that was seen before keeps its id, its role and its box. */
  register(
    surface: WindowInfo,
    things: Detection[],
    seen: Element["foundBy"],
    again: (thing: Detection) => Sighted["again"],
  ): Element[] {
    const earlier = Map.groupBy(
      [...this.#sighted].filter(([id, old]) => old.surface === surface.id && id.endsWith(seen!)),
      ([, old]) => old.name,
    );
    return things.map((now) => {
      const [id = `${PREFIX}${++this.#issued} ${seen}`, old] = earlier.get(now.name)?.find(([, old]) =>
        isSameDetection(old, now)
      ) ?? [];
      // A frame that shows only under the pointer does not take a button's role away.
      const thing = old && now.role === "text" ? { ...now, role: old.role } : now;

      this.#sighted.set(id, {
        ...thing,
        surface: surface.id,
        inPopup: surface.kind === "popup",
        again: again(thing),
      });

      const { role, name, label, states } = thing;
      return { id, role, name, label, states, foundBy: seen, children: [] };
    });
  }

  /** Where the element was last seen, in its surface. */
  placeOf(id: string): Pick<Sighted, "surface" | "box"> | undefined {
    return this.#sighted.get(id);
  }

  /** The system's driver, which then also knows the elements that were seen. */
  over(driver: Driver): Driver {
    const details = async (deadline: Deadline, id: string): Promise<Details | undefined> => {
      const known = this.#sighted.get(id);
      const surface = (await driver.windows(deadline)).find((window) => window.id === known?.surface);
      const now = surface && await known!.again(deadline, surface);
      if (!now) return;
      const bounds = moved(known!.box, surface.bounds);
      return { states: now.states, value: now.value, bounds, visible: bounds, actions: [] };
    };
    const sent = <T>(input: Promise<T>): Promise<T> =>
      input.finally(() => this.#lastInput = performance.now());
    return {
      ...driver,
      async inspect(deadline, ids, wanted) {
        if (!ids.some(isVisualId)) return await driver.inspect(deadline, ids, wanted);
        const others = await driver.inspect(deadline, ids.filter((id) => !isVisualId(id)), wanted);
        const answers = [];
        for (const id of ids) answers.push(isVisualId(id) ? await details(deadline, id) : others.shift());
        return answers;
      },
      perform: (deadline, id, action) =>
        isVisualId(id) ? Promise.resolve(false) : sent(driver.perform(deadline, id, action)),
      table: (deadline, id, rows) =>
        isVisualId(id) ? Promise.resolve(undefined) : driver.table(deadline, id, rows),
      findCover: (deadline, id) =>
        isVisualId(id) ? Promise.resolve(undefined) : driver.findCover(deadline, id),
      inPopup: (id) => isVisualId(id) ? this.#sighted.get(id)?.inPopup ?? false : driver.inPopup(id),
      input: (...args) => sent(driver.input(...args)),
      type: (...args) => sent(driver.type(...args)),
      close: async () =>
        void await Promise.all([driver.close(), this.#reader?.then((reader) => reader.close())]),
    };
  }
}

/** Of one name and in one place. A hover or a press shifts a control a little, or gives it a frame. */
export function isSameDetection(a: Detection, b: Detection): boolean {
  return a.name === b.name && (a.role === "textbox") === (b.role === "textbox") &&
    contains(a.box, centre(b.box)) && contains(b.box, centre(a.box));
}
