/** What a program's `Cache.GetItems` says about its objects, for one read of a window. */
import type { Reference } from "./app.ts";
import type { Node } from "./node.ts";

/** A row of `Cache.GetItems`. */
export type Item = [
  object: Reference,
  application: Reference,
  parent: Reference,
  indexInParent: number,
  childCount: number,
  interfaces: string[],
  name: string,
  role: number,
  description: string,
  states: [number, number],
];
const ITEM = { childCount: 4, name: 6 } as const;

const MAX_INDEX = 50_000;
/** A program lists about this many items in the time in which it answers the calls for one object. */
const ITEMS_PER_OBJECT_READ = 6;

export class ObjectCache {
  readonly #items = new Map<string, Item>();
  readonly #children = new Map<string, string[]>();
  #hits = 0;
  #misses = 0;

  add(items: Item[]): void {
    for (const item of items) {
      const [[, path], , [, parent], index] = item;
      // Before AT-SPI 2.46 an item had another layout, with a list of its children in this position.
      if (typeof index !== "number") break;
      this.#items.set(path, item);
      const siblings = this.#children.get(parent) ?? [];
      // If two objects claim the same index, the slot is left empty, so that the parent is asked for its
      // children.
      if (index >= 0 && index < MAX_INDEX) siblings[index] = index in siblings ? "" : path;
      this.#children.set(parent, siblings);
    }
  }

  /**
   * Whether the items held so few of the wanted objects that listing them cost more than it saved. The ATK bridge
   * may hold all of a program's menus, and nothing of what the program has added to its window later.
   */
  get wasWasted(): boolean {
    return this.#hits < this.#misses && this.#hits * ITEMS_PER_OBJECT_READ < this.#items.size;
  }

  node(path: string, parent?: Node): Node | undefined {
    const item = this.#items.get(path);
    if (!item) {
      this.#misses++;
      return undefined;
    }
    this.#hits++;
    const [, , , , , interfaces, name, role, description, states] = item;
    return { path, role, name, states, interfaces, description, parent, children: [] };
  }

  nameOf(path: string): string | undefined {
    return this.#items.get(path)?.[ITEM.name];
  }

  /** Returns -1 if the number is not known. */
  childCountOf(path: string): number {
    return this.#items.get(path)?.[ITEM.childCount] ?? -1;
  }

  /** Returns the paths of the children, if all of them are known. */
  childrenOf(path: string): string[] | undefined {
    const count = this.childCountOf(path);
    if (count === 0) return [];
    const known = this.#children.get(path) ?? [];
    return known.length === count && known.filter(Boolean).length === count ? known : undefined;
  }
}
