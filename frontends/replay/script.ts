/** Writes the steps that worked as a readable script. */
import { basename } from "node:path";
import type { Kind } from "../../core/grants.ts";
import { allSteps, keyOf, type Pattern } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import { menuKeyOf, type Traits } from "../../core/traits.ts";
import { MODEL_COMMAND_RISK, MODEL_ONLY_RISKS } from "../../runtime/guarded.ts";
import type { Step, Subject } from "../../runtime/journal/steps.ts";
import { flagFor } from "../../runtime/permissions.ts";
import { HIDDEN } from "../../runtime/masks.ts";
import { findBuiltInTool } from "../../tools/table.ts";
import { comment, literal, locatorCode, method, patternCode, RawCode } from "./code.ts";
import { type Arguments, type SecretPlace, type StatementContext, statementFor } from "./statements.ts";
import { traitLines } from "./traits.ts";

export interface RecordedAction {
  /** The name is empty for what a person did that no tool repeats. */
  tool: string;
  /** How the script may differ here from what a person did. It is written as a comment. */
  warning?: string;
  summary?: string | null;
  step: Step;
}

export interface Script {
  text: string;
  /** The PNG files that belong beside the script, by name. */
  images: Map<string, Uint8Array>;
}

interface Program {
  variable: string;
  names: string[];
  pid?: number;
}

/** Words that TypeScript or the sandbox reserves, which cannot name a variable. */
const RESERVED_WORD =
  /^(agent|console|fetch|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|export|extends|false|finally|for|function|if|import|in|instanceof|interface|let|new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try|typeof|undefined|var|void|while|with|yield|eval|arguments|implements)$/;

/**
 * Returns the changes and assertions. A check of content that we added is kept only where the work in a
 * program ends. Elsewhere the next step checks enough by finding its target.
 */
function actionsToWrite(actions: RecordedAction[]): RecordedAction[] {
  const kept = actions.filter(({ tool, step }) => step.change || findBuiltInTool(tool)?.asserts);
  const appOf = ({ step }: RecordedAction): string | undefined => step.subjects?.[0]?.target.app;
  return kept.filter((action, index) => {
    if (!action.step.check) return true;
    const next = kept.slice(index + 1, index + 3).find(({ step }) => !step.check);
    return !action.step.subjects?.[0]?.target.steps.length || !next || appOf(next) !== appOf(action);
  });
}

class ScriptWriter {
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
    if (this.#needsYes) flags.push("--yes");
    return flags;
  }

  /**
   * Returns the lines that fetch the secrets. They come first, so that a missing secret fails before any
   * action.
   */
  secretLines(): string[] {
    return [...this.#secrets].map(([name, variable]) =>
      `const ${variable} = await agent${method("secret", name)};`
    );
  }

  add({ tool, summary, step, warning }: RecordedAction): void {
    if (!tool) {
      this.lines.push(comment(warning!));
      return;
    }
    const { arguments: given, subjects = [], risk, check, kept } = step;
    const args: Arguments = { ...given };
    if (check) args.timeout = undefined;
    const context: StatementContext = {
      subject: (slot = 0) => this.#subjectCode(subjects[slot]),
      positionIn: (slot = 0) => subjects[slot]?.position,
      isModelCommand: risk === MODEL_COMMAND_RISK.reason,
      needs: (kind, value) => this.#addGrant(kind, value),
      withSecrets: (value, place) => this.#withSecrets(value, subjects[0], place),
    };
    this.#needsYes ||= risk !== undefined && !MODEL_ONLY_RISKS.includes(risk);
    if (given && findBuiltInTool(tool)?.startsApp) {
      return this.#addLaunch(args, Object(kept?.result), context);
    }
    const statement = given && statementFor(tool, args, context, (slot) => Boolean(subjects[slot]));
    if (warning) this.lines.push(comment(warning));
    if (statement) {
      this.#addMenuTraits(subjects[0], args.path);
      this.lines.push(`await ${statement};`);
    } else {
      const message = `Write this step by hand, as it could not be saved: ${summary ?? tool}`;
      this.lines.push(`throw new Error(${literal(message)});`);
    }
  }

  #addMenuTraits({ target, menuItems = [] }: Partial<Subject> = {}, path: Pattern[]): void {
    for (const [index, traits] of menuItems.entries()) {
      const key = menuKeyOf(target!.window, path.slice(0, index + 1));
      // Context menus of different elements may have an item of the same name.
      const peers = new Set([...traits.peers, ...this.traits.get(key)?.peers ?? []]);
      this.traits.set(key, { ...traits, peers: [...peers] });
    }
  }

  #startParagraph(line: string): void {
    if (this.lines.length) this.lines.push("");
    this.lines.push(line);
  }

  #addGrant(kind: Kind, value?: string): void {
    const values = this.#grants.get(kind) ?? new Set();
    if (value !== undefined) values.add(value);
    this.#grants.set(kind, values);
  }

  #newVariable(words: string): string {
    const camelCase = words.toLowerCase().replace(/[^a-z\d]+(.?)/g, (_, next) => next.toUpperCase());
    const stem = camelCase.replace(/^[^a-z]+/i, "") || "app";
    const used = [...this.#programs.map(({ variable }) => variable), ...this.#secrets.values()];
    for (let count = 1;; count++) {
      const name = count > 1 ? stem + count : stem;
      if (!RESERVED_WORD.test(name) && !used.includes(name)) return name;
    }
  }

  #addLaunch(
    { command, args = [], env, cwd, path }: Arguments,
    { app, names = [], pid }: Arguments,
    context: StatementContext,
  ): void {
    const variable = this.#newVariable(basename(command ?? app ?? ""));
    this.#programs.push({ variable, names: [app, ...names], pid });
    this.#addGrant("app", command ?? app);
    if (command === undefined) {
      const host = URL.parse(path)?.host;
      if (host) this.#addGrant("net", host);
      else this.#addGrant("read", path);
      this.#addGrant("run", { linux: "xdg-open", darwin: "open" }[Deno.build.os as string] ?? "explorer");
    }
    const start = command === undefined
      ? method("open", path)
      : method("launch", command, context.withSecrets(args), context.withSecrets({ env, cwd }));
    this.#startParagraph(`const ${variable} = await agent${start};`);
  }

  /** Returns the variable of the program, and declares the variable at its first use. */
  #programCode({ app, pid }: Subject["target"]): string {
    if (app === undefined) return "agent";
    const known = this.#programs.findLast((program) => pid !== undefined && program.pid === pid) ??
      this.#programs.findLast((program) =>
        (pid === undefined || program.pid === undefined) &&
        program.names.some((name) => name?.toLowerCase() === app.toLowerCase())
      );
    if (known) return known.variable;
    const variable = this.#newVariable(app);
    this.#programs.push({ variable, names: [app] });
    this.#addGrant("app", app);
    this.#startParagraph(`const ${variable} = agent${method("app", app)};`);
    return variable;
  }

  #subjectCode({ target, traits, image }: Subject): string {
    if (traits) this.traits.set(keyOf(target), traits);
    const window = target.window === undefined ? "" : method("window", patternCode(target.window));
    const scope = this.#programCode(target) + window;
    for (const step of allSteps(target.steps)) if (step.image) this.#addGrant("read", step.image);
    if (scope === "agent") this.#addGrant("screen");
    if (!image) {
      return scope === "agent"
        ? "agent.screen"
        : scope + locatorCode(target.steps, this.#programCode(target));
    }
    const name = `${basename(this.file).replace(/\.\w+$/, "")}-${this.images.size + 1}.png`;
    this.images.set(name, image);
    this.#addGrant("read", this.file.replace(/[^\\/]*$/, () => name));
    return scope + method("getByImage", new RawCode(`import.meta.dirname + ${literal(`/${name}`)}`));
  }

  /**
   * Replaces each masked secret in the value with a variable, which is named after the field that got the
   * secret.
   */
  #withSecrets(value: unknown, subject?: Subject, place?: SecretPlace): unknown {
    if (Array.isArray(value)) return value.map((inner) => this.#withSecrets(inner, subject));
    if (value && typeof value === "object" && !(value instanceof Uint8Array)) {
      return Object.fromEntries(
        Object.entries(value).map(([key, inner]) => [key, this.#withSecrets(inner, subject)]),
      );
    }
    if (typeof value !== "string" || !value.includes(HIDDEN)) return value;
    const parts: string[] = [];
    const texts = value.split(HIDDEN);
    for (const [index, text] of texts.entries()) {
      if (text) parts.push(literal(text));
      if (index === texts.length - 1) break;
      const [, fieldOfRequest] = place && /([\w-]+)(?:=|"\s*:\s*")$/.exec(text.slice(-100)) || [];
      const field = place?.header ?? fieldOfRequest ?? subject?.traits?.name;
      const name = field?.toUpperCase().match(/[A-Z][A-Z\d]*/g)?.join("_") ?? "SECRET";
      if (!this.#secrets.has(name)) this.#secrets.set(name, this.#newVariable(name));
      this.#addGrant("env", name);
      const variable = this.#secrets.get(name)!;
      const escaped = {
        url: `encodeURIComponent(${variable})`,
        json: `JSON.stringify(${variable}).slice(1, -1)`,
      };
      parts.push(place?.syntax ? escaped[place.syntax] : variable);
    }
    return new RawCode(parts.join(" + "));
  }
}

/** `file` is the path that the script will have, as the user wrote it. */
export function scriptOf(
  actions: RecordedAction[],
  { about, file }: { about: string; file: string },
): Script {
  const writer = new ScriptWriter(file);
  for (const action of actionsToWrite(actions)) writer.add(action);
  const path = /^[\w./\\:-]+$/.test(file) ? file : quote(file, Infinity);
  const header = [comment(about), comment(["agent", ...writer.flags(), path].join(" "))];
  const lines = [...header, "", ...writer.secretLines(), ...writer.lines, ...traitLines(writer.traits)];
  return { text: `${lines.join("\n")}\n`, images: writer.images };
}
