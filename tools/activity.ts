/** Follows what one caller does on the desktop. */
import { factsOf } from "../core/errors.ts";
import type { ToolDeclaration } from "../core/tool.ts";

/** What a caller has sent to programs during a stretch of its work, such as one item of a job. */
export class InputWatch {
  /** Calls on the desktop that have not ended. */
  openCalls = 0;
  #hasValue = false;
  #hasSubmittedValue = false;
  #endsWithSubmit = false;

  /**
   * Whether a program may have stored something. Clicks and keys before the first value, such as a click on
   * "New", only lead to the form.
   */
  get mayHaveSubmitted(): boolean {
    return this.#hasSubmittedValue || this.#endsWithSubmit;
  }

  noteInput(kind: "value" | "submit"): void {
    this.#endsWithSubmit = kind === "submit";
    if (kind === "value") this.#hasValue = true;
    else if (this.#hasValue) this.#hasSubmittedValue = true;
  }
}

export class Activity {
  /** The programs that calls have named or launched. A picture of a failure shows only these. */
  readonly apps = new Set<string>();
  readonly watches = new Set<InputWatch>();
  usedDesktop = false;

  /** Makes a call of a tool on the desktop, and notes what it did. */
  async follow<T>(tool: ToolDeclaration, input: object, call: () => Promise<T>): Promise<T> {
    this.usedDesktop = true;
    this.#noteApp(input);
    const watches = [...this.watches];
    for (const watch of watches) watch.openCalls++;
    let hasSent = false;
    try {
      const result = await call();
      this.#noteApp(result);
      hasSent = true;
      return result;
    } catch (error) {
      hasSent = factsOf(error).sent === true;
      throw error;
    } finally {
      const kind = hasSent ? tool.inputKind?.(input) : undefined;
      for (const watch of watches) {
        watch.openCalls--;
        if (kind) watch.noteInput(kind);
      }
    }
  }

  #noteApp(value: unknown): void {
    const { app } = Object(value);
    if (typeof app === "string") this.apps.add(app);
  }
}
