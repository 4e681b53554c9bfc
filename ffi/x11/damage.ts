/**
 * Tracks where the X server draws, through the DAMAGE extension, so that nothing has to poll for changed
 * pixels.
 */
import type { Deadline } from "../../core/deadline.ts";
import { overlap, type Rect } from "../../core/geometry.ts";
import type { Display } from "./display.ts";
import { DAMAGE, EVENT, xdamage } from "./symbols.ts";

/** Watches one window for drawing until it is disposed. */
export interface DamageWatch extends Disposable {
  /** Whether anything was drawn in the window between the start of the watch and the display's last `sync`. */
  readonly drawn: boolean;
}

export class Damage {
  readonly #handle: bigint;
  /** The bounding box of all drawing since the last wait. The server sends an event only when the box grows. */
  #drawn?: Rect;
  #windowsChanged = false;

  /** Returns `undefined` if the library or the extension is missing. */
  static open(display: Display): Damage | undefined {
    const firstEvent = new Int32Array(1);
    try {
      if (!xdamage().XDamageQueryExtension(display.pointer, firstEvent, new Int32Array(1))) return undefined;
    } catch {
      return undefined;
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

  async watch(deadline: Deadline, window: bigint): Promise<DamageWatch> {
    const { display } = this;
    using cleanup = new DisposableStack();
    const handle = xdamage().XDamageCreate(display.pointer, window, DAMAGE.nonEmpty);
    cleanup.defer(() => {
      if (display.alive) xdamage().XDamageDestroy(display.pointer, handle);
    });
    // A new damage object first reports the whole window, so the first report does not count.
    xdamage().XDamageSubtract(display.pointer, handle, 0n, 0n);
    let reports = 0;
    cleanup.use(display.listen((event) => {
      if (event.type === this.damageEvent && event.long(DAMAGE.handle) === handle) reports++;
    }));
    await display.sync(deadline);
    const resources = cleanup.move();
    return {
      get drawn(): boolean {
        return reports > 1;
      },
      [Symbol.dispose]: () => resources.dispose(),
    };
  }

  /**
   * Waits until something has been drawn in one of the areas since the last wait, a window has appeared or
   * disappeared, or the deadline has expired.
   */
  async waitForDrawing(deadline: Deadline, areas: Rect[]): Promise<void> {
    const hasChanged = (): boolean =>
      this.#windowsChanged || areas.some((area) => overlap(this.#drawn, area));
    // The display's timer reads events often enough. Waiting on its socket would cost more.
    const { promise, resolve } = Promise.withResolvers<void>();
    using _listening = this.display.listen(() => {
      if (hasChanged()) resolve();
    });
    if (!hasChanged()) await deadline.race(promise);
    this.#drawn = undefined;
    this.#windowsChanged = false;
    xdamage().XDamageSubtract(this.display.pointer, this.#handle, 0n, 0n);
  }
}
