/** Remembers the last press and the last scroll, since both affect what the next gesture does. */
import { type Deadline, sleep } from "../core/deadline.ts";
import type { Driver, Input, MouseButton } from "../core/driver.ts";
import type { Point } from "../core/geometry.ts";

interface Press extends Point {
  /** The button is unknown for a press that someone else may have made. */
  button?: MouseButton;
  /** Until this time, on the clock of `performance.now()`, another press would be counted with this one. */
  countsUntil: number;
}

/** Two presses within this time and this distance along each axis may count as a double click. */
const DOUBLE_CLICK = { ms: 520, pixels: 12 };
/** GTK 3 allows twice the time for the third press of a triple click. */
const TRIPLE_CLICK_MS = 2 * DOUBLE_CLICK.ms;

function isNear(a: Point, b: Point): boolean {
  return Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y)) <= DOUBLE_CLICK.pixels;
}

/** The button that the events press first, if they press any. */
export function pressedButton(events: Input[]): MouseButton | undefined {
  return events.filter((event) => event.kind === "button").find(({ down }) => down)?.button;
}

export class PointerHistory {
  /** When this run last turned the wheel or asked a program to scroll. */
  scrolledAt = -Infinity;
  readonly #startedAt = performance.now();
  /** Where the pointer was last put or seen. */
  #position?: Point;
  #ownPress?: Press;
  #foreignPress?: Press;

  /** Returns a driver whose presses and scrolls are noted here. */
  wrapDriver(driver: Driver): Driver {
    return {
      ...driver,
      input: async (deadline, events, window) => {
        if (events.some(({ kind }) => kind === "move")) await this.noticeOthers(driver, deadline);
        try {
          await driver.input(deadline, events, window);
        } finally {
          this.#note(events);
        }
      },
      perform: async (deadline, element, action) => {
        const accepted = await driver.perform(deadline, element, action);
        if (accepted && action.kind === "reveal") this.scrolledAt = performance.now();
        return accepted;
      },
    };
  }

  /**
   * If the pointer is where this run did not put it, an earlier run, another run or a person may just have
   * clicked there.
   */
  async noticeOthers(driver: Driver, deadline: Deadline): Promise<void> {
    const pointer = await driver.pointer(deadline);
    if (!pointer || this.#position && isNear(pointer, this.#position)) return;
    const countsUntil = this.#position
      ? performance.now() + DOUBLE_CLICK.ms
      : this.#startedAt + TRIPLE_CLICK_MS;
    this.#foreignPress = { ...pointer, countsUntil };
    this.#position = pointer;
  }

  /** The milliseconds until a press at the point no longer forms a double click with an earlier one. */
  delayAt(point: Point, button: MouseButton): number {
    const delays = [this.#ownPress, this.#foreignPress].map((press) =>
      press && isNear(press, point) && (press.button ?? button) === button
        ? press.countsUntil - performance.now()
        : 0
    );
    return Math.max(0, ...delays);
  }

  /** Waits until a press at the point stands alone, and says whether it had to. The wait costs the call no time. */
  async waitOutDoubleClick(deadline: Deadline, point: Point, button: MouseButton): Promise<boolean> {
    const delay = this.delayAt(point, button);
    if (delay === 0) return false;
    deadline.log("waiting, so that the click does not count as a double click");
    await deadline.pausedDuring(() => sleep(delay + 1, deadline.signal));
    return true;
  }

  /** GTK 3 misses a double click that soon follows a click on the same widget, however far away that was. */
  async waitOutLastPress(deadline: Deadline): Promise<void> {
    const press = this.#ownPress;
    if (press?.button) await this.waitOutDoubleClick(deadline, press, press.button);
  }

  #note(events: Input[]): void {
    const now = performance.now();
    let presses = 0;
    for (const event of events) {
      if (event.kind === "move") this.#position = { x: event.x, y: event.y };
      if (event.kind === "wheel" && (event.dx || event.dy)) this.scrolledAt = now;
      if (event.kind !== "button" || !event.down || !this.#position) continue;
      const countsUntil = now + (++presses > 1 ? TRIPLE_CLICK_MS : DOUBLE_CLICK.ms);
      this.#ownPress = { ...this.#position, button: event.button, countsUntil };
      this.#foreignPress = undefined;
    }
  }
}
