/** The grants of a run, and the checks of apps, paths, hosts and programs against them. */
import { basename } from "node:path";
import { AgentError, type ErrorFacts, Problem } from "../core/errors.ts";
import { credentialsFolder, ownPaths } from "../core/folders.ts";
import { type Kind, KINDS } from "../core/grants.ts";
import { entryInfo, entryPath, isInside, isPath, mayBeInside, realPath } from "../core/paths.ts";
import { quote, shellWord } from "../core/text.ts";
import { networkPath } from "../core/windows-paths.ts";
import { aliasesOfCommand } from "./command-aliases.ts";
import { guardedKind, ProtectedPaths, showsEnvironment } from "./guarded.ts";
import { readRuleValue } from "./rule-values.ts";

export type PathKind = "read" | "write";

/** For each class, `true` for all of it, or a list of values. */
export type Grants = Partial<Record<Kind, true | string[]>>;

export interface Rules {
  allow?: Grants;
  /** Wins over `allow`. */
  deny?: Grants;
}

export interface PermissionOptions {
  /** Asks a person for a grant that is missing. Without this callback, what is not granted is refused. */
  ask?(question: string): Promise<boolean>;
  /** Files and folders that no grant may change, besides Deskhand's own. */
  protect?: string[];
}

type Refusal = Pick<ErrorFacts, "found" | "hint" | "permission">;

/** All that either set of rules allows, and all that either denies. */
export function mergeRules(a: Rules, b: Rules): Required<Rules> {
  const merged: Required<Rules> = { allow: {}, deny: {} };
  for (const side of ["allow", "deny"] as const) {
    for (const kind of KINDS) {
      const first = a[side]?.[kind] ?? [];
      const second = b[side]?.[kind] ?? [];
      if (first === true || second === true) merged[side][kind] = true;
      else if (first.length + second.length > 0) merged[side][kind] = [...first, ...second];
    }
  }
  return merged;
}

/** Grants for the whole of every class. */
export function allGrants(): Grants {
  return Object.fromEntries(KINDS.map((kind) => [kind, true]));
}

/** For the goal of a message: the verb for one value, and the phrase for the whole class. */
const WORDING: Record<Kind, [string, string]> = {
  app: ["use the app", "use every app"],
  read: ["read", "read every file"],
  write: ["write", "write every file"],
  net: ["connect to", "connect to every host"],
  run: ["run", "run any program"],
  env: ["read the variable", "read every variable"],
  plugin: ["use the plugin", "use every plugin"],
  model: ["use the model", "use a model"],
  screen: ["use the screen", "use the whole screen"],
  clipboard: ["use the clipboard", "use the clipboard"],
};

/** A flag as it is typed in a shell. In its value, a comma is doubled. */
export function flagFor(side: keyof Rules, kind: Kind, value?: string): string {
  if (value === undefined) return `--${side}-${kind}`;
  const text = value.replaceAll(",", ",,");
  const word = shellWord(text);
  const needsDoubleQuotes = word !== text && Deno.build.os === "windows";
  return `--${side}-${kind}=${needsDoubleQuotes ? `"${text}"` : word}`;
}

const PROGRAM_EXTENSION = Deno.build.os === "windows" ? /\.(exe|com|cmd|bat)$/ : /$/;

function sameName(a: string, b: string): boolean {
  const plain = (name: string): string => basename(name).toLowerCase().replace(PROGRAM_EXTENSION, "");
  return plain(a) === plain(b);
}

/** Whether a value that a rule lists covers the value that is checked. Both are in canonical form. */
function covers(side: keyof Rules, kind: Kind, listed: string, value: string): boolean {
  switch (kind) {
    case "read":
    case "write":
      return side === "deny" ? mayBeInside(value, listed) : isInside(value, listed);
    case "net":
      return listed === value || listed === value.replace(/:\d+$/, "");
    case "app":
      // Only the grant may be a path: a program that calls itself "x/editor" is not the editor.
      return sameName(listed, value) && (side === "deny" || !isPath(value) || listed === value);
    case "run":
      return side === "deny" ? sameName(listed, value) : listed === value;
    default:
      return listed === value;
  }
}

/** An app without a name is checked as "", because an empty list would stand for every app. */
function appNames(names: string[]): string[] {
  return names.length > 0 ? names : [""];
}

/**
 * Rules from JavaScript or Python have met no type checker. A misspelt denial would protect nothing, and the
 * letters of a text in place of a list would each be granted, among them the folder "/".
 */
function checkRules(rules: Rules): void {
  const refuse = (found: string, hint: string): never => {
    throw new AgentError({ goal: "use the permissions", found, hint, code: "usage" });
  };
  for (const [side, grants] of Object.entries(rules)) {
    if (side !== "allow" && side !== "deny") {
      refuse(`they have the key ${quote(side)}`, 'Write { allow: { app: ["NAME"] }, deny: { … } }.');
    }
    if (grants && typeof grants !== "object") {
      refuse(`${side} is no object`, `Its keys are ${KINDS.join(", ")}.`);
    }
    for (const [kind, values] of Object.entries(grants ?? {})) {
      if (!KINDS.includes(kind as Kind)) {
        refuse(`${side} has the key ${quote(kind)}`, `Its keys are ${KINDS.join(", ")}.`);
      }
      const isList = Array.isArray(values) && values.every((value) => typeof value === "string");
      if (values && values !== true && !isList) {
        refuse(`${side}.${kind} is neither true nor a list of texts`, "Put a single value in a list.");
      }
    }
  }
}

/** What a session may touch. Everything is denied unless granted. */
export class Permissions {
  readonly #rules: Required<Rules> = { allow: {}, deny: {} };
  /** Apps granted by name, kept apart because a bare `--allow-app` beside them must not hide them. */
  readonly #launchable = new Set<string>();
  /** The names of the terminal that runs Deskhand. */
  readonly #terminalNames = new Set<string>();
  /** By side and command, the programs that a command in a rule leads to. */
  readonly #aliases = new Map<string, string[]>();
  readonly #protected: ProtectedPaths;
  readonly #unreadable: ProtectedPaths;
  /** A person's answer to each question, by the question's goal. */
  readonly #answers = new Map<string, Promise<boolean>>();
  readonly #ask: PermissionOptions["ask"];
  readonly #cwd: string;

  /** Paths in the rules are resolved at once, so a link that appears later cannot widen a grant. */
  constructor(rules: Rules = {}, cwd: string = Deno.cwd(), { ask, protect = [] }: PermissionOptions = {}) {
    checkRules(rules);
    this.#cwd = cwd;
    this.#ask = ask;
    this.#protected = new ProtectedPaths([...ownPaths(), ...protect], cwd);
    this.#unreadable = new ProtectedPaths([credentialsFolder()], cwd);
    for (const side of ["allow", "deny"] as const) {
      for (const kind of KINDS) {
        const values = rules[side]?.[kind] || [];
        if (values === true) this.#add(side, kind);
        else for (const value of values) this.#addWritten(side, kind, value);
      }
    }
  }

  /** Adds a grant for something that the user named. A denial still wins. */
  grant(kind: Kind, value?: string): void {
    if (value === undefined) this.#add("allow", kind);
    else this.#addWritten("allow", kind, value);
  }

  /**
   * Marks the names of the terminal that runs Deskhand. That terminal is then refused unless granted by name.
   */
  guard(names: string[]): void {
    for (const name of names.filter(Boolean)) this.#terminalNames.add(name);
  }

  /** Whether the value is granted. Without a value, whether the whole class is granted with no exception. */
  allows(kind: Kind, value?: string): boolean {
    return !this.#refusal(kind, value === undefined ? [] : [this.#canonical(kind, value)]);
  }

  /** Like `allows`, for a path that is known to be real, which spares a walk the look at each link. */
  allowsReal(kind: PathKind, real: string): boolean {
    return !this.#refusal(kind, [real]);
  }

  /** Whether a person is there to grant what is missing. */
  get canAsk(): boolean {
    return this.#ask !== undefined;
  }

  granted(): Grants {
    return structuredClone(this.#rules.allow);
  }

  /** The denials, with real paths. */
  denied(): Grants {
    return structuredClone(this.#rules.deny);
  }

  grantsAny(kind: Kind): boolean {
    return this.#rules.allow[kind] !== undefined;
  }

  /** Whether a rule forbids the value, which is more than a missing grant. */
  denies(kind: Kind, value: string): boolean {
    return this.#matchingFlag("deny", kind, [this.#canonical(kind, value)]) !== undefined;
  }

  /** Throws unless the value is granted, or a person grants it. A `net` value is `host:port`. */
  async require(kind: Kind, value?: string): Promise<void> {
    await this.#requireOrAsk(kind, value === undefined ? [] : [this.#canonical(kind, value)]);
  }

  /** Requires the host and port of an http: or https: address. */
  async requireHost(url: URL): Promise<void> {
    await this.require("net", `${url.hostname}:${url.port || (url.protocol === "http:" ? 80 : 443)}`);
  }

  /** Requires a path, and returns its real absolute form, which the caller must use. */
  async path(kind: PathKind, path: string): Promise<string> {
    await this.requireIfRemote(kind, path);
    const real = realPath(path, this.#cwd);
    await this.#requireOrAsk(kind, [real]);
    return real;
  }

  /**
   * Requires the entry itself, even if it is a link, with all that is below it, as a move or removal needs.
   */
  async tree(kind: PathKind, path: string): Promise<string> {
    await this.requireIfRemote(kind, path);
    const entry = entryPath(path, this.#cwd);
    const denied = this.#rules.deny[kind];
    const deniedBelow = Array.isArray(denied)
      ? denied.find((listed) => mayBeInside(listed, entry))
      : undefined;
    await this.#requireOrAsk(kind, deniedBelow ? [entry, deniedBelow] : [entry], true);
    return entry;
  }

  /** Whether an app may be used. One granted name is enough, and one denied name forbids the app. */
  allowsApp(names: string[]): boolean {
    return !this.#refusal("app", appNames(names));
  }

  /** The commands in the rules that start a program of these names, which therefore goes by them too. */
  commandsOfApp(names: string[]): string[] {
    const denied = this.#rules.deny.app;
    const commands = (side: keyof Rules, listed: Iterable<string>): string[] =>
      [...listed].filter((command) => this.#aliasesOf(side, command).some((alias) => names.includes(alias)));
    return [...commands("allow", this.#launchable), ...commands("deny", Array.isArray(denied) ? denied : [])]
      .map((command) => basename(command));
  }

  /** Whether an app is denied or guarded, as opposed to merely not granted. */
  forbidsApp(names: string[]): boolean {
    return this.#ban("app", appNames(names)) !== undefined;
  }

  /** Requires an app by its names. Messages show the first name. */
  async app(names: string[]): Promise<void> {
    await this.#requireOrAsk("app", appNames(names));
  }

  /** A program may be started if `--allow-app` names it exactly or `--allow-run` allows it. */
  async launch(command: string): Promise<void> {
    const program = this.#canonical("run", command);
    const refuse = (refusal: Refusal): never => {
      throw new AgentError({ goal: `launch ${quote(command)}`, ...refusal, code: "denied" });
    };
    const started = this.#rules.deny.app ? [program, ...this.#aliasesOf("deny", program)] : [];
    const denial = this.#matchingFlag("deny", "app", [program, ...started, ...this.commandsOfApp(started)]) ??
      this.#matchingFlag("deny", "run", [program]);
    if (denial) refuse({ found: `${denial} forbids it` });
    const guardRefusal = this.#guardedAppRefusal([program]);
    if (guardRefusal) refuse(guardRefusal);
    if (this.#launchable.has(program) || this.#matchingFlag("allow", "run", [program])) return;
    const flag = flagFor("allow", "app", program);
    if (await this.#askForGrant(`launch and use ${quote(program, Infinity)}`, flag)) {
      this.grant("app", program);
      return;
    }
    const bare = this.#rules.allow.app === true;
    const found = bare ? "a bare --allow-app only attaches to running apps" : "it is not granted";
    refuse({ found, hint: `Add ${flag}`, permission: { kind: "app", value: program } });
  }

  /**
   * To be called before a path is resolved. On Windows, merely to resolve a network path signs the user in to
   * its host, so such a path must be granted as it is written.
   */
  async requireIfRemote(kind: PathKind, path: string): Promise<void> {
    if (Deno.build.os !== "windows") return;
    const remote = networkPath(path);
    if (remote) await this.#requireOrAsk(kind, [remote]);
  }

  #addWritten(side: keyof Rules, kind: Kind, value: string): void {
    try {
      const values = readRuleValue({ side, kind, value }, this.#cwd);
      for (const each of values === true ? [undefined] : values) this.#add(side, kind, each);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const found = `it would protect nothing, as ${error.found}`;
      throw new AgentError({
        goal: `use the denial ${quote(value)}`,
        found,
        hint: error.hint,
        code: "usage",
      });
    }
  }

  #aliasesOf(side: keyof Rules, command: string): string[] {
    const key = `${side} ${command}`;
    if (!this.#aliases.has(key)) {
      this.#aliases.set(key, aliasesOfCommand(command, { everyBranch: side === "deny" }));
    }
    return this.#aliases.get(key)!;
  }

  #add(side: keyof Rules, kind: Kind, value?: string): void {
    const grants = this.#rules[side];
    const listed = grants[kind] ?? [];
    if (value === undefined) {
      grants[kind] = true;
      return;
    }
    const canonical = this.#canonical(kind === "app" ? "run" : kind, value);
    if (side === "allow" && kind === "app") this.#launchable.add(canonical);
    if (listed !== true) grants[kind] = [...new Set([...listed, canonical])];
  }

  #canonical(kind: Kind, value: string): string {
    switch (kind) {
      case "read":
      case "write":
        return realPath(value, this.#cwd);
      case "run":
        return isPath(value) ? entryPath(value, this.#cwd) : value;
      case "net":
        return canonicalHost(value);
      case "env":
        return Deno.build.os === "windows" ? value.toUpperCase() : value;
      default:
        return value;
    }
  }

  /**
   * Returns the flag on this side that covers any of the values. An empty list stands for the whole class.
   */
  #matchingFlag(side: keyof Rules, kind: Kind, values: string[]): string | undefined {
    const listed = this.#rules[side][kind] ?? [];
    if (listed === true) return flagFor(side, kind);
    // A denial of any one value is enough to deny the whole class.
    const match = side === "deny" && values.length === 0
      ? listed[0]
      : listed.find((entry) => values.some((value) => covers(side, kind, entry, value)));
    return match === undefined ? undefined : flagFor(side, kind, match);
  }

  /** Refuses a guarded program, unless a grant names it. */
  #guardedAppRefusal(names: string[]): Refusal | undefined {
    const isTerminal = names.some((name) =>
      this.#terminalNames.values().some((guarded) => sameName(guarded, name))
    );
    const kind = isTerminal ? "the terminal that runs agent" : names.map(guardedKind).find(Boolean);
    const namesApp = (listed: string): boolean => names.some((name) => covers("allow", "app", listed, name));
    if (!kind || [...this.#launchable].some(namesApp)) return undefined;
    return {
      found: `it is ${kind}, which only a grant by name covers`,
      hint: `Add ${flagFor("allow", "app", names[0])}`,
    };
  }

  /**
   * Returns why the values are refused whatever a person would answer. `below` includes all that is inside a
   * path.
   */
  #ban(kind: Kind, values: string[], below = false): Refusal | undefined {
    const denial = this.#matchingFlag("deny", kind, values);
    if (denial) return { found: `${denial} forbids it` };
    if (kind === "app") return this.#guardedAppRefusal(values);
    if (kind !== "read" && kind !== "write" || values.length === 0) return undefined;
    const protectedPath = kind === "write" ? this.#protected.touchedBy(values[0], below) : undefined;
    if (protectedPath) {
      return {
        found: `${
          quote(protectedPath)
        } belongs to Deskhand's config, journal, plugins or cache, which no grant covers`,
        hint: "Use another place.",
      };
    }
    const credentials = this.#unreadable.touchedBy(values[0], below);
    if (credentials && entryInfo(credentials)) {
      return { found: `${quote(credentials)} holds Deskhand's tokens, which no grant covers` };
    }
    if (showsEnvironment(values[0], below) && !this.allows("env")) {
      return {
        found: "it shows every environment variable of a process",
        hint: "Add a bare --allow-env, with no --deny-env.",
      };
    }
    return undefined;
  }

  #refusal(kind: Kind, values: string[], below = false): Refusal | undefined {
    const ban = this.#ban(kind, values, below);
    if (ban) return ban;
    if (this.#matchingFlag("allow", kind, values)) return undefined;
    const value = values[0] || undefined;
    return {
      found: "it is not granted",
      hint: `Add ${flagFor("allow", kind, value)}`,
      permission: { kind, value },
    };
  }

  /**
   * Asks each question once, even if several calls wait for it. A question that was interrupted is asked
   * again.
   */
  async #askForGrant(goal: string, flag: string): Promise<boolean> {
    if (!this.#ask) return false;
    const answer = this.#answers.get(goal) ??
      this.#ask(`${goal}\n  (not granted; a yes lasts for this run, like ${flag.replace(/\s/g, " ")})`);
    this.#answers.set(goal, answer);
    try {
      return await answer;
    } catch (error) {
      this.#answers.delete(goal);
      throw error;
    }
  }

  /** Throws unless the values are granted, or a person grants the first one for the rest of the run. */
  async #requireOrAsk(kind: Kind, values: string[], below = false): Promise<void> {
    const refusal = this.#refusal(kind, values, below);
    if (!refusal) return;
    const [value] = values;
    const [verb, wholeClass] = WORDING[kind];
    const goal = (maxLength?: number): string =>
      value === undefined ? wholeClass : `${verb} ${quote(value, maxLength)}`;
    const mayAsk = value !== "" && !this.#ban(kind, values, below);
    const approved = mayAsk && await this.#askForGrant(goal(Infinity), flagFor("allow", kind, value));
    if (!approved) throw new AgentError({ goal: goal(), ...refusal, code: "denied" });
    // This bypasses `grant`, because a yes to using an app is not a yes to launching it.
    const listed = this.#rules.allow[kind] ?? [];
    this.#rules.allow[kind] = listed === true || value === undefined ? true : [...listed, value];
  }
}

/** `host` or `host:port`, spelled as a URL spells it. */
function canonicalHost(value: string): string {
  const [, host, port = ""] = /^(\[[^\]]+\]|[^:/@?#]+)(:\d+)?$/.exec(value) ?? [];
  const url = host === undefined ? null : URL.parse(`http://${host}`);
  if (!url) {
    throw new AgentError({
      goal: `use ${quote(value)} as a host`,
      found: "expected HOST or HOST:PORT",
      code: "usage",
    });
  }
  return url.hostname.replace(/\.$/, "") + port;
}
