import { dirname } from "node:path";
import { messageFor, messageOf } from "../../../core/errors.ts";
import { quote } from "../../../core/text.ts";
import { note } from "../output.ts";

export const MAX_HISTORY_LINES = 1000;
const OWNER_ONLY = 0o600;

/** The lines typed in earlier REPLs. Appending lets several REPLs share the file. */
export class History {
  #failed = false;

  constructor(private readonly path: string, private readonly redact: (text: string) => string) {}

  /** Returns the lines, newest first. */
  load(): string[] {
    return this.#tryFileAccess(() => {
      Deno.mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      Deno.writeTextFileSync(this.path, "", { append: true, mode: OWNER_ONLY });
      const lines = Deno.readTextFileSync(this.path).split("\n").filter(Boolean);
      const kept = lines.slice(-MAX_HISTORY_LINES);
      if (lines.length > 2 * MAX_HISTORY_LINES) Deno.writeTextFileSync(this.path, `${kept.join("\n")}\n`);
      return kept.reverse();
    }) ?? [];
  }

  add(text: string): void {
    this.#tryFileAccess(() =>
      Deno.writeTextFileSync(this.path, `${this.redact(text)}\n`, { append: true, mode: OWNER_ONLY })
    );
  }

  /** A REPL works without its history, so the first failure is printed and the file is then left alone. */
  #tryFileAccess<T>(work: () => T): T | undefined {
    if (this.#failed) return;
    try {
      return work();
    } catch (error) {
      this.#failed = true;
      const goal = `keep the history in ${quote(this.path)}`;
      note(messageFor({ goal, found: messageOf(error), hint: "Make that file writable." }));
    }
  }
}
