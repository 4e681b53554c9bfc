/**
 * macOS counts in points, and we in the pixels of the sharpest display. One factor for all displays keeps
 * a window that spans two a rectangle.
 */
import { AgentError } from "../../core/errors.ts";
import { around, type Point, type Rect } from "../../core/geometry.ts";
import { doubles, Pool } from "./pool.ts";
import { cg } from "./symbols.ts";

const MAX_DISPLAYS = 32;

export class Screen {
  readonly scale: number;

  /** Their frames are in points. */
  constructor(readonly displays: { frame: Rect; scale: number }[]) {
    this.scale = Math.max(...displays.map(({ scale }) => scale));
  }

  /** As the displays are arranged now. */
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
      const mode = pool.created(cg().CGDisplayCopyDisplayMode(id));
      const scale = Number(cg().CGDisplayModeGetPixelWidth(mode)) / Number(cg().CGDisplayModeGetWidth(mode));
      return { frame: { x, y, width, height }, scale: Math.max(1, Math.round(scale)) };
    }));
  }

  get bounds(): Rect {
    return this.rect(around(this.displays.map(({ frame }) => frame)));
  }

  /** From points. Adding zero turns -0 into 0. */
  pixel({ x, y }: Point): Point {
    return { x: Math.round(x * this.scale) + 0, y: Math.round(y * this.scale) + 0 };
  }

  /** From points. Edges are rounded, so that neighbours stay neighbours. */
  rect(frame: Rect): Rect {
    const [start, end] = [
      this.pixel(frame),
      this.pixel({ x: frame.x + frame.width, y: frame.y + frame.height }),
    ];
    return { ...start, width: end.x - start.x, height: end.y - start.y };
  }

  /** From pixels. */
  point({ x, y }: Point): Point {
    return { x: x / this.scale, y: y / this.scale };
  }
}
