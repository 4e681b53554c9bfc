/** Chooses which rows of a table or a list go into a tree. */
import type { Element, TreeOptions } from "../../core/element.ts";
import type { Ax } from "./ax.ts";
import { inWebPage, type Node } from "./node.ts";
import { asElement, type Ref } from "./pool.ts";
import { countHeaderRows } from "./values.ts";

/** A table or list with more rows than this is read one page at a time. */
const MAX_ROWS = 200;
/** The same limit for a search that needs all rows. Each row costs several messages. */
const MAX_WHOLE_ROWS = 1000;
const PAGE_ROWS = 30;

export interface Rows {
  header?: Ref;
  rows: Ref[];
  /** The index of the first of `rows`, which is -1 for a row of headers. */
  firstIndex: number;
  facts: Pick<Element, "page" | "omits" | "statedRows">;
}

export function isCollection({ facts }: Node): boolean {
  return ["AXTable", "AXOutline", "AXList"].includes(facts.axRole);
}

/** A page that keeps only some rows says with `aria-rowcount` how many it has. -1 means that it does not know. */
function omittedByPage(ax: Ax, table: Ref, present: number): Rows["facts"] {
  const stated = Number(ax.get(table, "AXARIARowCount"));
  if (stated < 0) return { omits: "rows", statedRows: Infinity };
  return stated > present ? { omits: "rows", statedRows: stated } : {};
}

export function readRows(ax: Ax, node: Node, { wholeTables, cell }: TreeOptions): Rows {
  const { ref, id } = node;
  const isList = node.facts.axRole === "AXList";
  const [all, inView] = isList ? ["AXChildren", "AXVisibleChildren"] : ["AXRows", "AXVisibleRows"];
  const count = ax.count(ref, all);
  const isWebTable = inWebPage(node) && !isList;
  const header = inWebPage(node) ? undefined : asElement(ax.get(ref, "AXHeader"));
  const skipped = isWebTable ? countHeaderRows(ax, node) : 0;
  const facts = isWebTable ? omittedByPage(ax, ref, count) : {};
  if (count <= (wholeTables ? MAX_WHOLE_ROWS : MAX_ROWS)) {
    return { header, rows: ax.slice(ref, all, 0, count), firstIndex: 0 - skipped, facts };
  }
  let start = cell?.table === id ? Math.min(cell.row + skipped, count - 1) : undefined;
  let length = PAGE_ROWS;
  if (start === undefined) {
    const visible = ax.slice(ref, inView, 0, Math.min(MAX_ROWS, ax.count(ref, inView)));
    const index = visible[0] && ax.get(visible[0], "AXIndex");
    // The items of a list have no index, so their page is taken as it is.
    if (visible[0] && isList) {
      const page = { from: Number(index) || 0, count: visible.length, total: count };
      return { header, rows: visible, firstIndex: page.from, facts: { page } };
    }
    start = Number(index) || 0;
    if (typeof index === "number") length = visible.length;
  }
  const rows = ax.slice(ref, all, start, Math.min(length, count - start));
  const firstIndex = start - skipped;
  const page = {
    from: Math.max(0, firstIndex),
    count: rows.length + Math.min(0, firstIndex),
    total: count - skipped,
  };
  return { header, rows, firstIndex, facts: { ...facts, page } };
}
