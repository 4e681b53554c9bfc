/** Hears from the X server where it draws, so that nothing need poll for a change of pixels. */
import type { Deadline } from "../../core/deadline.ts";
import { overlap, type Rect } from "../../core/geometry.ts";
import type { Display } from "./display.ts";
import { DAMAGE, EVENT, xdamage } from "./symbols.ts";

export class Damage {
  readonly #handle: bigint;
  /** Around all that was drawn since the last wait. The server reports only when it grows. */
  #drawn?: Rect;
  #windowsChanged = false;

  /** `undefined` without the library or the extension. */
  static open(display: Display): Damage | undefined {
    const firstEvent = new Int32Array(1);
    try {
      if (!xdamage().XDamageQueryExtension(display.pointer, firstEvent, new Int32Array(1))) return;
    } catch {
      return;
    }
    return new Damage(display, firstEvent[0]);
  }

  private constructor(private readonly display: Display, private readonly damageEvent: number) {
    this.#handle = xdamage().XDamageCreate(display.pointer, display.root, DAMAGE.boundingBox);
    display.listen(({ type, view }) => {
      if (type === damageEvent && view.getBigUint64(DAMAGE.handle, true) === this.#handle) {
        const [x, y, width, height] = [0, 2, 4, 6].map((at) => view.getInt16(DAMAGE.area + at, true));
        this.#drawn = { x, y, width, height };
      } else if (type === EVENT.map || type === EVENT.unmap) this.#windowsChanged = true;
    });
  }

  /** Notes whether anything is drawn in one window from now on, as of the display's last `ready`. */
  async watch(deadline: Deadline, window: bigint): Promise<{ drawn: boolean } & Disposable> {
    const { display } = this;
    using held = new DisposableStack();
    const handle = xdamage().XDamageCreate(display.pointer, window, DAMAGE.nonEmpty);
    held.defer(() => display.alive && xdamage().XDamageDestroy(display.pointer, handle));
    // A new watch first reports the whole window.
    xdamage().XDamageSubtract(display.pointer, handle, 0n, 0n);
    let reports = 0;
    held.use(display.listen((event) => {
      if (event.type === this.damageEvent && event.long(DAMAGE.handle) === handle) reports++;
    }));
    await display.ready(deadline);
    const kept = held.move();
    return {
      get drawn(): boolean {
        return reports > 1;
      },
      [Symbol.dispose]: () => kept.dispose(),
    };
  }

  /** Ends once something was drawn there since the last wait, a window came or went, or at the deadline. */
  async reached(deadline: Deadline, areas: Rect[]): Promise<void> {
    const hit = (): boolean => this.#windowsChanged || areas.some((area) => overlap(this.#drawn, area));
    // The display takes events often enough by itself. Waiting on its socket would cost more.
    const { promise, resolve } = Promise.withResolvers<void>();
    using _listening = this.display.listen(() => hit() && resolve());
    if (!hit()) await deadline.race(promise);
    this.#drawn = undefined;
    this.#windowsChanged = false;
    xdamage().XDamageSubtract(this.display.pointer, this.#handle, 0n, 0n);
  }
}
