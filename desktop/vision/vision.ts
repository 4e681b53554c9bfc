/** What is known by sight. Elements that were found so answer the driver's questions by a fresh look. */
import { type Context, sleep } from "../../core/deadline.ts";
import type { Driver, WindowInfo } from "../../core/driver.ts";
import type { Details, Element } from "../../core/element.ts";
import { centre, contains, moved, type Rect } from "../../core/geometry.ts";
import { type Rung, rungsOf } from "../../core/strategies.ts";
import type { Call } from "../../core/tool.ts";
import type { Frame } from "../../vision/image.ts";
import type { Reader } from "../../vision/ocr/reader.ts";
import type { Thing } from "../../vision/scene.ts";
import type { View } from "../../vision/view.ts";

export interface SightOptions {
  /** See `PREFERENCES`. */
  preference?: string;
  /** Milliseconds between two looks at a screen that reports no change. */
  interval?: number;
}

/** A tool's call. A bare context may look, but reads no picture file and asks no model. */
export type Looking = Context & Partial<Pick<Call, "dryRun" | "permissions" | "model" | "options">>;

/** A thing whose box counts from the corner of its surface. */
interface Sighted extends Thing {
  /** The window, or the popup, that shows it. */
  surface: string;
  inPopup: boolean;
  /** What it is now, if it is still there. */
  again(context: Context, surface: WindowInfo): Promise<Thing | undefined>;
}

const PREFIX = "seen ";
const MAX_KEPT = 5000;
/** After input, a program is given this long to draw what it did. */
const DRAW_MS = 30;

export function isSeen(id: string): boolean {
  return id.startsWith(PREFIX);
}

export class Sight {
  readonly rungs: Rung[];
  readonly interval: number;
  /** The areas of the screen that each call has looked at, which its wait watches. */
  readonly watched = new WeakMap<Context, Rect[]>();
  /** The last screenshot, in which `x` and `y` of a click are meant. */
  shown?: { view: View; frame: Frame; windows: WindowInfo[] };
  readonly #sighted = new Map<string, Sighted>();
  #issued = 0;
  #lastInput = -Infinity;
  #reader?: Promise<Reader>;

  constructor({ preference, interval = 1000 }: SightOptions = {}) {
    this.rungs = rungsOf(preference) ?? rungsOf()!;
    this.interval = Math.max(interval, 10);
  }

  reader(): Promise<Reader> {
    return this.#reader ??= import("../../vision/ocr/reader.ts").then(({ Reader }) => new Reader());
  }

  async drawn(context: Context): Promise<void> {
    const wait = this.#lastInput + DRAW_MS - performance.now();
    if (wait > 0) await sleep(wait, context.signal);
  }

  /** Gives each thing an element. One that was seen before keeps its id, its role and its box. */
  register(
    surface: WindowInfo,
    things: Thing[],
    seen: Element["seen"],
    again: (thing: Thing) => Sighted["again"],
  ): Element[] {
    const earlier = Map.groupBy(
      [...this.#sighted].filter(([id, old]) => old.surface === surface.id && id.endsWith(seen!)),
      ([, old]) => old.name,
    );
    return things.map((now) => {
      const [id = `${PREFIX}${++this.#issued} ${seen}`, old] = earlier.get(now.name)?.find(([, old]) =>
        isSameThing(old, now)
      ) ?? [];
      // A frame that shows only under the pointer does not take a button's role away.
      const thing = old && now.role === "text" ? { ...now, role: old.role } : now;
      this.#sighted.delete(id);
      this.#sighted.set(id, {
        ...thing,
        surface: surface.id,
        inPopup: surface.kind === "popup",
        again: again(thing),
      });
      if (this.#sighted.size > MAX_KEPT) this.#sighted.delete(this.#sighted.keys().next().value!);
      const { role, name, label, states } = thing;
      return { id, role, name, label, states, seen, children: [] };
    });
  }

  /** Where the element was last seen, in its surface. */
  placeOf(id: string): Pick<Sighted, "surface" | "box"> | undefined {
    return this.#sighted.get(id);
  }

  /** The system's driver, which then also knows the elements that were seen. */
  over(driver: Driver): Driver {
    const details = async (context: Context, id: string): Promise<Details | undefined> => {
      const known = this.#sighted.get(id);
      const surface = (await driver.windows(context)).find((window) => window.id === known?.surface);
      const now = surface && await known!.again(context, surface);
      if (!now) return;
      const bounds = moved(known!.box, surface.bounds);
      return { states: now.states, value: now.value, bounds, visible: bounds, actions: [] };
    };
    const sent = <T>(input: Promise<T>): Promise<T> =>
      input.finally(() => this.#lastInput = performance.now());
    return {
      ...driver,
      async inspect(context, ids, wanted) {
        if (!ids.some(isSeen)) return await driver.inspect(context, ids, wanted);
        const others = await driver.inspect(context, ids.filter((id) => !isSeen(id)), wanted);
        const answers = [];
        for (const id of ids) answers.push(isSeen(id) ? await details(context, id) : others.shift());
        return answers;
      },
      perform: (context, id, action) =>
        isSeen(id) ? Promise.resolve(false) : sent(driver.perform(context, id, action)),
      table: (context, id, rows) => isSeen(id) ? Promise.resolve(undefined) : driver.table(context, id, rows),
      cover: (context, id) => isSeen(id) ? Promise.resolve(undefined) : driver.cover(context, id),
      inPopup: (id) => isSeen(id) ? this.#sighted.get(id)?.inPopup ?? false : driver.inPopup(id),
      input: (...args) => sent(driver.input(...args)),
      type: (...args) => sent(driver.type(...args)),
      close: async () =>
        void await Promise.all([driver.close(), this.#reader?.then((reader) => reader.close())]),
    };
  }
}

/** Of one name and in one place. A hover or a press shifts a control a little, or gives it a frame. */
export function isSameThing(a: Thing, b: Thing): boolean {
  return a.name === b.name && (a.role === "textbox") === (b.role === "textbox") &&
    contains(a.box, centre(b.box)) && contains(b.box, centre(a.box));
}
