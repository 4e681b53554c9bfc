import type { Element } from "../core/element.ts";
import type { LastTrees } from "./last-trees.ts";
import { isInSameRows, markRows, type RowMark } from "./rows.ts";

interface Entry extends Pick<Element, "id" | "role" | "name" | "foundBy"> {
  window: string;
  /** The element may lie in a row that is read only with the whole of its table. */
  wholeTables?: boolean;
}

/** Beyond this many, the refs that were shown longest ago are revoked. */
const MAX_REFS = 50_000;

/** Short names for the elements of snapshots. A number is never given twice. */
export class Refs {
  #issued = 0;
  readonly #entries = new Map<string, Entry>();
  readonly #byElement = new Map<string, string>();
  readonly #rows = new Map<string, RowMark[]>();

  /** `trees` tells which row an element lies in. */
  constructor(private readonly trees?: Pick<LastTrees, "get">) {}

  /** Returns the element's ref. The element keeps its ref for as long as its role, name and row stay the same. */
  issue(
    window: string,
    { id, role, name, foundBy }: Element,
    { wholeTables }: Pick<Entry, "wholeTables"> = {},
  ): string {
    const oldRef = this.#byElement.get(id);
    let ref: string | undefined;
    if (oldRef) {
      const old = this.#entries.get(oldRef);
      if (old?.role === role && old.name === name && this.isInSameRow(oldRef)) ref = oldRef;
      // A ref that is kept is entered again below, which makes it the newest.
      this.revoke(oldRef);
    }
    ref ??= `e${++this.#issued}`;
    const entry: Entry = { window, id, role, name };
    if (foundBy) entry.foundBy = foundBy;
    if (wholeTables) entry.wholeTables = true;
    this.#entries.set(ref, entry);
    this.#byElement.set(id, ref);
    const root = this.trees?.get(window);
    const rows = root ? markRows(root, id) : [];
    if (rows.length) this.#rows.set(ref, rows);
    if (this.#entries.size > MAX_REFS) this.revoke(this.#entries.keys().next().value!);
    return ref;
  }

  get(ref: string): Entry | undefined {
    return this.#entries.get(ref);
  }

  /** Whether, in the newest tree, the row around the ref's element shows the item that it showed then. */
  isInSameRow(ref: string): boolean {
    const entry = this.#entries.get(ref);
    const root = entry && this.trees?.get(entry.window);
    return !root || isInSameRows(root, entry.id, this.#rows.get(ref) ?? []);
  }

  revoke(ref: string): void {
    this.#rows.delete(ref);
    this.#byElement.delete(this.#entries.get(ref)?.id ?? "");
    this.#entries.delete(ref);
  }
}
