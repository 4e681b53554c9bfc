/** Detects controls from the texts and the flat rectangles of a picture. */
import type { Role, State } from "../core/element.ts";
import { centre, contains, type Rect } from "../core/geometry.ts";
import { crop, type Frame } from "./image.ts";
import { SURE_CONFIDENCE } from "./ocr/doubt.ts";
import type { Phrase } from "./ocr/reader.ts";
import { brightnessAt, findShapes, type Shape } from "./shapes.ts";

export interface Detection {
  role: Role;
  name: string;
  label?: string;
  value?: string;
  states: State[];
  box: Rect;
  /** How sure OCR is of the name and the value, from 0 to 100. */
  confidence?: number;
  /** The brightness of the name's glyphs, from 0 to 255. */
  inkBrightness?: number;
}

/** A text that OCR read with less confidence than this is left out. */
export const MIN_CONFIDENCE = 50;
const USUAL_TEXT_HEIGHT = 12;
/** A field that holds only a caret has its own colour on at least this share of its area. */
const MIN_EMPTY_SHARE = 0.98;
/** The frame around the current cell of a sheet is this thick at most. */
const MAX_GRID_LINE = 5;
/** A form may have a few fields that touch. */
const MIN_GRID_CELLS = 24;
const SECRET_LABEL = /pass(word|phrase|code)|\bpin\b|密码|口令/i;

function right({ x, width }: Rect): number {
  return x + width;
}

function bottom({ y, height }: Rect): number {
  return y + height;
}

export function onOneLine(a: Rect, b: Rect): boolean {
  return Math.abs(centre(a).y - centre(b).y) <= Math.min(a.height, b.height) / 2 + 1;
}

/** Groups the items into lines from top to bottom, and sorts each line from left to right. */
export function groupIntoLines<Item extends { box: Rect }>(items: Item[]): Item[][] {
  const lines: Item[][] = [];
  for (const item of items.toSorted((a, b) => centre(a.box).y - centre(b.box).y)) {
    const line = lines.at(-1);
    if (line && onOneLine(line[0].box, item.box)) line.push(item);
    else lines.push([item]);
  }
  return lines.map((line) => line.sort((a, b) => a.box.x - b.box.x));
}

export function textOfPhrases(phrases: Phrase[]): string {
  return groupIntoLines(phrases).map((line) => line.map(({ text }) => text).join(" ")).join("\n");
}

/** A text is only as sure as its least sure phrase. Returns `undefined` if there is no phrase. */
export function lowestConfidence(phrases: { confidence: number }[]): number | undefined {
  return phrases.length ? Math.min(...phrases.map(({ confidence }) => confidence)) : undefined;
}

/** Removes the arrow of a drop-down, which OCR reads as a dash. */
export function withoutArrow(text: string): string {
  return text.replace(/(?<=\S) [—–=~]$/, "");
}

/**
 * A button is a rectangle with one text in its middle. An icon may push the text to the right. A very wide
 * rectangle is more often a title or a banner, unless it is shaded.
 */
function isButton({ box, isShaded }: Shape, [text, ...others]: Phrase[], em: number): boolean {
  if (!text || others.length || box.height > 5 * Math.max(em, text.box.height)) return false;
  const [before, after] = [text.box.x - box.x, right(box) - right(text.box)];
  const isCentred = onOneLine(box, text.box) && before - after > -em && before - after < 2.5 * em;
  return isCentred && (after < 12 * em || isShaded);
}

/** A field's label is the nearest text to the left of its first line, or else the text right above it. */
function labelOf(box: Rect, unclaimed: Phrase[], fields: Rect[], em: number): Phrase | undefined {
  const head = { ...box, height: Math.min(box.height, 3 * em) };
  const [before] = unclaimed.filter((text) => onOneLine(head, text.box) && right(text.box) <= box.x)
    .sort((a, b) => b.box.x - a.box.x);
  const between = (other: Rect): boolean =>
    onOneLine(other, head) && other.x > before.box.x && other.x < box.x;
  if (before && !fields.some(between)) return before;
  return unclaimed.find((text) => {
    const gap = box.y - bottom(text.box);
    return gap >= 0 && gap <= 1.8 * em && Math.abs(text.box.x - box.x) <= 1.5 * em;
  });
}

function isCheckBox({ width, height }: Rect, em: number): boolean {
  return Math.abs(width - height) <= 3 && height <= 2.2 * em && height >= 0.6 * em;
}

/** The cells of a sheet look like fields and buttons, but touch others of their size along both axes. */
function withoutGridCells(shapes: Shape[], em: number): Shape[] {
  const isNear = (a: number, b: number): boolean => Math.abs(a - b) <= MAX_GRID_LINE;
  const flat = shapes.filter(({ box }) => box.height < 2.2 * em && box.width > 2 * box.height);
  const cells = new Set(
    flat.filter(({ box }) =>
      flat.some(({ box: other }) =>
        isNear(other.y, box.y) && (isNear(other.x, right(box)) || isNear(right(other), box.x))
      ) &&
      flat.some(({ box: other }) =>
        isNear(other.x, box.x) && isNear(other.width, box.width) &&
        (isNear(other.y, bottom(box)) || isNear(bottom(other), box.y))
      )
    ),
  );
  return cells.size < MIN_GRID_CELLS ? shapes : shapes.filter((shape) => !cells.has(shape));
}

/** Whether something is drawn in the middle of a check box. */
function isChecked(frame: Frame, box: Rect): boolean {
  const margin = Math.round(box.width / 5);
  const inner = crop(frame, {
    x: box.x + margin,
    y: box.y + margin,
    width: box.width - 2 * margin,
    height: box.height - 2 * margin,
  });
  const levels = Array.from({ length: inner.width * inner.height }, (_, pixel) => brightnessAt(inner, pixel));
  return Math.max(...levels) - Math.min(...levels) > 50;
}

/**
 * Returns the controls in reading order. A text that is not clearly part of a button, a check box or a field
 * is plain text.
 */
export function detectControls(frame: Frame, allPhrases: Phrase[]): Detection[] {
  const phrases = allPhrases.filter(({ confidence }) => confidence >= MIN_CONFIDENCE);
  const heights = phrases.map(({ box }) => box.height).sort((a, b) => a - b);
  // The median height of the texts is the unit for all sizes below.
  const em = heights[heights.length >> 1] ?? USUAL_TEXT_HEIGHT;
  const all = findShapes(frame);
  const inner = all.filter(({ box }) => box.width < frame.width - 2 || box.height < frame.height - 2);
  const shapes = withoutGridCells(inner, em);
  const textsByShape = Map.groupBy(
    phrases,
    ({ box }) => shapes.find((shape) => contains(shape.box, centre(box)) && shape.box.height >= box.height),
  );
  const unclaimed = new Set(phrases);
  const detections: Detection[] = [];
  const claim = (text: Phrase, role: Role, box: Rect, states: State[] = []): void => {
    unclaimed.delete(text);
    detections.push({
      role,
      name: text.text,
      box,
      states: text.greyed ? [...states, "disabled"] : states,
      confidence: text.confidence,
      inkBrightness: text.inkBrightness,
    });
  };

  const rest: Shape[] = [];
  for (const shape of shapes) {
    const texts = textsByShape.get(shape) ?? [];
    // Under the pointer, a check box and its text get a background of their own, which looks like a button.
    const isHoveredCheckBox = shapes.some(({ box }) =>
      isCheckBox(box, em) && contains(shape.box, box) && box.x - shape.box.x < em
    );
    if (isHoveredCheckBox || !isButton(shape, texts, em)) {
      rest.push(shape);
      continue;
    }
    unclaimed.delete(texts[0]);
    const isIcon = texts[0].text.length <= 2 && texts[0].confidence < SURE_CONFIDENCE &&
      shape.box.width <= shape.box.height;
    if (isIcon) continue;
    claim({ ...texts[0], text: withoutArrow(texts[0].text) }, "button", shape.box);
  }
  for (const { box } of rest) {
    if (!isCheckBox(box, em)) continue;
    const text = [...unclaimed].find((phrase) => {
      const gap = phrase.box.x - right(box);
      return onOneLine(box, phrase.box) && gap > 0 && gap <= 1.5 * em;
    });
    if (text) claim(text, "checkbox", box, isChecked(frame, box) ? ["checkable", "checked"] : ["checkable"]);
  }

  const containerOf = (shape: Shape): Shape | undefined =>
    all.find((other) => other.box.width > shape.box.width && contains(other.box, shape.box));
  const fields = rest.filter((shape) => {
    const { box, brightness } = shape;
    const background = containerOf(shape)?.brightness ?? brightness;
    const outer = containerOf(shape)?.box ?? frame;
    const isHighlightedRow = outer.width - box.width <= 8 && outer.height > 1.8 * box.height;
    // On a light background, a darker bar is a trough or a selection.
    const isDarkBar = background >= 128 && brightness < background;
    const isPanel = detections.some((detection) => contains(box, centre(detection.box)));
    const hasFieldSize = box.height >= 1.1 * em && box.width >= 2.5 * em && box.width < frame.width - 2;
    return hasFieldSize && !isDarkBar && !isHighlightedRow && !isPanel;
  }).filter((shape, _, others) => !others.some((other) => other !== shape && containerOf(other) === shape));
  const inField = (text: Phrase): boolean => fields.some(({ box }) => contains(box, centre(text.box)));
  const labels = [...unclaimed].filter((text) => !inField(text));
  for (const { box, fill } of fields) {
    const label = labelOf(box, labels, fields.map((field) => field.box), em);
    const tall = box.height > 3.8 * em;
    const content = allPhrases.filter((text) => contains(box, centre(text.box)));
    // Without a label, only an empty one-line box counts as a field: a tall one may be a list or an editor.
    if (!label && (tall || content.length || fill < MIN_EMPTY_SHARE)) continue;
    // The lines of a list or an editor stay texts of their own.
    if (!tall) content.forEach((text) => unclaimed.delete(text));
    const states: State[] = ["editable"];
    if (tall) states.push("multiline");
    if (label?.greyed) states.push("disabled");
    if (label && SECRET_LABEL.test(label.text)) states.push("password");
    const value = textOfPhrases(content);
    const confidence = lowestConfidence(label ? [label, ...content] : content);
    detections.push({
      role: "textbox",
      name: label?.text ?? "",
      label: label?.text,
      value,
      states,
      box,
      confidence,
    });
  }
  for (const text of unclaimed) claim(text, "text", text.box);
  return groupIntoLines(detections).flat();
}
