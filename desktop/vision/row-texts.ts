/** Tells the controls that each row of a list repeats, such as "Edit", apart by the texts beside them. */
import { centre } from "../../core/geometry.ts";
import { type Detection, onOneLine } from "../../vision/scene.ts";
import { stableText } from "../rows.ts";

const MAX_ROW_TEXTS = 2;
/** Anything shorter may be an icon that OCR took for a letter. */
const TELLING_TEXT = /\p{L}{3}|\d/u;

/** Returns the nearest texts on the detection's line that no other line shows, if its own name repeats. */
export function findRowTexts(
  detection: Detection,
  all: Detection[],
  byName: Map<string, Detection[]>,
): Detection[] {
  const isOnLine = ({ box }: Detection): boolean => onOneLine(box, detection.box);
  if (byName.get(detection.name)!.every(isOnLine)) return [];
  const distanceTo = ({ box }: Detection): number => Math.abs(centre(box).x - centre(detection.box).x);
  return all
    .filter((other) => isOnLine(other) && TELLING_TEXT.test(stableText(other.name)))
    .filter(({ name }) => byName.get(name)!.every(isOnLine))
    .sort((a, b) => distanceTo(a) - distanceTo(b))
    .slice(0, MAX_ROW_TEXTS);
}

/** Whether a later reading still has the texts of a row, each on the line where it was. */
export function showsRowTexts(rowTexts: Detection[], all: Detection[]): boolean {
  return rowTexts.every((text) =>
    all.some(({ name, box }) => stableText(name) === stableText(text.name) && onOneLine(box, text.box))
  );
}
