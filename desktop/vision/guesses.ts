/** Keeps OCR's junk out of real trees, whose blank regions often hold pictures, icons and rulers. */
import type { Element } from "../../core/element.ts";

const MIN_CONFIDENCE = 70;
/** A text of one or two glyphs is more often a tick of a ruler or a piece of an icon. */
const MIN_TEXT_GLYPHS = 3;
/** A word or a number of two glyphs needs this confidence. */
const SHORT_TEXT_CONFIDENCE = 90;

function isBelievable({ role, name, confidence = 0 }: Element): boolean {
  if (confidence < MIN_CONFIDENCE || !name) return false;
  if (role !== "text" || /\p{Lo}/u.test(name)) return true;
  const glyphs = name.match(/[\p{L}\p{N}]/gu) ?? [];
  // The ticks of a ruler read as a row of strokes.
  if (/^[1Il|\s.,:'-]+$/.test(name) && !/^1[\d.,:]+$/.test(name)) return false;
  return glyphs.length >= MIN_TEXT_GLYPHS || glyphs.length === 2 && confidence >= SHORT_TEXT_CONFIDENCE;
}

/** Drops the readings that are likely junk, and turns controls that are likely pictures into plain texts. */
export function withoutGuesses(elements: Element[]): Element[] {
  // An icon before a text looks like a checked box. An empty box shows that the region has real ones.
  const hasEmptyBox = elements.some(({ role, states }) => role === "checkbox" && !states.includes("checked"));
  return elements.map((element): Element =>
    element.role === "checkbox" && !hasEmptyBox ? { ...element, role: "text", states: [] } : element
  ).filter(isBelievable);
}
