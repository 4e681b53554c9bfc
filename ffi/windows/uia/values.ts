/** Reads what elements hold: text, numbers, choices and the cells of grids. */
import type { Deadline } from "../../../core/deadline.ts";
import type { TableData } from "../../../core/driver.ts";
import type { Details } from "../../../core/element.ts";
import type { Client } from "./client.ts";
import { unlessRefused } from "./com.ts";
import {
  columnHeaders,
  current,
  currentNumber,
  each,
  type Facts,
  type Node,
  offers,
  patternOf,
  type Remote,
  text,
} from "./node.ts";
import { takeString } from "./variant.ts";

const MAX_COLUMNS = 256;
const MAX_CELL_CHARACTERS = 10_000;

function documentText(remote: Remote, most: number): string | undefined {
  using pattern = patternOf(remote, "Text");
  return unlessRefused(() => {
    using range = pattern?.get("IUIAutomationTextRange", "get_DocumentRange");
    // A line end may take two characters there.
    return range && takeString((out) => range.call("GetText", 2 * most + 2, out));
  });
}

function readText(remote: Remote, facts: Facts, most: number): Details {
  const plain = offers(facts, "Value") ? current(remote, "ValueValue") : undefined;
  const raw = typeof plain === "string"
    ? plain
    : offers(facts, "Text")
    ? documentText(remote, most)
    : undefined;
  if (raw === undefined) return {};
  const value = facts.IsPassword ? "•".repeat(raw.length) : raw.replace(/\r\n?/g, "\n");
  return value.length > most ? { value: value.slice(0, most), valueCut: true } : { value };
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
  return { value: each(chosen).take(1).map((item) => text(current(item, "Name"))).toArray().join() };
}

export function readValue({ remote, role }: Node, facts: Facts, most: number): Details {
  if (offers(facts, "RangeValue")) {
    return { ...readNumber(remote), ...role === "spinbutton" && readText(remote, facts, most) };
  }
  // The value of a link or a page is its address.
  if (!["textbox", "combobox", "spinbutton", "slider", "cell"].includes(role)) return {};
  const held = readText(remote, facts, most);
  return role === "combobox" && held.value === undefined ? readChoice(remote) : held;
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
  const width = Math.min(currentNumber(remote, "GridColumnCount"), MAX_COLUMNS);
  function cellText(row: number, column: number): string {
    using cell = grid!.get("IUIAutomationElement", "GetItem", row, column);
    if (!cell) return "";
    const facts = client.factsNow(cell);
    if (!facts) return text(current(cell, "Name"));
    return readText(cell, facts, MAX_CELL_CHARACTERS).value ?? text(facts.Name);
  }
  const rows: string[][] = [];
  for (let row = from; row < Math.min(total, from + count); row++) {
    client.limit(deadline);
    rows.push(Array.from({ length: width }, (_, column) => cellText(row, column)));
  }
  const headers = columnHeaders(remote).take(width).map((header) => text(current(header, "Name"))).toArray();
  return { headers, rows, total };
}
