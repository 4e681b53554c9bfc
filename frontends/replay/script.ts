/** Writes the steps that worked as a readable script. */
import { basename } from "node:path";
import type { Kind } from "../../core/grants.ts";
import { keyOf } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import type { Traits } from "../../core/traits.ts";
import { MODEL_ONLY_RISKS } from "../../runtime/guarded.ts";
import type { Step, Subject } from "../../runtime/journal/steps.ts";
import { flagFor } from "../../runtime/permissions.ts";
import { HIDDEN } from "../../runtime/secrets.ts";
import { findBuiltInTool } from "../../tools/table.ts";
import { comment, literal, locatorCode, method, named, Raw } from "./code.ts";
import { type Arguments, statementFor, type Writing } from "./statements.ts";
import { traitLines } from "./traits.ts";

export interface RecordedAction {
  tool: string;
  summary?: string | null;
  step: Step;
}

export interface Script {
  text: string;
  /** PNG files that belong beside it, by name. */
  images: Map<string, Uint8Array>;
}

interface Program {
  variable: string;
  names: string[];
  pid?: number;
}

/** Words that TypeScript or the sandbox has taken. */
const TAKEN =
  /^(agent|console|fetch|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|export|extends|false|finally|for|function|if|import|in|instanceof|interface|let|new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try|typeof|undefined|var|void|while|with|yield|eval|arguments|implements)$/;

/** A check of content stays only where the work in a program ends. The next step checks the rest by finding its target. */
function keyDeeds(deeds: RecordedAction[]): RecordedAction[] {
  const kept = deeds.filter(({ tool, step }) => step.change || findBuiltInTool(tool)?.asserts);
  const appOf = ({ step }: RecordedAction): string | undefined => step.subjects?.[0]?.target.app;
  return kept.filter((deed, index) => {
    if (!deed.step.check) return true;
    const next = kept.slice(index + 1, index + 3).find(({ step }) => !step.check);
    return !deed.step.subjects?.[0]?.target.steps.length || !next || appOf(next) !== appOf(deed);
  });
}

class Writer {
  readonly lines: string[] = [];
  readonly traits = new Map<string, Traits>();
  readonly images = new Map<string, Uint8Array>();
  readonly #grants = new Map<Kind, Set<string>>();
  readonly #programs: Program[] = [];
  readonly #secrets = new Map<string, string>();
  #needsYes = false;

  constructor(private readonly file: string) {}

  flags(): string[] {
    const flags = [...this.#grants].flatMap(([kind, values]) =>
      values.size ? [...values].map((value) => flagFor("allow", kind, value)) : [flagFor("allow", kind)]
    );
    return [...flags, ...this.#needsYes ? ["--yes"] : []];
  }

  /** They come first, so that a missing one is noticed before anything is done. */
  secretLines(): string[] {
    return [...this.#secrets].map(([name, variable]) =>
      `const ${variable} = await agent${method("secret", name)};`
    );
  }

  add({ tool, summary, step }: RecordedAction): void {
    const { arguments: given, subjects = [], risk, check, kept } = step;
    const args: Arguments = { ...given, ...check && { timeout: undefined } };
    const to: Writing = {
      on: (slot = 0) => this.#subject(subjects[slot]),
      needs: (kind, value) => this.#needs(kind, value),
      typed: (value) => this.#typed(value, subjects[0]),
    };
    this.#needsYes ||= risk !== undefined && !MODEL_ONLY_RISKS.includes(risk);
    if (given && findBuiltInTool(tool)?.startsApp) {
      return this.#start(args, Object(kept?.result), to);
    }
    const statement = given && statementFor(tool, args, to, subjects.length > 0);
    this.lines.push(
      statement
        ? `await ${statement};`
        : `throw new Error(${
          literal(`Write this step by hand, as it could not be saved: ${summary ?? tool}`)
        });`,
    );
  }

  #needs(kind: Kind, value?: string): void {
    const values = this.#grants.get(kind) ?? new Set();
    this.#grants.set(kind, value === undefined ? values : values.add(value));
  }

  #variable(words: string): string {
    const stem = words.toLowerCase().replace(/[^a-z\d]+(.?)/g, (_, next) => next.toUpperCase()).replace(
      /^[^a-z]+/i,
      "",
    ) || "app";
    const used = [...this.#programs.map(({ variable }) => variable), ...this.#secrets.values()];
    for (let count = 1;; count++) {
      const name = count > 1 ? stem + count : stem;
      if (!TAKEN.test(name) && !used.includes(name)) return name;
    }
  }

  #start({ command, args = [], path }: Arguments, { app, names = [], pid }: Arguments, to: Writing): void {
    const variable = this.#variable(basename(command ?? app ?? ""));
    this.#programs.push({ variable, names: [app, ...names], pid });
    this.#needs("app", command ?? app);
    if (command === undefined) {
      this.#needs(URL.parse(path)?.host ? "net" : "read", URL.parse(path)?.host || path);
      this.#needs("run", { linux: "xdg-open", darwin: "open" }[Deno.build.os as string] ?? "explorer");
    }
    const start = command === undefined ? method("open", path) : method("launch", command, to.typed(args));
    this.lines.push(...this.lines.length ? [""] : [], `const ${variable} = await agent${start};`);
  }

  #program({ app, pid }: Subject["target"]): string {
    if (app === undefined) return "agent";
    const known = this.#programs.findLast((program) => pid !== undefined && program.pid === pid) ??
      this.#programs.findLast((program) =>
        (pid === undefined || program.pid === undefined) &&
        program.names.some((name) => name?.toLowerCase() === app.toLowerCase())
      );
    if (known) return known.variable;
    const variable = this.#variable(app);
    this.#programs.push({ variable, names: [app] });
    this.#needs("app", app);
    this.lines.push(...this.lines.length ? [""] : [], `const ${variable} = agent${method("app", app)};`);
    return variable;
  }

  #subject({ target, traits, image }: Subject): string {
    if (traits) this.traits.set(keyOf(target), traits);
    const window = target.window === undefined ? "" : method("window", named(target.window));
    const scope = this.#program(target) + window;
    for (const step of target.steps) if (step.image) this.#needs("read", step.image);
    if (scope === "agent") this.#needs("screen");
    if (!image) return scope === "agent" ? "agent.screen" : scope + locatorCode(target.steps);
    const name = `${basename(this.file).replace(/\.\w+$/, "")}-${this.images.size + 1}.png`;
    this.images.set(name, image);
    this.#needs("read", this.file.replace(/[^\\/]*$/, () => name));
    return scope + method("getByImage", new Raw(`import.meta.dirname + ${literal(`/${name}`)}`));
  }

  /** A secret is named after its field. */
  #typed(value: unknown, subject?: Subject): unknown {
    if (Array.isArray(value)) return value.map((inner) => this.#typed(inner, subject));
    if (value && typeof value === "object" && !(value instanceof Uint8Array)) {
      return Object.fromEntries(
        Object.entries(value).map(([key, inner]) => [key, this.#typed(inner, subject)]),
      );
    }
    if (typeof value !== "string" || !value.includes(HIDDEN)) return value;
    const name = subject?.traits?.name.toUpperCase().match(/[A-Z][A-Z\d]*/g)?.join("_") ?? "SECRET";
    if (!this.#secrets.has(name)) this.#secrets.set(name, this.#variable(name));
    this.#needs("env", name);
    const parts = value.split(HIDDEN).flatMap((
      part,
      index,
    ) => [...index ? [this.#secrets.get(name)] : [], ...part ? [literal(part)] : []]);
    return new Raw(parts.join(" + "));
  }
}

/** `file` is the path that it will have, as the user wrote it. */
export function scriptOf(deeds: RecordedAction[], { about, file }: { about: string; file: string }): Script {
  const writer = new Writer(file);
  for (const deed of keyDeeds(deeds)) writer.add(deed);
  const path = /^[\w./\\:-]+$/.test(file) ? file : quote(file, Infinity);
  const header = [comment(about), comment(["agent", ...writer.flags(), path].join(" "))];
  const lines = [...header, "", ...writer.secretLines(), ...writer.lines, ...traitLines(writer.traits)];
  return { text: `${lines.join("\n")}\n`, images: writer.images };
}
