/** Reads what fields and tables hold. */
import type { TableData } from "../../core/driver.ts";
import { type Details, FIELD_ROLES } from "../../core/element.ts";
import type { Ax } from "./ax.ts";
import { inWebPage, type Node } from "./node.ts";
import { asElement, asElements, asText, type Ref } from "./pool.ts";

const MAX_DEPTH_IN_CELL = 4;

export function readValue(ax: Ax, { ref, role }: Node, maxLength: number): Details {
  if (!FIELD_ROLES.has(role) && !["progressbar", "meter", "scrollbar", "cell"].includes(role)) return {};
  const { AXValue: now, AXMinValue: min, AXMaxValue: max } = ax.read(
    ref,
    "AXValue",
    "AXMinValue",
    "AXMaxValue",
  );
  if (typeof now === "number") {
    const details: Details = { value: String(now) };
    if (typeof min === "number" && typeof max === "number") details.range = { min, max, now };
    return details;
  }
  if (typeof now !== "string") {
    // An empty field may have no value. So may a full one, in a Catalyst app.
    return role === "textbox" && !ax.get(ref, "AXNumberOfCharacters") ? { value: "" } : {};
  }
  return now.length > maxLength ? { value: now.slice(0, maxLength), valueCut: true } : { value: now };
}

function textIn(ax: Ax, ref: Ref, depth = 0): string {
  const { AXValue, AXTitle, AXChildren } = ax.read(ref, "AXValue", "AXTitle", "AXChildren");
  const inside = depth < MAX_DEPTH_IN_CELL ? asElements(AXChildren) : [];
  const ownText = asText(AXValue) || asText(AXTitle);
  if (ownText) return ownText;
  const innerText = inside.map((child) => textIn(ax, child, depth + 1)).filter(Boolean).join(" ");
  if (innerText) return innerText;
  return typeof AXValue === "number" ? String(AXValue) : "";
}

function textsOfRow(ax: Ax, row: Ref): string[] {
  return asElements(ax.get(row, "AXChildren")).map((cell) => textIn(ax, cell));
}

function headersOf(ax: Ax, table: Ref): string[] {
  const header = asElement(ax.get(table, "AXHeader"));
  return header ? textsOfRow(ax, header) : [];
}

/** A web page counts its row of headers among the rows. Returns 1 for such a table, and else 0. */
export function countHeaderRows(ax: Ax, node: Node): number {
  const headers = inWebPage(node) ? headersOf(ax, node.ref) : [];
  const [first] = headers.length
    ? ax.slice(node.ref, "AXRows", 0, Math.min(1, ax.count(node.ref, "AXRows")))
    : [];
  return Number(first !== undefined && textsOfRow(ax, first).join("\0") === headers.join("\0"));
}

export function readTable(
  ax: Ax,
  node: Node,
  { from, count }: { from: number; count: number },
): TableData | undefined {
  const { ref, role } = node;
  if (role !== "table" && role !== "tree") return undefined;
  const skipped = countHeaderRows(ax, node);
  const total = ax.count(ref, "AXRows") - skipped;
  const rows = ax.slice(ref, "AXRows", from + skipped, Math.min(count, total - from));
  return { headers: headersOf(ax, ref), rows: rows.map((row) => textsOfRow(ax, row)), total };
}
