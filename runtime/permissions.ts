import { basename } from "node:path";
import { AgentError, type ErrorFacts } from "../core/errors.ts";
import { ownPaths } from "../core/folders.ts";
import { type Kind, KINDS } from "../core/grants.ts";
import { entryPath, isInside, isPath, mayBeInside, realPath } from "../core/paths.ts";
import { quote, shellWord } from "../core/text.ts";
import { networkPath } from "../core/windows-paths.ts";
import { guardedKind, ProtectedPaths, showsEnvironment } from "./guarded.ts";

export type PathKind = "read" | "write";

/** For each class, `true` for all of it, or the values meant. */
export type Grants = Partial<Record<Kind, true | string[]>>;

export interface Rules {
  allow?: Grants;
  /** Wins over `allow`. */
  deny?: Grants;
}

export interface PermissionOptions {
  /** Asks a person for a grant that is missing. Without it, what is not granted is refused. */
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
      const [x = [], y = []] = [a[side]?.[kind], b[side]?.[kind]];
      if (x === true || y === true) merged[side][kind] = true;
      else if (x.length + y.length > 0) merged[side][kind] = [...x, ...y];
    }
  }
  return merged;
}

export function everything(): Grants {
  return Object.fromEntries(KINDS.map((kind) => [kind, true]));
}

/** The verb for one value, and the words for the whole class. */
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

const PROGRAM_ENDING = Deno.build.os === "windows" ? /\.(exe|com|cmd|bat)$/ : /$/;

function sameName(a: string, b: string): boolean {
  const plain = (name: string): string => basename(name).toLowerCase().replace(PROGRAM_ENDING, "");
  return plain(a) === plain(b);
}

/** Whether a listed value speaks of the one asked for. Both are in canonical form. */
function covers(side: keyof Rules, kind: Kind, listed: string, value: string): boolean {
  switch (kind) {
    case "read":
    case "write":
      return (side === "deny" ? mayBeInside : isInside)(value, listed);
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

/** What a session may touch. Everything is denied unless granted. */
export class Permissions {
  readonly #rules: Required<Rules> = { allow: {}, deny: {} };
  /** Apps granted by name, kept apart because a bare `--allow-app` beside them must not hide them. */
  readonly #launchable = new Set<string>();
  /** The names of the terminal that runs Deskhand. */
  readonly #guarded = new Set<string>();
  readonly #protected: ProtectedPaths;
  readonly #answers = new Map<string, Promise<boolean>>();
  readonly #ask: PermissionOptions["ask"];
  readonly #cwd: string;

  /** Paths in the rules are resolved now, so a link that appears later cannot widen a grant. */
  constructor(rules: Rules = {}, cwd: string = Deno.cwd(), { ask, protect = [] }: PermissionOptions = {}) {
    this.#cwd = cwd;
    this.#ask = ask;
    this.#protected = new ProtectedPaths([...ownPaths(), ...protect], cwd);
    for (const side of ["allow", "deny"] as const) {
      for (const kind of KINDS) {
        const values = rules[side]?.[kind] ?? [];
        for (const value of values === true ? [undefined] : values) this.#add(side, kind, value);
      }
    }
  }

  /** Adds a grant for something that the user named. A denial still wins. */
  grant(kind: Kind, value?: string): void {
    this.#add("allow", kind, value);
  }

  /** Marks the names of the terminal that runs us. It is then refused unless granted by name. */
  guard(names: string[]): void {
    for (const name of names.filter(Boolean)) this.#guarded.add(name);
  }

  /** Without a value, asks for the whole class with no exception. */
  allows(kind: Kind, value?: string): boolean {
    return !this.#refusal(kind, value === undefined ? [] : [this.#canonical(kind, value)]);
  }

  /** Whether a person is there to grant what is missing. */
  get canAsk(): boolean {
    return this.#ask !== undefined;
  }

  granted(): Grants {
    return structuredClone(this.#rules.allow);
  }

  grantsAny(kind: Kind): boolean {
    return this.#rules.allow[kind] !== undefined;
  }

  /** Whether a rule forbids this, as opposed to none granting it. */
  denies(kind: Kind, value: string): boolean {
    return this.#flag("deny", kind, [this.#canonical(kind, value)]) !== undefined;
  }

  /** A `net` value is `host:port`. */
  async require(kind: Kind, value?: string): Promise<void> {
    await this.#demand(kind, value === undefined ? [] : [this.#canonical(kind, value)]);
  }

  /** For an http: or https: address. */
  async requireHost(url: URL): Promise<void> {
    await this.require("net", `${url.hostname}:${url.port || (url.protocol === "http:" ? 80 : 443)}`);
  }

  /** Gives the real absolute path, which is the one to use. */
  async path(kind: PathKind, path: string): Promise<string> {
    await this.requireIfRemote(kind, path);
    const real = realPath(path, this.#cwd);
    await this.#demand(kind, [real]);
    return real;
  }

  /** For moving or removing: the entry itself, even if it is a link, with all that is below it. */
  async tree(kind: PathKind, path: string): Promise<string> {
    await this.requireIfRemote(kind, path);
    const entry = entryPath(path, this.#cwd);
    const denied = this.#rules.deny[kind];
    const below = Array.isArray(denied) ? denied.find((listed) => mayBeInside(listed, entry)) : undefined;
    await this.#demand(kind, below ? [entry, below] : [entry], true);
    return entry;
  }

  /** One granted name is enough, and any denied name denies. */
  allowsApp(names: string[]): boolean {
    return !this.#refusal("app", names.length > 0 ? names : [""]);
  }

  /** Whether an app is denied or guarded, as opposed to merely not granted. */
  forbidsApp(names: string[]): boolean {
    return this.#ban("app", names.length > 0 ? names : [""]) !== undefined;
  }

  /** The first name is the one for messages. */
  async app(names: string[]): Promise<void> {
    await this.#demand("app", names.length > 0 ? names : [""]);
  }

  /** A program may be started if `--allow-app` names it exactly or `--allow-run` allows it. */
  async launch(command: string): Promise<void> {
    const program = this.#canonical("run", command);
    const refuse = (refusal: Refusal): never => {
      throw new AgentError({ goal: `launch ${quote(command)}`, ...refusal, code: "denied" });
    };
    const denial = this.#flag("deny", "app", [program]) ?? this.#flag("deny", "run", [program]);
    if (denial) refuse({ found: `${denial} forbids it` });
    const guarded = this.#guardedApp([program]);
    if (guarded) refuse(guarded);
    if (this.#launchable.has(program) || this.#flag("allow", "run", [program])) return;
    const flag = flagFor("allow", "app", program);
    if (await this.#granted(`launch and use ${quote(program, Infinity)}`, flag)) {
      return this.grant("app", program);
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
    const remote = Deno.build.os === "windows" && networkPath(path);
    if (remote) await this.#demand(kind, [remote]);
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

  /** The flag on this side that speaks of any of the values, or of the whole class if there are none. */
  #flag(side: keyof Rules, kind: Kind, values: string[]): string | undefined {
    const listed = this.#rules[side][kind] ?? [];
    if (listed === true) return flagFor(side, kind);
    const match = side === "deny" && values.length === 0
      ? listed[0]
      : listed.find((entry) => values.some((value) => covers(side, kind, entry, value)));
    return match === undefined ? undefined : flagFor(side, kind, match);
  }

  #guardedApp(names: string[]): Refusal | undefined {
    const terminal = names.some((name) => this.#guarded.values().some((guarded) => sameName(guarded, name)));
    const kind = terminal ? "the terminal that runs agent" : names.map(guardedKind).find(Boolean);
    const named = (listed: string): boolean => names.some((name) => covers("allow", "app", listed, name));
    if (!kind || [...this.#launchable].some(named)) return;
    return {
      found: `it is ${kind}, which only a grant by name covers`,
      hint: `Add ${flagFor("allow", "app", names[0])}`,
    };
  }

  /** Why this is refused whatever a person would answer. `below` includes all that is inside a path. */
  #ban(kind: Kind, values: string[], below = false): Refusal | undefined {
    const denial = this.#flag("deny", kind, values);
    if (denial) return { found: `${denial} forbids it` };
    if (kind === "app") return this.#guardedApp(values);
    if (kind !== "read" && kind !== "write" || values.length === 0) return;
    const own = kind === "write" && this.#protected.touchedBy(values[0], below);
    if (own) {
      return {
        found: `${quote(own)} belongs to Deskhand's config, journal, plugins or cache, which no grant covers`,
        hint: "Use another place.",
      };
    }
    if (showsEnvironment(values[0], below) && !this.allows("env")) {
      return {
        found: "it shows every environment variable of a process",
        hint: "Add a bare --allow-env, with no --deny-env.",
      };
    }
  }

  #refusal(kind: Kind, values: string[], below = false): Refusal | undefined {
    const ban = this.#ban(kind, values, below);
    if (ban || this.#flag("allow", kind, values)) return ban;
    const value = values[0] || undefined;
    return {
      found: "it is not granted",
      hint: `Add ${flagFor("allow", kind, value)}`,
      permission: { kind, value },
    };
  }

  /** Each question is put once, also when several calls wait for it. One that was cut short has no answer. */
  async #granted(goal: string, flag: string): Promise<boolean> {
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

  async #demand(kind: Kind, values: string[], below = false): Promise<void> {
    const refusal = this.#refusal(kind, values, below);
    if (!refusal) return;
    const [value] = values;
    const [one, all] = WORDING[kind];
    const goal = (most?: number): string => value === undefined ? all : `${one} ${quote(value, most)}`;
    const askable = value !== "" && !this.#ban(kind, values, below);
    if (!askable || !await this.#granted(goal(Infinity), flagFor("allow", kind, value))) {
      throw new AgentError({ goal: goal(), ...refusal, code: "denied" });
    }
    // Not through `grant`: a yes to using an app is no yes to launching it.
    const listed = this.#rules.allow[kind] ?? [];
    this.#rules.allow[kind] = listed === true || value === undefined || [...listed, value];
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
