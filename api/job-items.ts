/** Describes the items of a job, so that a later run can recognise them. */
import { Problem } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { ToolArgs } from "../tools/signatures.ts";

/** What identifies an item of a job: the name of a field, or a function that returns the item's key. */
export type ItemKey<Item> = string | ((item: Item, index: number) => string | number);

const MAX_LABEL_LENGTH = 60;
/** The values of such fields stay out of labels, which are printed and stored. */
const SECRET_FIELD = /passw|pwd|\bpin\b|secret|token|密码/i;

function isPlainObject(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** JSON with sorted keys, so that the order of a file's columns does not count. */
function contentOf(item: unknown): string {
  return JSON.stringify(item, (_, value) => {
    if (typeof value === "bigint") return String(value);
    return isPlainObject(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a < b ? -1 : 1))
      : value;
  }) ?? "";
}

function keyOf<Item>(item: Item, index: number, key: ItemKey<Item>): string {
  const value: unknown = typeof key === "function" ? key(item, index) : Object(item)[key];
  const isUsable = typeof value === "string" ? value.trim() !== "" : Number.isFinite(value);
  if (isUsable) return String(value);
  const fields = isPlainObject(item)
    ? ` It has ${Object.keys(item).map((name) => quote(name)).join(", ")}.`
    : "";
  throw new Problem(
    `the key of item ${index + 1} is ${value === "" ? "empty" : contentOf(value) || "undefined"}`,
    `A key must be a text or a number.${fields}`,
  );
}

/** Without a key, an item goes by its first values. */
function labelOf(item: unknown): string {
  const fields = typeof item === "object" && item !== null ? Object.entries(item) : [["", item] as const];
  const values = fields.filter(([name]) => !SECRET_FIELD.test(name)).map(([, value]) => value);
  const texts = values.map((value) => typeof value === "string" ? value : contentOf(value)).filter(Boolean);
  // Only whole values are taken, since a secret that is cut in two could not be masked.
  const label = texts.slice(0, 1);
  for (const text of texts.slice(1)) {
    if (label.join(", ").length + text.length > MAX_LABEL_LENGTH) break;
    label.push(text);
  }
  return label.join(", ");
}

export function describeItems<Item>(
  items: Item[],
  key: ItemKey<Item> | undefined,
): Omit<ToolArgs<"job_items">, "name"> {
  if (key !== undefined) {
    const keyed = items.map((item, index) => {
      const text = keyOf(item, index, key);
      return { key: text, label: text, content: contentOf(item) };
    });
    return { items: keyed, keyedBy: `key ${key}` };
  }
  const described = items.map((item) => ({ label: labelOf(item), content: contentOf(item) }));
  const blank = described.findIndex(({ content }) => content === "" || content === "{}");
  if (blank >= 0) {
    throw new Problem(`item ${blank + 1} holds no data by which to know it again`, "Give a { key }.");
  }
  const fields = new Set(items.filter(isPlainObject).flatMap((item) => Object.keys(item as object)));
  return { items: described, keyedBy: `fields ${JSON.stringify([...fields].sort())}` };
}
