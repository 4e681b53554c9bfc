import type { Element } from "../core/element.ts";

interface Entry extends Pick<Element, "id" | "role" | "name" | "foundBy"> {
  window: string;
}

/** Beyond this many, the refs that were shown longest ago are revoked. */
const MAX_REFS = 50_000;

/** Short names for the elements of snapshots. A number is never given twice. */
export class Refs {
  #issued = 0;
  readonly #entries = new Map<string, Entry>();
  readonly #byElement = new Map<string, string>();

  /** Returns the element's ref. The element keeps its ref for as long as its role and name stay the same. */
  issue(window: string, { id, role, name, foundBy }: Element): string {
    const oldRef = this.#byElement.get(id);
    let ref: string | undefined;
    if (oldRef) {
      const old = this.#entries.get(oldRef);
      if (old?.role === role && old.name === name) ref = oldRef;
      // A ref that is kept is entered again below, which makes it the newest.
      this.revoke(oldRef);
    }
    ref ??= `e${++this.#issued}`;
    const entry: Entry = { window, id, role, name };
    if (foundBy) entry.foundBy = foundBy;
    this.#entries.set(ref, entry);
    this.#byElement.set(id, ref);
    if (this.#entries.size > MAX_REFS) this.revoke(this.#entries.keys().next().value!);
    return ref;
  }

  get(ref: string): Entry | undefined {
    return this.#entries.get(ref);
  }

  revoke(ref: string): void {
    this.#byElement.delete(this.#entries.get(ref)?.id ?? "");
    this.#entries.delete(ref);
  }
}
