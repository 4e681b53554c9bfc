/** Reads the cells of a table, tree or list through the Table interface: all of them, or those in view. */
import type { Deadline } from "../../core/deadline.ts";
import type { CellPosition, TreeOptions } from "../../core/element.ts";
import type { Point } from "../../core/geometry.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, IFACE, RELATION, ROLE, STATE } from "./constants.ts";
import { hitTest } from "./cover.ts";
import { hasState, type Node, range, readExtents, readRelation } from "./node.ts";
import { measureQtOverflow } from "./omissions.ts";

/** A table with more cells than this is read one page at a time. */
const MAX_UNPAGED_CELLS = 600;
const MAX_UNPAGED_SWING_CELLS = 100;
/** The same limit, when whole tables are asked for. */
export const MAX_WHOLE_CELLS = 10_000;
/** A page holds what is in view, within these limits. */
export const PAGE_ROWS = { min: 30, max: 100 };
const PAGE_COLUMNS = { min: 20, max: 40 };
/** The edges of a view may show headers or scroll bars, so hit tests also try this far inside them. */
const INSETS = [4, 36];
/** Qt indents each level of a tree by this much, unless the rows show another step. */
const QT_INDENT = 20;
/** Each column costs two calls, so hidden columns are looked for among this many of a Qt table's first columns. */
const MAX_CHECKED_COLUMNS = 256;

interface Span {
  from: number;
  count: number;
}

function spanOf(first: number, last: number, total: number, { min, max }: typeof PAGE_ROWS): Span {
  return { from: first, count: Math.min(Math.max(last - first + 1, min), max, total - first) };
}

export class GridReader {
  #swingHeaders?: Promise<string[]>;
  #size?: Promise<[rows: number, columns: number]>;
  /** The toolkit's indexes of the hidden columns, in order. Every other index in this class leaves them out. */
  #hiddenColumns: number[] = [];

  constructor(
    private readonly deadline: Deadline,
    private readonly app: App,
    private readonly table: Node,
    private readonly readNode: (path: string, parent: Node) => Promise<Node | undefined>,
  ) {}

  /** Counts the rows and the shown columns, once for each reader. Call it before reading a cell. */
  readSize(): Promise<[rows: number, columns: number]> {
    return this.#size ??= this.#countRowsAndColumns();
  }

  async #countRowsAndColumns(): Promise<[rows: number, columns: number]> {
    const count = async (property: string): Promise<number> =>
      Math.max(
        0,
        await this.app.getProperty<number>(this.deadline, this.table.path, IFACE.table, property) ?? 0,
      );
    const [rows, columns] = await Promise.all([count("NRows"), count("NColumns")]);
    if (this.app.toolkit === "qt" && columns > 1) {
      this.#hiddenColumns = await this.#findHiddenColumns(columns);
    }
    return [rows, columns - this.#hiddenColumns.length];
  }

  /** Qt lists a hidden column like any other, but gives its header no width. */
  async #findHiddenColumns(width: number): Promise<number[]> {
    const { deadline, app, table } = this;
    const columns = range(0, Math.min(width, MAX_CHECKED_COLUMNS));
    const areas = await Promise.all(columns.map(async (column) => {
      const header = await app.call<Reference>(deadline, table.path, CALL.columnHeader, ["i", column]);
      return header && await readExtents(deadline, app, header[1]);
    }));
    return areas.some(Boolean) ? columns.filter((column) => !areas[column]) : [];
  }

  #toolkitColumn(shown: number): number {
    return this.#hiddenColumns.reduce((column, hidden) => hidden <= column ? column + 1 : column, shown);
  }

  #shownColumn(ofToolkit: number): number {
    return ofToolkit - this.#hiddenColumns.filter((hidden) => hidden < ofToolkit).length;
  }

  /** Returns the path of a cell, or of the column's header if no row is given. */
  async readCellPath(column: number, row?: number): Promise<string | undefined> {
    const { deadline, app, table } = this;
    if (row === undefined && app.toolkit === "swing") {
      this.#swingHeaders ??= this.#readSwingHeaders();
      return (await this.#swingHeaders)[column];
    }
    const index = this.#toolkitColumn(column);
    const cell = row === undefined
      ? await app.call<Reference>(deadline, table.path, CALL.columnHeader, ["i", index])
      : await app.call<Reference>(deadline, table.path, CALL.cellAt, ["i", row], ["i", index]);
    return cell?.[1];
  }

  /**
   * Swing answers each request for a header with the one widget that draws them all. The real headers lie in
   * a second viewport of the table's scroll pane.
   */
  async #readSwingHeaders(): Promise<string[]> {
    const childrenOf = async (path?: string): Promise<string[]> =>
      (path && await this.app.call<Reference[]>(this.deadline, path, CALL.children) || []).map(([, child]) =>
        child
      );
    const viewport = this.table.parent!;
    if (viewport.role !== ROLE.viewport) return [];
    const other = viewport.parent!.children.findLast((child) =>
      child.role === ROLE.viewport && child !== viewport
    );
    const [header] = await childrenOf(other?.path);
    return await childrenOf(header);
  }

  async readCell(column: number, row?: number): Promise<Node | undefined> {
    const { app, table } = this;
    const key = app.toolkit === "swing" && row !== undefined ? `${table.path} ${row},${column}` : undefined;
    const known = key && app.swingCells.get(key);
    let cell = known ? await this.readNode(known, table) : undefined;
    // Only a new request gives the editor of a cell that is being edited.
    const mayBeEditing = cell?.role === ROLE.label && hasState(cell, "selected") &&
      !hasState(table, "focused");
    // An object that Java has collected has lost its states.
    if (!cell || !hasState(cell, "transient") || mayBeEditing) {
      const path = await this.readCellPath(column, row);
      cell = path === undefined ? undefined : await this.readNode(path, table);
      if (key && cell) app.swingCells.set(key, cell.path);
    }
    if (cell) cell.position = { row: row ?? -1, column };
    return cell;
  }

  /** Fills in the table's `rows`, and returns their cells. With `cell`, a long table gives only that cell's row. */
  async read({ wholeTables }: TreeOptions, cell?: CellPosition): Promise<Node[]> {
    const { table } = this;
    const [total, width] = await this.readSize();
    let rows: Span = { from: 0, count: total };
    let columns: Span = { from: 0, count: width };
    const isSlow = this.app.toolkit === "swing";
    const maxUnpaged = isSlow ? MAX_UNPAGED_SWING_CELLS : MAX_UNPAGED_CELLS;
    if (total * width > (wholeTables ? MAX_WHOLE_CELLS : maxUnpaged)) {
      const [first, last] = cell ? [cell, cell] : await this.#cornersInView(total, width);
      rows = spanOf(
        first.row,
        last.row,
        total,
        cell ? { min: 1, max: 1 } : { ...PAGE_ROWS, ...isSlow && { min: 1 } },
      );
      if (width > PAGE_COLUMNS.min) {
        columns = spanOf(last.column < PAGE_COLUMNS.min ? 0 : first.column, last.column, width, PAGE_COLUMNS);
      }
    }
    const headerRow = ariaRole(table.role) === "list" ? [] : [undefined];
    const cells = await Promise.all(
      [...headerRow, ...range(rows.from, rows.count)].map((row) =>
        Promise.all(range(columns.from, columns.count).map((column) => this.readCell(column, row)))
      ),
    );
    table.rows = cells.map((row) => row.filter((cell) => cell !== undefined));
    // Firefox counts the row of headers among a table's rows too.
    if (headerRow.length && table.rows[0][0]?.path === table.rows[1]?.[0]?.path) table.rows[0] = [];
    if (rows.count < total) table.page = { ...rows, total };
    if (columns.count < width) table.omits = "columns";
    if (this.app.toolkit === "qt") {
      table.fetchesOnScroll = await measureQtOverflow(
        this.deadline,
        this.app,
        table,
        total,
        this.#toolkitColumn(0),
      );
    }
    if (this.app.toolkit === "atk" && !table.page && total > PAGE_ROWS.min) {
      await this.#markRowsOutOfView(total, width);
    }
    await this.#readLevels(table.rows.slice(headerRow.length));
    return table.rows.flat();
  }

  /** GTK calls every cell showing, wherever its view is scrolled to. */
  async #markRowsOutOfView(total: number, width: number): Promise<void> {
    if (this.app.usesVcl || this.app.usesGecko) return;
    const [first, last] = await this.#cornersInView(total, width);
    if (last.row <= first.row + 1) return;
    for (const cell of this.table.rows!.flat()) {
      const { row } = cell.position!;
      if (row >= 0 && (row < first.row || row > last.row + 1)) {
        cell.states = [cell.states[0] & ~(1 << STATE.showing), cell.states[1]];
      }
    }
  }

  /** Returns the cell that was read at the point, if there is one. */
  async cellAt(point: Point): Promise<Node | undefined> {
    await this.readSize();
    const { row, column } = await this.#positionAt(point) ?? {};
    const cells = this.table.rows!.find(([first]) => first?.position?.row === row);
    return cells?.find(({ position }) => position!.column === column);
  }

  /** Along each axis on which the cell is out of view, returns how far it lies from the middle of the view. */
  async distanceFromView(cell: CellPosition): Promise<CellPosition> {
    const [first, last] = await this.#cornersInView(...await this.readSize());
    const along = (axis: keyof CellPosition): number => {
      const isInView = cell[axis] >= first[axis] && cell[axis] < Math.max(last[axis], first[axis] + 1);
      return isInView ? 0 : cell[axis] - Math.floor((first[axis] + last[axis]) / 2);
    };
    return { row: along("row"), column: along("column") };
  }

  async #positionAt(point: Point): Promise<CellPosition | undefined> {
    const { deadline, app, table } = this;
    const path = await hitTest(deadline, app, table.path, point);
    if (!path) return undefined;
    const fromCell = await app.getProperty<[number, number]>(deadline, path, IFACE.tableCell, "Position");
    if (fromCell && fromCell[0] >= 0) return { row: fromCell[0], column: this.#shownColumn(fromCell[1]) };
    const index = await app.call<number>(deadline, path, CALL.indexInParent) ?? -1;
    if (index < 0) return undefined;
    const [row = -1, column = -1] = await Promise.all(
      [CALL.rowAtIndex, CALL.columnAtIndex].map((call) =>
        app.call<number>(deadline, table.path, call, ["i", index])
      ),
    );
    return row >= 0 ? { row, column: this.#shownColumn(Math.max(0, column)) } : undefined;
  }

  /** Returns the first and the last cell in view, as far as hit tests tell them. */
  async #cornersInView(total: number, width: number): Promise<[CellPosition, CellPosition]> {
    const { deadline, app, table } = this;
    // A Swing table is as large as all its rows, and its viewport shows a part of it.
    const view = app.toolkit === "swing" ? table.parent! : table;
    const area = await readExtents(deadline, app, view.path);
    const findCorner = async (pointAt: (inset: number) => Point): Promise<CellPosition | undefined> => {
      for (const inset of INSETS) {
        const found = await this.#positionAt(pointAt(inset));
        if (found && found.row < total && found.column < width) return found;
      }
    };
    const [first = { row: 0, column: 0 }, last = first] = area
      ? await Promise.all([
        findCorner((inset) => ({ x: area.x + (inset > INSETS[0] ? 60 : inset), y: area.y + inset })),
        findCorner((inset) => ({ x: area.x + area.width - inset, y: area.y + area.height - inset })),
      ])
      : [];
    // Under a header, the hit test may have passed over the first row.
    const hasHeader = await this.readCell(0) !== undefined;
    return [{ ...first, row: Math.max(0, first.row - Number(hasHeader)) }, last];
  }

  /** Sets the level of the first cell of each row, if the rows are those of a tree with an open branch. */
  async #readLevels(rows: Node[][]): Promise<void> {
    const { deadline, app } = this;
    if (!rows.some((cells) => cells.some((cell) => hasState(cell, "expanded")))) return;
    const filled = rows.filter(({ length }) => length);
    if (app.toolkit === "qt") {
      const areas = await Promise.all(filled.map(([first]) => readExtents(deadline, app, first.path)));
      const starts = [...new Set(areas.flatMap((area) => area?.x ?? []))].sort((a, b) => a - b);
      const indent = starts[1] - starts[0] || QT_INDENT;
      for (const [index, [first]] of filled.entries()) {
        first.level = 1 + Math.round(((areas[index]?.x ?? starts[0]) - starts[0]) / indent);
      }
      return;
    }
    const column = Math.max(
      0,
      ...filled.map((cells) => cells.findIndex((cell) => hasState(cell, "expanded"))),
    );
    const parents = await Promise.all(
      filled.map((cells) =>
        cells[column] && readRelation(deadline, app, cells[column].path, RELATION.childOf)
      ),
    );
    const levels = new Map<string | undefined, number>();
    for (const [index, cells] of filled.entries()) {
      cells[0].level = 1 + (levels.get(parents[index]) ?? 0);
      if (cells[column]) levels.set(cells[column].path, cells[0].level);
    }
  }
}
