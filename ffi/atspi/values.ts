/** Reads what objects hold: text, numbers, choices and the cells of tables. */
import type { Deadline } from "../../core/deadline.ts";

import { descendants, type Details } from "../../core/element.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, IFACE, PATH } from "./constants.ts";
import { displayedChoice } from "./elements.ts";
import { hasState, isOnPage, isVclSheet, type Node, readAttribute, supports } from "./node.ts";
import { readTable } from "./table-texts.ts";
import { readText } from "./text.ts";
import { TreeReader } from "./tree-reader.ts";

export async function readNumber(deadline: Deadline, app: App, node: Node): Promise<Details> {
  const [value, min = 0, max = 0] = await Promise.all(
    ["CurrentValue", "MinimumValue", "MaximumValue"].map((name) =>
      app.getProperty<number>(deadline, node.path, IFACE.value, name)
    ),
  );
  // Some toolkits keep single precision, which turns 0.3 into 0.30000001192.
  const roundNoise = (n: number): number =>
    Number.isInteger(n) || Math.fround(n) !== n ? Number(n.toPrecision(15)) : Number(n.toPrecision(7));
  return value === undefined
    ? {}
    : { value: String(roundNoise(value)), range: { min, max, now: roundNoise(value) } };
}

async function readName(deadline: Deadline, app: App, path: string): Promise<string> {
  return await app.getProperty<string>(deadline, path, IFACE.accessible, "Name") ?? "";
}

async function readSelectedName(deadline: Deadline, app: App, container: string): Promise<string> {
  const selected = await app.call<Reference>(deadline, container, CALL.selectedChild, ["i", 0]);
  return selected && selected[1] !== PATH.none ? await readName(deadline, app, selected[1]) : "";
}

/** The choice is the selected row of the drop-down's list, which is known only once it has been open. */
async function readComposedChoice(deadline: Deadline, app: App, node: Node): Promise<Details> {
  const list = app.dropDownLists.get(node.path);
  const [row] = list && await app.call<number[]>(deadline, list, CALL.selectedRows) || [];
  if (row === undefined) return {};
  const reader = new TreeReader(deadline, app);
  const table = await reader.readNode(list!);
  const value = table &&
    (await readTable(deadline, app, table, { from: row, count: 1 })).rows[0]?.find(Boolean);
  return value ? { value } : {};
}

async function readChoice(deadline: Deadline, app: App, node: Node, maxLength: number): Promise<Details> {
  const field = [node, ...descendants(node)].find((part) => hasState(part, "editable") && !part.popup);
  if (field && await supports(deadline, app, field, "text")) {
    return await readText(deadline, app, field, maxLength);
  }
  if (node.isComposed) return await readComposedChoice(deadline, app, node);
  if (app.toolkit === "gtk4") {
    const copy = { ...node };
    await new TreeReader(deadline, app).readSubtree(copy);
    return { value: displayedChoice(copy) };
  }
  // A browser keeps the options in a list below the drop-down.
  const [list] = isOnPage(app, node)
    ? await app.call<Reference[]>(deadline, node.path, CALL.children) ?? []
    : [];
  if (list) return { value: await readSelectedName(deadline, app, list[1]) };
  // GTK 3 names a drop-down by the first text of its model, which may be the name of an icon.
  const selectedName = app.toolkit !== "qt" ? await readSelectedName(deadline, app, node.path) : "";
  return { value: selectedName || await readName(deadline, app, node.path) };
}

export async function readValue(
  deadline: Deadline,
  app: App,
  node: Node,
  maxLength: number,
): Promise<Details> {
  const role = ariaRole(node.role);
  if (role === "combobox") return await readChoice(deadline, app, node, maxLength);
  if (["slider", "spinbutton", "progressbar", "meter", "scrollbar"].includes(role)) {
    const number = await supports(deadline, app, node, "value") ? await readNumber(deadline, app, node) : {};
    if (role === "spinbutton" && app.toolkit === "chromium") {
      // Chromium may go on reporting a number field's old text, while this attribute is up to date.
      const text = await readAttribute(deadline, app, node.path, "valuetext");
      if (text) return { ...number, value: text };
    }
    const hasText = role === "spinbutton" && await supports(deadline, app, node, "text");
    return hasText ? { ...number, ...await readText(deadline, app, node, maxLength) } : number;
  }
  const holdsText = ["textbox", "terminal"].includes(role) ||
    app.toolkit === "atk" && ["cell", "paragraph", "heading"].includes(role) || hasState(node, "editable");
  // These nearly always have a text, so asking for their interfaces first would only cost a call.
  const isText = isVclSheet(app, node.parent) || role === "textbox" && !node.interfaces;
  const hasText = isText || holdsText && await supports(deadline, app, node, "text");
  return hasText ? await readText(deadline, app, node, maxLength) : {};
}

/** LibreOffice gives a cell's formula as an attribute, in which some signs are escaped. */
export async function readFormula(deadline: Deadline, app: App, node: Node): Promise<Details> {
  const formula = node.position && await readAttribute(deadline, app, node.path, "Formula");
  return formula ? { formula: `=${formula.replace(/\\(.)/g, "$1")}` } : {};
}
