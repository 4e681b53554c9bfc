/**
 * Converts between the points of macOS and our pixels, which are those of the display with the highest scale.
 * With one factor for all displays, a window that spans two stays a rectangle.
 */
import { AgentError } from "../../core/errors.ts";
import { boundingBox, type Point, type Rect } from "../../core/geometry.ts";
import { doubles, Pool } from "./pool.ts";
import { cg } from "./symbols.ts";

const MAX_DISPLAYS = 32;

export class Screen {
  readonly scale: number;

  /** The displays' frames are in points. */
  constructor(readonly displays: { frame: Rect; scale: number }[]) {
    this.scale = Math.max(...displays.map(({ scale }) => scale));
  }

  /** Reads the current arrangement of the displays. */
  static read(): Screen {
    using pool = new Pool();
    const [ids, count] = [new Uint32Array(MAX_DISPLAYS), new Uint32Array(1)];
    cg().CGGetActiveDisplayList(MAX_DISPLAYS, ids, count);
    if (!count[0]) {
      throw new AgentError({
        goal: "work the desktop",
        found: "no display is awake",
        hint: "Wake the Mac, and log in at its screen.",
      });
    }
    return new Screen([...ids.subarray(0, count[0])].map((id) => {
      const [x, y, width, height] = doubles(cg().CGDisplayBounds(id));
      const mode = pool.ownCreated(cg().CGDisplayCopyDisplayMode(id));
      const scale = Number(cg().CGDisplayModeGetPixelWidth(mode)) / Number(cg().CGDisplayModeGetWidth(mode));
      return { frame: { x, y, width, height }, scale: Math.max(1, Math.round(scale)) };
    }));
  }

  get bounds(): Rect {
    return this.toPixelRect(boundingBox(this.displays.map(({ frame }) => frame)));
  }

  /** Converts a position from points to pixels. Adding zero turns -0 into 0. */
  toPixel({ x, y }: Point): Point {
    return { x: Math.round(x * this.scale) + 0, y: Math.round(y * this.scale) + 0 };
  }

  /** Converts a frame from points to pixels. Its edges are rounded, so that adjacent frames stay adjacent. */
  toPixelRect(frame: Rect): Rect {
    const [start, end] = [
      this.toPixel(frame),
      this.toPixel({ x: frame.x + frame.width, y: frame.y + frame.height }),
    ];
    return { ...start, width: end.x - start.x, height: end.y - start.y };
  }

  /** Converts a position from pixels to points. */
  toPoint({ x, y }: Point): Point {
    return { x: x / this.scale, y: y / this.scale };
  }
}
