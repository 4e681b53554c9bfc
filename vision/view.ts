/** Converts between the screen and the picture of a part of it that a model was shown. */
import { contains, type Point, type Rect } from "../core/geometry.ts";
import { type Frame, resize } from "./image.ts";

export interface View {
  /** The area that the picture shows, in screen pixels. */
  area: Rect;
  /** The size of the picture, in its own pixels. */
  width: number;
  height: number;
}

type Size = Pick<Rect, "width" | "height">;

/** How a model points: in the picture's pixels, or from 0 to 1000 along each side. */
export type Convention = "pixels" | "thousandths";

/** Providers pass a picture of up to this size on unscaled, so the model's coordinates match ours. */
export const LARGEST_PICTURE = { width: 1280, height: 800 };

const MAX_ZOOM = 4;

/** The first pattern that matches a model's name counts. Any other model points in pixels. */
const CONVENTIONS: [RegExp, Convention][] = [
  [/qwen-?2[._-]5|ui-?tars-?1[._-]5/i, "pixels"],
  [/qwen-?[23]|ui-?tars|gemini|glm-?4|internvl/i, "thousandths"],
];

export function conventionOf(modelName: string): Convention {
  return CONVENTIONS.find(([names]) => names.test(modelName))?.[1] ?? "pixels";
}

/** The largest size of the same shape that fits `LARGEST_PICTURE`, and is at most `maxFactor` times as large. */
export function fittedSize({ width, height }: Size, maxFactor = 1): Size {
  const factor = Math.min(maxFactor, LARGEST_PICTURE.width / width, LARGEST_PICTURE.height / height);
  const side = (length: number): number => Math.max(1, Math.round(length * factor));
  return { width: side(width), height: side(height) };
}

export function shrinkToFit(frame: Frame): Promise<Frame> {
  const { width, height } = fittedSize(frame);
  return resize(frame, width, height);
}

export function enlargeToFit(frame: Frame): Promise<Frame> {
  const { width, height } = fittedSize(frame, MAX_ZOOM);
  return resize(frame, width, height);
}

/** Returns the screen's pixels that a rectangle of the picture shows. The result is not clipped to the picture. */
export function regionToScreen(view: View, region: Rect, convention: Convention): Rect {
  const { area } = view;
  const { width, height } = convention === "thousandths" ? { width: 1000, height: 1000 } : view;
  const left = Math.floor(region.x * area.width / width);
  const top = Math.floor(region.y * area.height / height);
  return {
    x: area.x + left,
    y: area.y + top,
    width: Math.ceil((region.x + region.width) * area.width / width) - left,
    height: Math.ceil((region.y + region.height) * area.height / height) - top,
  };
}

/**
 * Returns the screen pixel that a point of the picture shows, or `undefined` for a point outside the picture.
 */
export function toScreen(view: View, point: Point, convention: Convention): Point | undefined {
  const { area } = view;
  const along = (value: number, pictureLength: number, length: number): number => {
    if (convention === "thousandths") return value === 1000 ? length - 1 : Math.floor(value * length / 1000);
    // A whole number names a pixel, whose middle is meant.
    return Math.floor((Number.isInteger(value) ? value + 0.5 : value) * length / pictureLength);
  };
  const found = {
    x: area.x + along(point.x, view.width, area.width),
    y: area.y + along(point.y, view.height, area.height),
  };
  return contains(area, found) ? found : undefined;
}

/**
 * Returns the picture's pixels that cover a rectangle of the screen. The result is not clipped to the
 * picture.
 */
export function toPicture({ area, width, height }: View, rect: Rect): Rect {
  const x = Math.floor((rect.x - area.x) * width / area.width);
  const y = Math.floor((rect.y - area.y) * height / area.height);
  return {
    x,
    y,
    width: Math.ceil((rect.x + rect.width - area.x) * width / area.width) - x,
    height: Math.ceil((rect.y + rect.height - area.y) * height / area.height) - y,
  };
}
