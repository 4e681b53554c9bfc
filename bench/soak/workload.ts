/** The seeded mix of calls, each with what its programs must then have logged. */
import { createHash } from "node:crypto";

export const APPS = ["soak-gtk", "soak-qt"] as const;
export type AppName = typeof APPS[number];
export type Logged = [app: AppName, event: string, value: string];

export interface Call {
  tool: string;
  args: Record<string, unknown>;
  /** How many clicks, fills, texts, chords and menu choices the call makes. */
  actions: number;
  logs: Logged[];
  /** What the answer's text must hold. */
  expectedText?: RegExp;
}

/** An action both as a call of its own and as a line of a script. */
type Action = Call & { code: string };

const SCRIPT_ACTIONS = 50;
/** The last three letters are on no key of the layout. */
const LETTERS = [..."abcxyzABC 019!é中ж"];

export class Workload {
  #drawCount = 0;

  constructor(private readonly seed: number | string) {}

  /** Returns a seeded random whole number from 0 to `bound - 1`. */
  randomBelow(bound: number): number {
    return createHash("sha256").update(`${this.seed} ${this.#drawCount++}`).digest().readUInt32BE() % bound;
  }

  pick<T>(options: readonly T[]): T {
    return options[this.randomBelow(options.length)];
  }

  /** Returns the next calls that belong together, such as opening a dialog and answering it. */
  next(): Call[] {
    const app = this.pick(APPS);
    const roll = this.randomBelow(100);
    if (roll < 8) return [this.script(SCRIPT_ACTIONS)];
    if (roll < 13) return [readCall("gui_snapshot", app, /button "F"/)];
    if (roll < 17) return [readCall("gui_screenshot", app, /A picture of/)];
    return this.actions(app);
  }

  script(length: number): Call {
    const steps: Action[] = [];
    while (steps.length < length) steps.push(...this.actions(this.pick(APPS)));
    return {
      tool: "run_script",
      args: { code: steps.map(({ code }) => code).join("\n") },
      actions: steps.length,
      logs: steps.flatMap(({ logs }) => logs),
    };
  }

  actions(app: AppName, roll = this.randomBelow(100)): Action[] {
    if (roll < 55) {
      const name = this.pick([..."ABCDEF"]);
      return [click(app, name, roll < 30 ? "accessibility" : "pointer", [[app, "click", name]])];
    }
    if (roll < 70) {
      // The text is typed, and the field logs it after each key.
      const value = `${this.#text(6)}${this.#drawCount}`;
      const logs = [...value].map((_, index): Logged => [app, "name", value.slice(0, index + 1)]);
      return [{ ...inField(app, "Name", "fill", { value }, ["name", value]), logs }];
    }
    if (roll < 85) return [this.line(app, 8)];
    if (roll < 95) {
      const key = this.pick([..."JKL"]);
      const keys = `${this.pick(["Control", "Control+Shift"])}+${key.toLowerCase()}`;
      return [inField(app, "Line", "press", { keys }, ["chord", key])];
    }
    if (roll < 98) {
      const item = this.pick(["Open", "Save"]);
      const code = `await agent.app("${app}").menu("File", "${item}");`;
      const args = { app, path: ["File", item] };
      return [{ tool: "gui_menu", args, code, actions: 1, logs: [[app, "menu", item]] }];
    }
    return [click(app, "Ask", "pointer", []), click(app, "Yes", "pointer", [[app, "answer", "Yes"]])];
  }

  line(app: AppName, length: number): Action {
    const text = this.#text(length);
    return inField(app, "Line", "type", { value: `${text}\n` }, ["line", text]);
  }

  #text(length: number): string {
    return Array.from({ length }, () => this.pick(LETTERS)).join("");
  }
}

export function readCall(tool: string, app: AppName, expectedText: RegExp): Call {
  return { tool, args: { app }, actions: 0, logs: [], expectedText };
}

function click(app: AppName, name: string, via: string, logs: Logged[]): Action {
  const code = `await agent.app("${app}").getByRole("button", { name: "${name}" }).click({ via: "${via}" });`;
  return { tool: "gui_click", args: { app, role: "button", name, via }, code, actions: 1, logs };
}

function inField(
  app: AppName,
  label: string,
  verb: string,
  given: Record<string, string>,
  logged: [string, string],
): Action {
  const text = JSON.stringify(Object.values(given)[0]);
  const code = `await agent.app("${app}").getByLabel("${label}").${verb}(${text});`;
  return { tool: `gui_${verb}`, args: { app, label, ...given }, code, actions: 1, logs: [[app, ...logged]] };
}
