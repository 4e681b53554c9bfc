/** Reads what elements hold: text, numbers, choices and the cells of grids. */
import type { Deadline } from "../../../core/deadline.ts";
import type { TableData } from "../../../core/driver.ts";
import type { Details } from "../../../core/element.ts";
import { hasCode } from "../../../core/errors.ts";
import { parseChord } from "../../../core/keys.ts";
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
import { documentText, withPlainLineEnds } from "./text.ts";

const MAX_COLUMNS = 256;
const MAX_CELL_CHARACTERS = 10_000;

/** Where these toolkits give an empty text for a password field, the field is empty. Others hide its length so. */
const TELL_PASSWORD_LENGTH = ["Chrome", "Gecko", "Qt"];

function readText(remote: Remote, facts: Facts, maxLength: number): Details {
  const plain = hasPattern(facts, "Value") ? currentProperty(remote, "ValueValue") : undefined;
  const isHidden = facts.IsPassword && !plain && !TELL_PASSWORD_LENGTH.includes(asString(facts.FrameworkId));
  let text = typeof plain === "string" && !isHidden ? withPlainLineEnds(plain) : undefined;
  if (text === undefined && hasPattern(facts, "Text")) text = documentText(remote, maxLength);
  if (text === undefined) return {};
  const value = facts.IsPassword ? "•".repeat(text.length) : text;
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
  if (!["textbox", "combobox", "spinbutton", "slider", "cell", "terminal"].includes(role)) return {};
  const content = readText(remote, facts, maxLength);
  return role === "combobox" && content.value === undefined ? readChoice(remote) : content;
}

/** Reads the mnemonic and the accelerator, which programs give as texts such as "Alt+d", "Alt, F" or "Ctrl+S". */
export function readShortcuts({ remote, facts }: Node): string[][] {
  const texts = (["AccessKey", "AcceleratorKey"] as const).map((name) =>
    asString(currentProperty(remote, name))
  );
  // A classic menu item has its accelerator in its name, after a tab.
  return [...texts, asString(facts.Name).split("\t")[1]].filter(Boolean).flatMap((text) => {
    try {
      return [parseChord(text.replace(/^Alt, /, "Alt+"))];
    } catch (error) {
      // The text may name its keys in another language.
      if (!hasCode(error, "usage")) throw error;
      return [];
    }
  });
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
