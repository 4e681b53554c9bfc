/** Finds a small picture, such as an icon, in a frame. */
import { setImmediate } from "node:timers/promises";
import { AgentError, messageOf, Problem } from "../core/errors.ts";
import { centre, contains, type Rect } from "../core/geometry.ts";
import { type Frame, resize } from "./image.ts";
import { type Appearance, appearanceOf, compare } from "./template-compare.ts";
import { brightnessOf, type Pattern, patternOf, search } from "./template-search.ts";

export interface Template {
  width: number;
  height: number;
  appearance: Appearance;
  sizes: { scale: number; pattern: Pattern }[];
}

export interface TemplateMatch {
  box: Rect;
  /** Normalised correlation, at most 1. */
  score: number;
  scale: number;
  /** The match has the template's shape, with clearly less contrast or colour. */
  greyed: boolean;
}

/** The steps in which systems scale a display. */
const SCALES = [1, 1.25, 1.5, 1.75, 2];
const MIN_SIDE = 6;
const MAX_PIXELS = 500_000;
const MIN_CONTRAST = 16;
const MIN_SCORE = 0.8;
/**
 * Matches whose differences are this close are equally good, so that a highlight does not decide between
 * identical controls.
 */
const MISMATCH_TOLERANCE = 0.6;

/** Decodes the picture with its alpha channel, which `decodeImage` would drop. */
async function decode(bytes: Uint8Array): Promise<Frame> {
  const { default: sharp } = await import("sharp");
  try {
    const image = sharp(bytes, { limitInputPixels: false });
    const { width, height, format } = await image.metadata();
    if (format !== "png" && format !== "jpeg") throw new Error(`its format is ${format}`);
    if (Math.min(width, height) < MIN_SIDE) {
      throw new Problem(`it is only ${width}x${height} pixels`, `Give one of at least ${MIN_SIDE} a side.`);
    }
    if (width * height > MAX_PIXELS) {
      throw new Problem(`it is ${width}x${height}, over ${MAX_PIXELS} pixels`, "Crop it to the control.");
    }
    // A screenshot's colour profile describes the monitor; its numbers are already the screen's.
    const data = await sharp(bytes, { ignoreIcc: true }).toColourspace("srgb").ensureAlpha().raw().toBuffer();
    return { width, height, data: new Uint8Array(data) };
  } catch (error) {
    throw error instanceof Problem ? error : new Problem(messageOf(error), "Give a PNG or JPEG file.");
  }
}

async function prepareTemplate(picture: Frame): Promise<Template> {
  const { width, height } = picture;
  const appearance = appearanceOf(picture);
  if (appearance.sharp.contrast < MIN_CONTRAST) {
    throw new Problem(
      "it is flat or transparent all over, so it would match any plain area",
      "Crop it from a screenshot, with an edge or some text in it.",
    );
  }
  const sizes = await Promise.all(SCALES.map(async (scale) => ({
    scale,
    pattern: patternOf(await resize(picture, Math.round(width * scale), Math.round(height * scale))),
  })));
  return { width, height, appearance, sizes };
}

/**
 * Prepares a PNG or JPEG picture for `findTemplate`. Its transparent pixels match anything on the screen.
 * Every failure is an `AgentError` with `goal`, `found` and `hint`, so a caller may replace the goal.
 */
export async function loadTemplate(bytes: Uint8Array): Promise<Template> {
  const goal = "use the picture as a template";
  try {
    return await prepareTemplate(await decode(bytes));
  } catch (error) {
    if (error instanceof Problem) throw new AgentError({ goal, found: error.found, hint: error.hint });
    // The picture is not at fault: sharp could not be loaded, or failed to resize.
    const hint = "Try again, and reinstall Deskhand if every picture fails.";
    throw new AgentError({ goal, found: messageOf(error), hint, cause: error });
  }
}

function inReadingOrder({ box: a }: TemplateMatch, { box: b }: TemplateMatch): number {
  return Math.abs(a.y - b.y) * 2 < Math.min(a.height, b.height) ? a.x - b.x : a.y - b.y;
}

/**
 * Returns the best match and all that are as good, in reading order. A match that is not greyed beats one
 * that is.
 */
export async function findTemplate(frame: Frame, { appearance, sizes }: Template): Promise<TemplateMatch[]> {
  const plane = brightnessOf(frame);
  const pyramid = [plane];
  const confirmed: { match: TemplateMatch; mismatch: number }[] = [];
  for (const { scale, pattern } of sizes) {
    const { width, height } = pattern[0];
    if (width > frame.width || height > frame.height) break;
    for (const { x, y, score } of search(pyramid, pattern)) {
      if (score < MIN_SCORE) break;
      const box = { x, y, width, height };
      const comparison = compare(appearance, { frame, plane }, box);
      if (comparison) {
        confirmed.push({
          match: { box, score, scale, greyed: comparison.greyed },
          mismatch: comparison.mismatch,
        });
      }
    }
    // Yielding to the event loop lets a timeout or the stop key through.
    await setImmediate();
  }
  confirmed.sort((a, b) => a.mismatch - b.mismatch);
  const best: TemplateMatch[] = [];
  for (const { match, mismatch } of confirmed) {
    if (mismatch > confirmed[0].mismatch + MISMATCH_TOLERANCE) break;
    if (!best.some(({ box }) => contains(box, centre(match.box)))) best.push(match);
  }
  const enabled = best.filter(({ greyed }) => !greyed);
  return (enabled.length > 0 ? enabled : best).sort(inReadingOrder);
}
