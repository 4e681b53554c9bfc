/** Decides which part of a huge list or grid is read. */
import type { CellPosition } from "../../../core/element.ts";
import { currentNumber, hasPattern, type Node, type Remote } from "./node.ts";

/** A grid with more cells, or a list with more items, is read one page at a time. */
export const MAX_UNPAGED = { cells: 600, items: 300 };
/** The same limit, where whole tables are asked for. */
export const MAX_WHOLE = 5000;
export const PAGE = { rows: 30, maxRows: 80, columns: 20 };

export interface GridSize {
  rows: number;
  columns: number;
}

/** A block of a grid. `row` and `column` are those of its first cell. */
export type GridPart = CellPosition & GridSize;

/** Returns the first of `total` rows or columns that is in view, and how many are in view. */
function visibleRange(
  grid: Remote,
  axis: "Vertical" | "Horizontal",
  total: number,
): { first: number; visibleCount: number } {
  const percent = currentNumber(grid, `Scroll${axis}ScrollPercent`);
  const visibleCount = total * currentNumber(grid, `Scroll${axis}ViewSize`) / 100;
  return percent < 0
    ? { first: 0, visibleCount: 0 }
    : { first: Math.round((total - visibleCount) * percent / 100), visibleCount: Math.ceil(visibleCount) };
}

/** Returns the page of a grid that is in view, or else one that holds the `wanted` cell. */
export function pageOfGrid(grid: Remote, size: GridSize, wanted?: CellPosition): GridPart {
  const { first, visibleCount } = visibleRange(grid, "Vertical", size.rows);
  const rows = Math.min(Math.max(PAGE.rows, visibleCount), PAGE.maxRows, size.rows);
  const columns = Math.min(PAGE.columns, size.columns);
  function start(inView: number, count: number, total: number, index = inView): number {
    return Math.min(index >= inView && index < inView + count ? inView : index, total - count);
  }
  return {
    row: start(first, rows, size.rows, wanted?.row),
    column: start(
      visibleRange(grid, "Horizontal", size.columns).first,
      columns,
      size.columns,
      wanted?.column,
    ),
    rows,
    columns,
  };
}

/**
 * Returns the page as its first item reports it. This also detects a virtualised list, which creates items
 * only as they come into view.
 */
export function reportedPage({ children, facts }: Node, isLong: boolean): Node["page"] {
  const items = children.filter(({ facts }) => hasPattern(facts, "SelectionItem"));
  if (!items.length || !isLong && !hasPattern(facts, "Scroll")) return undefined;
  const [position, total] = (["PositionInSet", "SizeOfSet"] as const).map((name) =>
    currentNumber(items[0].remote, name)
  );
  return position >= 1 && total > items.length
    ? { from: position - 1, count: items.length, total }
    : undefined;
}

/** Estimates the page of a list that is known to be long from its scroll position. */
export function estimatedPage({ children, remote }: Node): Node["page"] {
  const visibleCount = children.filter(({ facts }) => !facts.IsOffscreen).length;
  const share = currentNumber(remote, "ScrollVerticalViewSize") || 100;
  const total = Math.max(Math.round(visibleCount * 100 / share), MAX_UNPAGED.items + 1);
  const count = children.length;
  return { from: Math.min(visibleRange(remote, "Vertical", total).first, total - count), count, total };
}
