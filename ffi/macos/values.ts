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
  if (typeof now !== "string") return role === "textbox" ? { value: "" } : {};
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

export function readTable(
  ax: Ax,
  node: Node,
  { from, count }: { from: number; count: number },
): TableData | undefined {
  const { ref, role } = node;
  if (role !== "table" && role !== "tree") return undefined;
  const cellsOf = (row: Ref): string[] =>
    asElements(ax.get(row, "AXChildren")).map((cell) => textIn(ax, cell));
  const header = asElement(ax.get(ref, "AXHeader"));
  const headers = header ? cellsOf(header) : [];
  const all = ax.count(ref, "AXRows");
  // A web page counts its row of headers among the rows.
  const first = inWebPage(node) && headers.length
    ? ax.slice(ref, "AXRows", 0, Math.min(1, all)).map(cellsOf)
    : [];
  const skipped = first.filter((cells) => cells.join("\0") === headers.join("\0")).length;
  const total = all - skipped;
  return {
    headers,
    rows: ax.slice(ref, "AXRows", from + skipped, Math.min(count, total - from)).map(cellsOf),
    total,
  };
}
