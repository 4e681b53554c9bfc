/** Reads what objects hold: text, numbers, choices and the cells of tables. */
import type { Deadline } from "../../core/deadline.ts";
import type { TableData } from "../../core/driver.ts";
import { descendants, type Details } from "../../core/element.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, IFACE, PATH, ROLE } from "./constants.ts";
import { shownChoice } from "./elements.ts";
import { has, type Node, supports } from "./node.ts";
import { range, TreeReader } from "./tree-reader.ts";

const MAX_COLUMNS = 256;
const MAX_CELL_CHARACTERS = 10_000;

export async function textLength(deadline: Deadline, app: App, node: Node): Promise<number> {
  return await app.get<number>(deadline, node.path, IFACE.text, "CharacterCount") ?? 0;
}

async function readText(deadline: Deadline, app: App, node: Node, most: number): Promise<Details> {
  // GTK 4.8 gives nothing for "up to the end", so the end is asked first.
  const length = await textLength(deadline, app, node);
  const end = Math.min(length, most);
  if (node.role === ROLE.password) return { value: "•".repeat(end) };
  const value = end > 0
    ? await app.ask<string>(deadline, node.path, CALL.text, ["i", 0], ["i", end]) ?? ""
    : "";
  return length > most ? { value, valueCut: true } : { value };
}

export async function readNumber(deadline: Deadline, app: App, node: Node): Promise<Details> {
  const [value, min = 0, max = 0] = await Promise.all(
    ["CurrentValue", "MinimumValue", "MaximumValue"].map((name) =>
      app.get<number>(deadline, node.path, IFACE.value, name)
    ),
  );
  // Some toolkits keep single precision, which turns 0.3 into 0.30000001192.
  const short = (n: number): number =>
    Number.isInteger(n) || Math.fround(n) !== n ? Number(n.toPrecision(15)) : Number(n.toPrecision(7));
  return value === undefined ? {} : { value: String(short(value)), range: { min, max, now: short(value) } };
}

async function readChoice(deadline: Deadline, app: App, node: Node, most: number): Promise<Details> {
  const field = [node, ...descendants(node)].find((part) => has(part, "editable") && !part.popup);
  if (field && await supports(deadline, app, field, "text")) {
    return await readText(deadline, app, field, most);
  }
  if (app.toolkit === "gtk4") {
    const now = { ...node };
    await new TreeReader(deadline, app).descend(now);
    return { value: shownChoice(now) };
  }
  let path: string | undefined = node.path;
  if (app.toolkit === "chromium") {
    const list = await app.ask<Reference>(deadline, path, CALL.childAt, ["i", 0]);
    path = list && (await app.ask<Reference>(deadline, list[1], CALL.selectedChild, ["i", 0]))?.[1];
  }
  return {
    value: path && path !== PATH.none && await app.get<string>(deadline, path, IFACE.accessible, "Name") ||
      "",
  };
}

export async function readValue(deadline: Deadline, app: App, node: Node, most: number): Promise<Details> {
  const role = ariaRole(node.role);
  if (role === "combobox") return await readChoice(deadline, app, node, most);
  if (["slider", "spinbutton", "progressbar", "meter", "scrollbar"].includes(role)) {
    const number = await supports(deadline, app, node, "value") ? await readNumber(deadline, app, node) : {};
    const typed = role === "spinbutton" && await supports(deadline, app, node, "text");
    return typed ? { ...number, ...await readText(deadline, app, node, most) } : number;
  }
  const holdsText = ["textbox", "terminal"].includes(role) ||
    app.toolkit === "atk" && ["cell", "paragraph"].includes(role);
  return holdsText && await supports(deadline, app, node, "text")
    ? await readText(deadline, app, node, most)
    : {};
}

export async function readTable(
  deadline: Deadline,
  app: App,
  table: Node,
  { from, count }: { from: number; count: number },
): Promise<TableData | undefined> {
  if (!table.rows) return undefined;
  const reader = new TreeReader(deadline, app);
  const [total, width] = await reader.size(table);
  async function cellText(column: number, row?: number): Promise<string> {
    const cell = await reader.cell(table, column, row);
    if (!cell) return "";
    const { value } = await readValue(deadline, app, cell, MAX_CELL_CHARACTERS);
    if (value !== undefined || cell.name) return value ?? cell.name;
    await reader.descend(cell);
    return descendants(cell).map(({ name }) => name).filter(Boolean).join(" ");
  }
  const line = (row?: number): Promise<string[]> =>
    Promise.all(range(0, Math.min(width, MAX_COLUMNS)).map((column) => cellText(column, row)));
  const rows: string[][] = [];
  // Programs keep each cell that we name for a while, so they are asked for in portions.
  for (let next = from, end = Math.min(total, from + count); next < end; next += 20) {
    rows.push(...await Promise.all(range(next, Math.min(20, end - next)).map(line)));
  }
  const headers = ariaRole(table.role) === "list" ? [] : await line();
  return { headers: headers.some(Boolean) ? headers : [], rows, total };
}
