import { quote } from "../core/text.ts";
import type { BasicCall } from "./tool.ts";

const MAX_NAMED = 5;

/** Counts what a listing or a search leaves out, and tells the caller of it. */
export class SkippedEntries {
  count = 0;
  #surprises = 0;
  readonly #named: string[] = [];

  /** Without a reason, the entry is one that the caller expects to be left out, such as a picture in a search. */
  add(path: string, reason?: string): void {
    this.count++;
    if (reason === undefined) return;
    this.#surprises++;
    if (this.#named.length < MAX_NAMED) this.#named.push(`${quote(path)} (${reason})`);
  }

  report(call: BasicCall): void {
    if (!this.#surprises) return;
    const more = this.#surprises > MAX_NAMED ? `, and ${this.#surprises - MAX_NAMED} more` : "";
    call.remark({ text: `Skipped ${this.#named.join(", ")}${more}.`, warns: true });
  }
}
