/**
 * Tracks where the X server draws, through the DAMAGE extension, so that nothing has to poll for changed
 * pixels.
 */
import type { Deadline } from "../../core/deadline.ts";
import { overlap, type Rect } from "../../core/geometry.ts";
import type { Display } from "./display.ts";
import { DAMAGE, EVENT, xdamage, xlib } from "./symbols.ts";

/** Watches one window for drawing until it is disposed. */
export interface DamageWatch extends Disposable {
  /** Whether anything was drawn in the window between the start of the watch and the display's last `sync`. */
  readonly drawn: boolean;
}

/** What has been drawn in one window since a point in time. */
interface CollectedDrawing {
  window: bigint;
  handle: bigint;
  /** On the clock of `performance.now()`. */
  since: number;
  /** Counted from the window's corner. */
  areas: Rect[];
}

/** After this many areas, the whole window counts as drawn in. */
const MAX_AREAS = 200;

function areaOf(view: DataView): Rect {
  const [x, y, width, height] = [0, 2, 4, 6].map((at) => view.getInt16(DAMAGE.area + at, true));
  return { x, y, width, height };
}

export class Damage {
  #collected?: CollectedDrawing;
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
      if (type === EVENT.map || type === EVENT.unmap) this.#windowsChanged = true;
      if (type !== damageEvent) return;
      const handle = view.getBigUint64(DAMAGE.handle, true);
      if (handle === this.#handle) this.#drawn = areaOf(view);
      else if (handle === this.#collected?.handle && this.#collected.areas.push(areaOf(view)) > MAX_AREAS) {
        this.#stopCollecting();
      }
    });
  }

  /** Starts anew to collect the areas that are drawn in the window. */
  collectDrawing(window: bigint): void {
    const { display } = this;
    if (this.#collected?.window !== window) this.#stopCollecting();
    const handle = this.#collected?.handle ??
      xdamage().XDamageCreate(display.pointer, window, DAMAGE.deltaRectangles);
    // The reports that are still on their way must arrive before the server is told to report all areas again.
    this.#collected = undefined;
    xlib().XSync(display.pointer, 0);
    display.drain();
    xdamage().XDamageSubtract(display.pointer, handle, 0n, 0n);
    xlib().XSync(display.pointer, 0);
    this.#collected = { window, handle, since: performance.now(), areas: [] };
  }

  /**
   * Returns when `collectDrawing` was last called, if nothing was drawn in the area between then and the display's
   * last `sync`. The area is counted from the window's corner.
   */
  undrawnSince(window: bigint, area: Rect): number | undefined {
    const drawing = this.#collected;
    const isUndrawn = drawing?.window === window && !drawing.areas.some((drawn) => overlap(drawn, area));
    return isUndrawn ? drawing.since : undefined;
  }

  #stopCollecting(): void {
    if (this.#collected) xdamage().XDamageDestroy(this.display.pointer, this.#collected.handle);
    this.#collected = undefined;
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
