/** Reads what objects hold: text, numbers, choices and the cells of tables. */
import type { Deadline } from "../../core/deadline.ts";
import type { TableData } from "../../core/driver.ts";
import { descendants, type Details } from "../../core/element.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, IFACE, PATH } from "./constants.ts";
import { displayedChoice } from "./elements.ts";
import { hasState, isOnPage, type Node, supports } from "./node.ts";
import { readText } from "./text.ts";
import { range, TreeReader } from "./tree-reader.ts";

/** A table with this many rows and columns is a spreadsheet, most of whose columns are empty. */
const SHEET = { rows: 65_536, columns: 1024 };
/** A spreadsheet is read in blocks of this many columns, until a block ends in `EMPTY_MARGIN` empty ones. */
const SHEET_BLOCK = 256;
const EMPTY_MARGIN = 32;
const MAX_CELL_CHARACTERS = 10_000;
const ROWS_PER_BATCH = 20;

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

async function readChoice(deadline: Deadline, app: App, node: Node, maxLength: number): Promise<Details> {
  const field = [node, ...descendants(node)].find((part) => hasState(part, "editable") && !part.popup);
  if (field && await supports(deadline, app, field, "text")) {
    return await readText(deadline, app, field, maxLength);
  }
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
  const selectedName = app.toolkit === "atk" ? await readSelectedName(deadline, app, node.path) : "";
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
      const attributes = await app.call<[string, string][]>(deadline, node.path, CALL.attributes);
      const text = attributes?.find(([key]) => key === "valuetext")?.[1];
      if (text) return { ...number, value: text };
    }
    const hasText = role === "spinbutton" && await supports(deadline, app, node, "text");
    return hasText ? { ...number, ...await readText(deadline, app, node, maxLength) } : number;
  }
  const holdsText = ["textbox", "terminal"].includes(role) ||
    app.toolkit === "atk" && ["cell", "paragraph"].includes(role) || hasState(node, "editable");
  if (!holdsText || !await supports(deadline, app, node, "text")) return {};
  return await readText(deadline, app, node, maxLength);
}

export async function readTable(
  deadline: Deadline,
  app: App,
  table: Node,
  { from, count }: { from: number; count: number },
): Promise<TableData | undefined> {
  if (!table.rows) return undefined;
  const reader = new TreeReader(deadline, app);
  const [total, width] = await reader.readTableSize(table);
  async function cellText(column: number, row?: number): Promise<string> {
    const cell = await reader.readCell(table, column, row);
    if (!cell) return "";
    const { value } = await readValue(deadline, app, cell, MAX_CELL_CHARACTERS);
    if (value !== undefined || cell.name) return value ?? cell.name;
    await reader.readSubtree(cell);
    return descendants(cell).map(({ name }) => name).filter(Boolean).join(" ");
  }
  const isSheet = total >= SHEET.rows && width >= SHEET.columns;
  const rowIndexes = range(from, Math.max(0, Math.min(count, total - from)));
  const rows: string[][] = rowIndexes.map(() => []);
  const readCells = (columns: number[], row?: number): Promise<string[]> =>
    Promise.all(columns.map((column) => cellText(column, row)));
  let columnsRead = 0;
  do {
    const columns = range(columnsRead, Math.min(SHEET_BLOCK, width - columnsRead));
    // A program keeps each requested cell in memory for a while, so rows are read in batches.
    for (let next = 0; next < rows.length; next += ROWS_PER_BATCH) {
      await Promise.all(
        rowIndexes.slice(next, next + ROWS_PER_BATCH).map(async (row) => {
          rows[row - from].push(...await readCells(columns, row));
        }),
      );
    }
    columnsRead += columns.length;
  } while (columnsRead < width && (!isSheet || rows.some((row) => row.slice(-EMPTY_MARGIN).some(Boolean))));
  const headers = ariaRole(table.role) === "list" ? [] : await readCells(range(0, columnsRead));
  const data: TableData = { headers: headers.some(Boolean) ? headers : [], rows, total };
  if (columnsRead < width) data.columns = width;
  return data;
}
