/** Makes out controls from the texts and the flat rectangles of a picture. */
import type { Role, State } from "../core/element.ts";
import { centre, contains, type Rect } from "../core/geometry.ts";
import { crop, type Frame } from "./image.ts";
import type { Phrase } from "./ocr/reader.ts";
import { brightnessAt, findShapes, type Shape } from "./shapes.ts";

export interface Detection {
  role: Role;
  name: string;
  label?: string;
  value?: string;
  states: State[];
  box: Rect;
}

/** A text that is read less surely than this is left out. */
const SURE = 50;
const USUAL_TEXT_HEIGHT = 12;
/** A field that holds only a caret is at least this bare. */
const EMPTY = 0.98;
const SECRET_LABEL = /pass(word|phrase|code)|\bpin\b|密码|口令/i;

function right({ x, width }: Rect): number {
  return x + width;
}

function bottom({ y, height }: Rect): number {
  return y + height;
}

function onOneLine(a: Rect, b: Rect): boolean {
  return Math.abs(centre(a).y - centre(b).y) <= Math.min(a.height, b.height) / 2 + 1;
}

/** Line by line, and along each line. */
export function inLines<Item extends { box: Rect }>(items: Item[]): Item[][] {
  const lines: Item[][] = [];
  for (const item of items.toSorted((a, b) => centre(a.box).y - centre(b.box).y)) {
    const line = lines.at(-1);
    if (line && onOneLine(line[0].box, item.box)) line.push(item);
    else lines.push([item]);
  }
  return lines.map((line) => line.sort((a, b) => a.box.x - b.box.x));
}

export function textOfPhrases(phrases: Phrase[]): string {
  return inLines(phrases).map((line) => line.map(({ text }) => text).join(" ")).join("\n");
}

/** The mark of a drop-down reads as a dash. */
export function withoutArrow(text: string): string {
  return text.replace(/(?<=\S) [—–=~]$/, "");
}

/** A frame around one text that stands in its middle. An icon may push the text to the right. */
function isButton({ box }: Shape, [text, ...others]: Phrase[], em: number): boolean {
  if (!text || others.length || box.height > 5 * Math.max(em, text.box.height)) return false;
  const [before, after] = [text.box.x - box.x, right(box) - right(text.box)];
  return onOneLine(box, text.box) && before - after > -em && before - after < 2.5 * em && after < 12 * em;
}

/** The nearest text before it on its first line, or else the one right above it. */
function labelOf(box: Rect, free: Phrase[], fields: Rect[], em: number): Phrase | undefined {
  const head = { ...box, height: Math.min(box.height, 3 * em) };
  const [before] = free.filter((text) => onOneLine(head, text.box) && right(text.box) <= box.x)
    .sort((a, b) => b.box.x - a.box.x);
  const between = (other: Rect): boolean =>
    onOneLine(other, head) && other.x > before.box.x && other.x < box.x;
  if (before && !fields.some(between)) return before;
  return free.find((text) => {
    const gap = box.y - bottom(text.box);
    return gap >= 0 && gap <= 1.8 * em && Math.abs(text.box.x - box.x) <= 1.5 * em;
  });
}

function isTickBox({ width, height }: Rect, em: number): boolean {
  return Math.abs(width - height) <= 3 && height <= 2.2 * em && height >= 0.6 * em;
}

/** Whether something is drawn in the middle of a check box. */
function isTicked(frame: Frame, box: Rect): boolean {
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

/** In reading order. What is not clearly a button, a check box or a field is plain text. */
export function detectControls(frame: Frame, read: Phrase[]): Detection[] {
  const phrases = read.filter(({ confidence }) => confidence >= SURE);
  const heights = phrases.map(({ box }) => box.height).sort((a, b) => a - b);
  const em = heights[heights.length >> 1] ?? USUAL_TEXT_HEIGHT;
  const all = findShapes(frame);
  const shapes = all.filter(({ box }) => box.width < frame.width - 2 || box.height < frame.height - 2);
  const inside = Map.groupBy(
    phrases,
    ({ box }) => shapes.find((shape) => contains(shape.box, centre(box)) && shape.box.height >= box.height),
  );
  const free = new Set(phrases);
  const things: Detection[] = [];
  const claim = (text: Phrase, role: Role, box: Rect, states: State[] = []): void => {
    free.delete(text);
    things.push({
      role,
      name: text.text,
      box,
      states: [...states, ...text.greyed ? ["disabled" as const] : []],
    });
  };

  const rest = shapes.filter((shape) => {
    const texts = inside.get(shape) ?? [];
    // Under the pointer, a check box and its text get a ground of their own.
    const lit = shapes.some(({ box }) =>
      isTickBox(box, em) && contains(shape.box, box) && box.x - shape.box.x < em
    );
    if (lit || !isButton(shape, texts, em)) return true;
    free.delete(texts[0]);
    claim({ ...texts[0], text: withoutArrow(texts[0].text) }, "button", shape.box);
  });
  for (const { box } of rest) {
    if (!isTickBox(box, em)) continue;
    const text = [...free].find((one) => {
      const gap = one.box.x - right(box);
      return onOneLine(box, one.box) && gap > 0 && gap <= 1.5 * em;
    });
    if (text) claim(text, "checkbox", box, isTicked(frame, box) ? ["checkable", "checked"] : ["checkable"]);
  }

  const around = (shape: Shape): Shape | undefined =>
    all.find((other) => other.box.width > shape.box.width && contains(other.box, shape.box));
  const fields = rest.filter((shape) => {
    const { box, brightness } = shape;
    const ground = around(shape)?.brightness ?? brightness;
    const outer = around(shape)?.box ?? frame;
    const litRow = outer.width - box.width <= 8 && outer.height > 1.8 * box.height;
    // On a light ground, a darker bar is a trough or a selection. A panel holds other controls.
    return box.height >= 1.1 * em && box.width >= 2.5 * em && (ground < 128 || brightness >= ground) &&
      !litRow && box.width < frame.width - 2 && !things.some((thing) => contains(box, centre(thing.box)));
  }).filter((shape, _, others) => !others.some((other) => other !== shape && around(other) === shape));
  const inField = (text: Phrase): boolean => fields.some(({ box }) => contains(box, centre(text.box)));
  const labels = [...free].filter((text) => !inField(text));
  for (const { box, bare } of fields) {
    const label = labelOf(box, labels, fields.map((field) => field.box), em);
    const tall = box.height > 3.8 * em;
    const content = read.filter((text) => contains(box, centre(text.box)));
    // The lines of a list or an editor stay texts of their own, and a bare one may be either.
    if (!label && (tall || content.length || bare < EMPTY)) continue;
    if (!tall) content.forEach((text) => free.delete(text));
    const states: State[] = ["editable"];
    if (tall) states.push("multiline");
    if (label?.greyed) states.push("disabled");
    if (label && SECRET_LABEL.test(label.text)) states.push("password");
    const value = textOfPhrases(content);
    things.push({ role: "textbox", name: label?.text ?? "", label: label?.text, value, states, box });
  }
  for (const text of free) claim(text, "text", text.box);
  return inLines(things).flat();
}
