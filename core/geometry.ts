/**
 * A position in physical pixels. It refers to the screen unless a method says otherwise, and may be negative
 * on a desktop with several monitors.
 */
export interface Point {
  /** The horizontal position, which grows to the right. */
  x: number;
  /** The vertical position, which grows downwards. */
  y: number;
}

/** A rectangle in physical pixels. `x` and `y` are its top left corner. */
export interface Rect extends Point {
  /** The width of the rectangle. */
  width: number;
  /** The height of the rectangle. */
  height: number;
}

export function centre({ x, y, width, height }: Rect): Point {
  return { x: x + Math.floor(width / 2), y: y + Math.floor(height / 2) };
}

export function contains(rect: Rect, { x, y }: Point): boolean {
  return x >= rect.x && y >= rect.y && x < rect.x + rect.width && y < rect.y + rect.height;
}

/** The part that two rectangles share, if any. */
export function overlap(a: Rect | undefined, b: Rect): Rect | undefined {
  if (!a) return undefined;
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  const height = Math.min(a.y + a.height, b.y + b.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

export function sameRect(a: Rect | undefined, b: Rect | undefined): boolean {
  return a?.x === b?.x && a?.y === b?.y && a?.width === b?.width && a?.height === b?.height;
}

/**
 * Converts a rectangle that is relative to `origin` into the coordinates of `origin`. It undoes `relativeTo`.
 */
export function offsetBy(rect: Rect, origin: Point): Rect {
  return { ...rect, x: rect.x + origin.x, y: rect.y + origin.y };
}

export function relativeTo(rect: Rect, origin: Point): Rect {
  return { ...rect, x: rect.x - origin.x, y: rect.y - origin.y };
}

export function withMargin({ x, y, width, height }: Rect, margin: number): Rect {
  return { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
}

/** The smallest rectangle that holds all of `rects`, which must not be empty. */
export function boundingBox(rects: Rect[]): Rect {
  return rects.reduce((a, b) => {
    const x = Math.min(a.x, b.x);
    const y = Math.min(a.y, b.y);
    const right = Math.max(a.x + a.width, b.x + b.width);
    const bottom = Math.max(a.y + a.height, b.y + b.height);
    return { x, y, width: right - x, height: bottom - y };
  }, { x: rects[0].x, y: rects[0].y, width: 0, height: 0 });
}
