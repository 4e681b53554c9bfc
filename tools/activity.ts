/** Follows what one caller does on the desktop. */
import { factsOf } from "../core/errors.ts";
import type { InputKind, ToolDeclaration } from "../core/tool.ts";

/** What a caller has sent to programs during a stretch of its work, such as one item of a job. */
export class InputWatch {
  /** Calls on the desktop that have not ended. */
  openCalls = 0;
  #hasValue = false;
  #hasSubmittedValue = false;
  #endsWithSubmit = false;

  /**
   * Whether a program may have stored something. Clicks before the first value, such as a click on
   * "New", only lead to the form.
   */
  get mayHaveSubmitted(): boolean {
    return this.#hasSubmittedValue || this.#endsWithSubmit;
  }

  noteInput(kind: InputKind): void {
    this.#endsWithSubmit = kind !== "value";
    if (this.#endsWithSubmit && this.#hasValue) this.#hasSubmittedValue = true;
    if (kind !== "click") this.#hasValue = true;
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
    let kind: InputKind | undefined;
    try {
      const result = await call();
      this.#noteApp(result);
      kind = tool.inputKind?.(input, Object(result).effect === "sent");
      return result;
    } catch (error) {
      if (factsOf(error).sent) kind = tool.inputKind?.(input, false);
      throw error;
    } finally {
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
