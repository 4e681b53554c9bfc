/** Works out which of a job's items the stored records belong to. */
import { Problem } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { digest } from "../journal/steps.ts";
import type { ItemRecord, JobStore } from "./store.ts";

/** An item as a script describes it. */
export interface ItemInput {
  /** The key that the script chose. Without one, the content is the key. */
  key?: string;
  /** The whole item as JSON. */
  content: string;
  label: string;
}

export type Item = Pick<ItemRecord, "key" | "content"> & { label: string };

/** A spreadsheet drops the leading zeros of a number when it saves a CSV file, so those do not count in a key. */
export function hashKey(key: string): string {
  return digest(key.normalize().trim().replace(/^0+(?=\d+$)/, ""));
}

/** Equal items without a key are told apart by how often they have occurred before. */
export function hashItems(inputs: ItemInput[]): Item[] {
  const occurrences = new Map<string, number>();
  const indexByKey = new Map<string, number>();
  return inputs.map(({ key, label, ...input }, index) => {
    const content = digest(input.content);
    if (key === undefined) {
      const occurrence = (occurrences.get(content) ?? 0) + 1;
      occurrences.set(content, occurrence);
      return { key: digest(`${content} ${occurrence}`), content, label };
    }
    const hash = hashKey(key);
    const twin = indexByKey.get(hash);
    if (twin !== undefined) {
      throw new Problem(
        `items ${twin + 1} and ${index + 1} have the same key, ${quote(key)}`,
        "Remove one, or choose a key that tells them apart. Outer spaces and leading zeros do not count.",
      );
    }
    indexByKey.set(hash, index);
    return { key: hash, content, label };
  });
}

/** After an edit of the script has changed the keys, finds the stored items again by their content. */
function followKeyChange(store: JobStore, items: Item[], keyedBy: string): void {
  const records = store.records();
  const unmatched = Map.groupBy(records, ({ content }) => content);
  const newKeys = new Map<string, string>();
  for (const { key, content } of items) {
    const record = unmatched.get(content)?.shift();
    if (record) newKeys.set(record.key, key);
  }
  const keys = new Set(items.map(({ key }) => key));
  const begun = records.filter(({ status }) => status !== "failed");
  if (begun.length && !begun.some(({ key }) => newKeys.has(key) || keys.has(key))) {
    throw new Problem(
      `its key or its columns have changed, so the ${begun.length} items of earlier runs cannot be recognised`,
      'Change them back, and run it once with a { key }. If all items are new, use another name or "agent jobs reset".',
    );
  }
  store.rekey(keyedBy, newKeys);
}

/** Returns the record of each item, or `undefined` for a new item. */
export function matchRecords(
  store: JobStore,
  items: Item[],
  { keyedBy, hasKeys, warn }: { keyedBy: string; hasKeys: boolean; warn(text: string): void },
): (ItemRecord | undefined)[] {
  if (items.length && store.keyedBy !== keyedBy) followKeyChange(store, items, keyedBy);
  const byKey = new Map(store.records().map((record) => [record.key, record]));
  const records = items.map(({ key }) => byKey.get(key));

  const changed = items.filter(({ content }, index) =>
    records[index]?.status === "done" && records[index].content !== content
  );
  if (changed.length) {
    warn(
      `items that are done have changed since, and are not entered again: ${changed.length}, the first is ${
        quote(changed[0].label)
      }.`,
    );
  }
  const isAllNew = items.length > 0 && !records.some(Boolean) &&
    byKey.values().some(({ status }) => status === "done");
  if (isAllNew && !hasKeys) {
    warn(
      "all items are new, although earlier runs have done some. Without a { key }, an item that reads differently is new.",
    );
  }
  const newKeys = new Set(items.filter((_, index) => !records[index]).map(({ key }) => key));
  const elsewhere = store.doneElsewhere().find(({ key }) => newKeys.has(key));
  if (elsewhere) {
    warn(
      `some items are new in this folder, but were done in ${
        quote(elsewhere.folder, Infinity)
      }. Each working folder has its own progress.`,
    );
  }
  return records;
}
