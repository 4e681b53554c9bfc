/** Finds the areas of an object that take its clicks, where its rectangle holds dead space or other things. */
import type { Deadline } from "../../core/deadline.ts";
import { descendants } from "../../core/element.ts";
import { boundingBox, type Rect } from "../../core/geometry.ts";
import type { App } from "./app.ts";
import { ariaRole, CALL, IFACE, ROLE } from "./constants.ts";
import { coordinateType, hasState, type Node, readExtents, selfAndAncestors } from "./node.ts";

/** The lines of a longer text are found from this many of its characters. */
const MAX_SAMPLES = 80;
const MAX_TEXT_LENGTH = 5000;
/** In Qt's units: the least size of an indicator with its gap, and the least width of a letter. */
const QT_CHECK = { indicator: 18, letter: 4, height: 12, titleTop: 3 };
/** A GTK 3 expander's title is at least this high. */
const TITLE_HEIGHT = 18;
/** The arrow of an expander and the first letters of its title take this many pixels. */
const TITLE_WIDTH = 36;
const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}]/u;

function isOnSameLine(a: Rect, b: Rect): boolean {
  return Math.abs(a.y - b.y) < Math.min(a.height, b.height) / 2;
}

async function readCharacterBox(deadline: Deadline, app: App, node: Node, offset: number): Promise<Rect[]> {
  const box = await app.callForValues<number[]>(
    deadline,
    node.path,
    CALL.characterExtents,
    ["i", offset],
    coordinateType(app),
  );
  const [x, y, width, height] = box ?? [];
  return width > 0 && height > 0 ? [{ x, y, width, height }] : [];
}

/** The rectangle of each line of an object's own text. */
async function readLines(deadline: Deadline, app: App, node: Node): Promise<Rect[]> {
  const text = await app.call<string>(deadline, node.path, CALL.text, ["i", 0], ["i", -1]);
  if (typeof text !== "string") return [];
  // U+FFFC stands for an inner object, whose rectangle may itself span lines.
  const offsets = [...text.slice(0, MAX_TEXT_LENGTH)].flatMap((char, offset) =>
    /[\s\ufffc]/.test(char) ? [] : [offset]
  );
  const stride = Math.ceil(offsets.length / MAX_SAMPLES);
  const samples = offsets.filter((_, index) => index % stride === 0 || index === offsets.length - 1);
  const boxes = await Promise.all(samples.map((offset) => readCharacterBox(deadline, app, node, offset)));
  const lines: Rect[] = [];
  for (const box of boxes.flat()) {
    const line = lines.at(-1);
    if (line && isOnSameLine(line, box)) lines[lines.length - 1] = boundingBox([line, box]);
    else lines.push(box);
  }
  return lines;
}

/** The rectangle of a link or text that is wrapped also holds the words before and after it. */
async function readWrappedLines(deadline: Deadline, app: App, node: Node): Promise<Rect[] | undefined> {
  for (const holder of [node, ...descendants(node).slice(0, 3)]) {
    const lines = await readLines(deadline, app, holder);
    if (lines.length > 1) return lines;
    // One line of text that is as high as the object shows that nothing is wrapped.
    const bounds = lines.length ? await readExtents(deadline, app, node.path) : undefined;
    if (bounds) return bounds.height >= 2 * lines[0].height ? lines : undefined;
  }
}

/**
 * A Qt check box or radio button takes clicks only on its indicator and its label, however wide it is. A group
 * box with a check box has both in its title.
 */
async function readQtCheckArea(deadline: Deadline, app: App, node: Node): Promise<Rect[] | undefined> {
  const [bounds, childCount = 0] = await Promise.all([
    readExtents(deadline, app, node.path),
    app.getProperty<number>(deadline, node.path, IFACE.accessible, "ChildCount"),
  ]);
  if (!bounds) return undefined;
  const width = Math.min(bounds.width, QT_CHECK.indicator + QT_CHECK.letter * node.name.length);
  const height = Math.min(bounds.height, QT_CHECK.height);
  const x = RIGHT_TO_LEFT.test(node.name) ? bounds.x + bounds.width - width : bounds.x;
  const y = bounds.y + (childCount > 0 ? QT_CHECK.titleTop : Math.floor((bounds.height - height) / 2));
  return [{ x, y, width, height }];
}

/** An open GTK expander includes its content, and takes clicks only on the title above that. */
async function readExpanderTitle(deadline: Deadline, app: App, node: Node): Promise<Rect[] | undefined> {
  // GTK 4 lists the title's label among the expander's parts, and GTK 3 lists only the content.
  const label = app.toolkit === "gtk4"
    ? descendants(node).find(({ role }) => ariaRole(role) === "text")
    : undefined;
  const [bounds, ...inner] = await Promise.all(
    [node, ...label ? [label] : node.children].map(({ path }) => readExtents(deadline, app, path)),
  );
  const areas = inner.filter((area) => area !== undefined);
  if (label) return areas.length ? areas : undefined;
  const contentTop = Math.min(...areas.map(({ y }) => y).filter((y) => bounds && y > bounds.y + 8));
  if (!bounds) return undefined;
  // An expander that is stretched keeps its title at the top, and takes no clicks beside the title.
  const width = Math.min(bounds.width, TITLE_WIDTH);
  const x = RIGHT_TO_LEFT.test(node.name) ? bounds.x + bounds.width - width : bounds.x;
  return [{ x, y: bounds.y, width, height: Math.min(contentTop - bounds.y, bounds.height, TITLE_HEIGHT) }];
}

/** Returns the areas in the toolkit's own units, or `undefined` if the whole object takes clicks. */
export async function readParts(deadline: Deadline, app: App, node: Node): Promise<Rect[] | undefined> {
  const role = ariaRole(node.role);
  if (selfAndAncestors(node).some((link) => link.role === ROLE.documentWeb)) {
    return role === "link" || role === "text" ? await readWrappedLines(deadline, app, node) : undefined;
  }
  if (app.toolkit === "qt") {
    return role === "checkbox" || role === "radio" ? await readQtCheckArea(deadline, app, node) : undefined;
  }
  const isExpander = role === "button" && hasState(node, "expandable");
  return isExpander ? await readExpanderTitle(deadline, app, node) : undefined;
}
