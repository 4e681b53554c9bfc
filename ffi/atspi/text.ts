/** Reads and selects the text of an object. */
import type { Deadline } from "../../core/deadline.ts";
import type { Details } from "../../core/element.ts";
import type { Argument } from "../dbus/connection.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, IFACE, PATH, ROLE } from "./constants.ts";
import { invoke } from "./invoke.ts";
import { type Node, supports } from "./node.ts";

/** Stands in a rich text for a child object, such as a paragraph or a link. */
const EMBEDDED_OBJECT = "\ufffc";
/** Firefox puts this mark after each character that takes two UTF-16 units, to keep its offsets right. */
const SURROGATE_PADDING = /(?<=[\u{10000}-\u{10ffff}])\ufeff/gu;
const MAX_DEPTH = 20;
const BLOCK_ROLES = new Set(["paragraph", "heading", "list", "listitem", "table", "row"]);

export async function readTextLength(deadline: Deadline, app: App, path: string): Promise<number> {
  return await app.getProperty<number>(deadline, path, IFACE.text, "CharacterCount") ?? 0;
}

async function readOwnText(deadline: Deadline, app: App, path: string, length: number): Promise<string> {
  // GTK 4.8 returns nothing for a range "up to the end", so the length is given.
  const text = length > 0 ? await app.call<string>(deadline, path, CALL.text, ["i", 0], ["i", length]) : "";
  return text?.replace(SURROGATE_PADDING, "") ?? "";
}

async function readEmbedded(
  deadline: Deadline,
  app: App,
  { parent, index, depth }: { parent: string; index: number; depth: number },
): Promise<{ text: string; isBlock: boolean }> {
  const link = await app.call<Reference>(deadline, parent, CALL.link, ["i", index]);
  const object = link && await app.call<Reference>(deadline, link[1], CALL.linkObject, ["i", 0]);
  if (!object || object[1] === PATH.none) return { text: "", isBlock: false };
  const [, path] = object;
  const [role = 0, length] = await Promise.all([
    app.call<number>(deadline, path, CALL.role),
    readTextLength(deadline, app, path),
  ]);
  const text = await expandEmbedded(
    deadline,
    app,
    path,
    await readOwnText(deadline, app, path, length),
    depth + 1,
  );
  return { text, isBlock: role === ROLE.section || BLOCK_ROLES.has(ariaRole(role)) };
}

/** Puts the text of each embedded object in its place. A block, such as a paragraph, gets a line of its own. */
async function expandEmbedded(
  deadline: Deadline,
  app: App,
  parent: string,
  text: string,
  depth = 0,
): Promise<string> {
  const [first, ...rest] = text.split(EMBEDDED_OBJECT);
  if (!rest.length || depth > MAX_DEPTH) return text;
  const objects = await Promise.all(
    rest.map((_, index) => readEmbedded(deadline, app, { parent, index, depth })),
  );
  const lines: string[] = [];
  let inline = first;
  for (const [index, object] of objects.entries()) {
    if (object.isBlock) {
      // A line break at the end of a block starts no further line.
      if (inline) lines.push(inline.replace(/\n$/, ""));
      lines.push(object.text.replace(/\n$/, ""));
      inline = "";
    } else inline += object.text;
    inline += rest[index];
  }
  return (inline ? [...lines, inline] : lines).join("\n");
}

/** Gives no value for an object that is gone or has no text. */
export async function readText(
  deadline: Deadline,
  app: App,
  node: Node,
  maxLength: number,
): Promise<Details> {
  const length = await app.getProperty<number>(deadline, node.path, IFACE.text, "CharacterCount");
  if (length === undefined) return {};
  const end = Math.min(length, maxLength);
  if (node.role === ROLE.password) return { value: "•".repeat(end) };
  const value = await expandEmbedded(
    deadline,
    app,
    node.path,
    await readOwnText(deadline, app, node.path, end),
  );
  const hasGrownTooLong = value.length > maxLength && [...value].length > maxLength;
  if (length <= maxLength && !hasGrownTooLong) return { value };
  return { value: [...value].slice(0, maxLength).join(""), valueCut: true };
}

async function readSelection(deadline: Deadline, app: App, path: string): Promise<[number, number]> {
  const [start = 0, end = 0] = await app.callForValues<number[]>(deadline, path, CALL.selection, ["i", 0]) ??
    [];
  return [Math.min(start, end), Math.max(start, end)];
}

/** Returns whether the program then reports that range as selected. */
async function select(
  deadline: Deadline,
  app: App,
  path: string,
  start: number,
  end: number,
): Promise<boolean> {
  const range: Argument[] = [["i", start], ["i", end]];
  const hasSelection = await app.call<number>(deadline, path, CALL.selectionCount);
  // GTK 4.8 may make the selection and never answer.
  if (hasSelection) await invoke(deadline, app, path, CALL.setSelection, ["i", 0], ...range);
  else await invoke(deadline, app, path, CALL.addSelection, ...range);
  const [first, last] = await readSelection(deadline, app, path);
  return first === start && last === end;
}

/** Selects the object's whole text, and returns whether the program then reports it as selected. */
export async function selectAll(deadline: Deadline, app: App, { path }: Node): Promise<boolean> {
  const length = await readTextLength(deadline, app, path);
  return length === 0 || await select(deadline, app, path, 0, length);
}

/** Asks for one occurrence of a phrase to be selected. Returns false if the object's own text lacks it. */
export async function selectPhrase(
  deadline: Deadline,
  app: App,
  { path }: Node,
  { phrase, occurrence }: { phrase: string; occurrence: number },
): Promise<boolean> {
  const length = await readTextLength(deadline, app, path);
  const text = await app.call<string>(deadline, path, CALL.text, ["i", 0], ["i", length]) ?? "";
  const pieces = text.split(phrase);
  if (pieces.length < occurrence + 2) return false;
  // Some toolkits count characters, and others UTF-16 units.
  const countsUnits = text.length === length;
  const lengthOf = (part: string): number => countsUnits ? part.length : [...part].length;
  const start = lengthOf(pieces.slice(0, occurrence + 1).join(phrase));
  await select(deadline, app, path, start, start + lengthOf(phrase));
  return true;
}

export async function readSelectedText(deadline: Deadline, app: App, node: Node): Promise<Details> {
  if (node.content === undefined && !await supports(deadline, app, node, "text")) return {};
  if (!await app.call<number>(deadline, node.path, CALL.selectionCount)) return { selectedText: "" };
  const [start, end] = await readSelection(deadline, app, node.path);
  if (node.role === ROLE.password) return { selectedText: "•".repeat(end - start) };
  const text = start < end
    ? await app.call<string>(deadline, node.path, CALL.text, ["i", start], ["i", end])
    : "";
  return { selectedText: text?.replace(SURROGATE_PADDING, "") ?? "" };
}
