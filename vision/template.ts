/** Finds a small picture, such as an icon, in a frame. */
import { setImmediate } from "node:timers/promises";
import { AgentError, messageOf } from "../core/errors.ts";
import { centre, contains, type Rect } from "../core/geometry.ts";
import { type Frame, resize } from "./image.ts";
import { compare, type Look, lookOf } from "./template-compare.ts";
import { brightnessOf, type Pattern, patternOf, search } from "./template-search.ts";

export interface Template {
  width: number;
  height: number;
  look: Look;
  sizes: { scale: number; pattern: Pattern }[];
}

export interface TemplateMatch {
  box: Rect;
  /** Normalised correlation, at most 1. */
  score: number;
  scale: number;
  /** It has the template's shape, with clearly less contrast or colour. */
  greyed: boolean;
}

/** The steps in which systems scale a display. */
const SCALES = [1, 1.25, 1.5, 1.75, 2];
const MIN_SIDE = 6;
const MAX_PIXELS = 500_000;
const MIN_CONTRAST = 16;
const MIN_SCORE = 0.8;
/** Matches whose flaws are this close are equally good. A highlight must not decide between twins. */
const EQUAL = 0.6;

function refusal(cause: string, mend: string): AgentError {
  return new AgentError({ goal: "use the picture as a template", found: cause, hint: `${mend}.` });
}

/** Keeps the alpha channel. */
async function decode(bytes: Uint8Array): Promise<Frame> {
  const { default: sharp } = await import("sharp");
  try {
    const image = sharp(bytes, { limitInputPixels: false });
    const { width, height, format } = await image.metadata();
    if (format !== "png" && format !== "jpeg") throw new Error(`its format is ${format}`);
    if (Math.min(width, height) < MIN_SIDE) {
      throw refusal(`it is only ${width}x${height} pixels`, `Give one of at least ${MIN_SIDE} a side`);
    }
    if (width * height > MAX_PIXELS) {
      throw refusal(`it is ${width}x${height}, over ${MAX_PIXELS} pixels`, "Crop it to the control");
    }
    // A screenshot's colour profile describes the monitor; its numbers are already the screen's.
    const data = await sharp(bytes, { ignoreIcc: true }).toColourspace("srgb").ensureAlpha().raw().toBuffer();
    return { width, height, data: new Uint8Array(data) };
  } catch (error) {
    throw error instanceof AgentError ? error : refusal(messageOf(error), "Give a PNG or JPEG file");
  }
}

/** What is transparent in the picture may be anything on the screen. */
export async function loadTemplate(bytes: Uint8Array): Promise<Template> {
  const picture = await decode(bytes);
  const { width, height } = picture;
  const look = lookOf(picture);
  if (look.sharp.contrast < MIN_CONTRAST) {
    throw refusal(
      "it is flat or transparent all over, so it would match any plain area",
      "Crop it from a screenshot, with an edge or some text in it",
    );
  }
  const sizes = await Promise.all(SCALES.map(async (scale) => ({
    scale,
    pattern: patternOf(await resize(picture, Math.round(width * scale), Math.round(height * scale))),
  })));
  return { width, height, look, sizes };
}

function inReadingOrder({ box: a }: TemplateMatch, { box: b }: TemplateMatch): number {
  return Math.abs(a.y - b.y) * 2 < Math.min(a.height, b.height) ? a.x - b.x : a.y - b.y;
}

/** The sure matches: the best, and all that are as good. One that is not greyed beats one that is. */
export async function findTemplate(frame: Frame, { look, sizes }: Template): Promise<TemplateMatch[]> {
  const plane = brightnessOf(frame);
  const pyramid = [plane];
  const sure: { match: TemplateMatch; flaw: number }[] = [];
  for (const { scale, pattern } of sizes) {
    const { width, height } = pattern[0];
    if (width > frame.width || height > frame.height) break;
    for (const { x, y, score } of search(pyramid, pattern)) {
      if (score < MIN_SCORE) break;
      const box = { x, y, width, height };
      const likeness = compare(look, { frame, plane }, box);
      if (likeness) sure.push({ match: { box, score, scale, greyed: likeness.greyed }, flaw: likeness.flaw });
    }
    // Lets a timeout or the stop key through.
    await setImmediate();
  }
  sure.sort((a, b) => a.flaw - b.flaw);
  const best: TemplateMatch[] = [];
  for (const { match, flaw } of sure) {
    if (flaw > sure[0].flaw + EQUAL) break;
    if (!best.some(({ box }) => contains(box, centre(match.box)))) best.push(match);
  }
  const lit = best.filter(({ greyed }) => !greyed);
  return (lit.length > 0 ? lit : best).sort(inReadingOrder);
}
