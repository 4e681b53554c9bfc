/** Reads what elements hold: text, numbers, choices and the cells of grids. */
import type { Deadline } from "../../../core/deadline.ts";
import type { TableData } from "../../../core/driver.ts";
import type { Details } from "../../../core/element.ts";
import type { Client } from "./client.ts";
import { unlessRefused } from "./com.ts";
import {
  asString,
  columnHeaders,
  currentNumber,
  currentProperty,
  elementsOf,
  type Facts,
  hasPattern,
  type Node,
  patternOf,
  type Remote,
} from "./node.ts";
import { takeString } from "./variant.ts";

const MAX_COLUMNS = 256;
const MAX_CELL_CHARACTERS = 10_000;

function documentText(remote: Remote, maxLength: number): string | undefined {
  using pattern = patternOf(remote, "Text");
  return unlessRefused(() => {
    using range = pattern?.get("IUIAutomationTextRange", "get_DocumentRange");
    // A line end may take two characters in the control.
    return range && takeString((out) => range.call("GetText", 2 * maxLength + 2, out));
  });
}

function readText(remote: Remote, facts: Facts, maxLength: number): Details {
  const plain = hasPattern(facts, "Value") ? currentProperty(remote, "ValueValue") : undefined;
  let raw = typeof plain === "string" ? plain : undefined;
  if (raw === undefined && hasPattern(facts, "Text")) raw = documentText(remote, maxLength);
  if (raw === undefined) return {};
  const value = facts.IsPassword ? "•".repeat(raw.length) : raw.replace(/\r\n?/g, "\n");
  return value.length > maxLength ? { value: value.slice(0, maxLength), valueCut: true } : { value };
}

function readNumber(remote: Remote): Details {
  const [now, min, max] = (["Value", "Minimum", "Maximum"] as const).map((part) =>
    Number(currentNumber(remote, `RangeValue${part}`).toPrecision(15))
  );
  return { value: String(now), range: { min, max, now } };
}

function readChoice(remote: Remote): Details {
  using selection = patternOf(remote, "Selection");
  const chosen = unlessRefused(() => selection?.get("IUIAutomationElementArray", "GetCurrentSelection"));
  return {
    value: elementsOf(chosen).take(1).map((item) => asString(currentProperty(item, "Name"))).toArray().join(),
  };
}

export function readValue({ remote, role }: Node, facts: Facts, maxLength: number): Details {
  if (hasPattern(facts, "RangeValue")) {
    const number = readNumber(remote);
    return role === "spinbutton" ? { ...number, ...readText(remote, facts, maxLength) } : number;
  }
  // Other roles are left out because the value of a link or a page is its address.
  if (!["textbox", "combobox", "spinbutton", "slider", "cell"].includes(role)) return {};
  const content = readText(remote, facts, maxLength);
  return role === "combobox" && content.value === undefined ? readChoice(remote) : content;
}

export function readTable(
  deadline: Deadline,
  client: Client,
  { remote }: Node,
  { from, count }: { from: number; count: number },
): TableData | undefined {
  using grid = patternOf(remote, "Grid");
  if (!grid) return undefined;
  const total = currentNumber(remote, "GridRowCount");
  const columns = currentNumber(remote, "GridColumnCount");
  const width = Math.min(columns, MAX_COLUMNS);
  function cellText(row: number, column: number): string {
    using cell = grid!.get("IUIAutomationElement", "GetItem", row, column);
    if (!cell) return "";
    const facts = client.currentFacts(cell);
    if (!facts) return asString(currentProperty(cell, "Name"));
    return readText(cell, facts, MAX_CELL_CHARACTERS).value ?? asString(facts.Name);
  }
  const rows: string[][] = [];
  for (let row = from; row < Math.min(total, from + count); row++) {
    client.applyDeadline(deadline);
    rows.push(Array.from({ length: width }, (_, column) => cellText(row, column)));
  }
  const headers = columnHeaders(remote).take(width).map((header) => asString(currentProperty(header, "Name")))
    .toArray();
  return columns > width ? { headers, rows, total, columns } : { headers, rows, total };
}
