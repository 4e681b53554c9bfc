import type { Element } from "../core/element.ts";

interface Entry extends Pick<Element, "id" | "role" | "name" | "foundBy"> {
  window: string;
}

/** Beyond this many, the refs that were shown longest ago die. */
const MAX_REFS = 50_000;

/** Short names for the elements of snapshots. A number is never given twice. */
export class Refs {
  #issued = 0;
  readonly #entries = new Map<string, Entry>();
  readonly #byElement = new Map<string, string>();

  issue(window: string, { id, role, name, foundBy: seen }: Element): string {
    let ref = this.#byElement.get(id);
    const known = ref === undefined ? undefined : this.#entries.get(ref);
    if (ref) this.kill(ref);
    if (!ref || known?.role !== role || known.name !== name) ref = `e${++this.#issued}`;
    this.#entries.set(ref, { window, id, role, name, ...seen && { foundBy: seen } });
    this.#byElement.set(id, ref);
    if (this.#entries.size > MAX_REFS) this.kill(this.#entries.keys().next().value!);
    return ref;
  }

  get(ref: string): Entry | undefined {
    return this.#entries.get(ref);
  }

  kill(ref: string): void {
    this.#byElement.delete(this.#entries.get(ref)?.id ?? "");
    this.#entries.delete(ref);
  }
}
