import { dirname } from "node:path";
import { messageOf } from "../../../core/errors.ts";
import { quote } from "../../../core/text.ts";
import { note } from "../output.ts";

export const HISTORY_LINES = 1000;
const PRIVATE = 0o600;

/** The lines typed in earlier REPLs. Appending lets several REPLs share the file. */
export class History {
  #broken = false;

  constructor(private readonly path: string, private readonly redact: (text: string) => string) {}

  /** The newest first. */
  load(): string[] {
    return this.#attempt(() => {
      Deno.mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      Deno.writeTextFileSync(this.path, "", { append: true, mode: PRIVATE });
      const lines = Deno.readTextFileSync(this.path).split("\n").filter(Boolean);
      const kept = lines.slice(-HISTORY_LINES);
      if (lines.length > 2 * HISTORY_LINES) Deno.writeTextFileSync(this.path, `${kept.join("\n")}\n`);
      return kept.reverse();
    }) ?? [];
  }

  add(text: string): void {
    this.#attempt(() =>
      Deno.writeTextFileSync(this.path, `${this.redact(text)}\n`, { append: true, mode: PRIVATE })
    );
  }

  /** A REPL without history is still of use, so a failure is only mentioned, and once. */
  #attempt<T>(work: () => T): T | undefined {
    if (this.#broken) return;
    try {
      return work();
    } catch (error) {
      this.#broken = true;
      note(`Cannot keep the history in ${quote(this.path)}: ${messageOf(error)}. Make that file writable.`);
    }
  }
}
