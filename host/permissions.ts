import { basename } from "node:path";
import { AgentError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { entryPath, isInside, isPath, realPath } from "./paths.ts";

export const KINDS = [
  "app",
  "read",
  "write",
  "net",
  "run",
  "env",
  "plugin",
  "model",
  "screen",
  "clipboard",
] as const;
export type Kind = typeof KINDS[number];
export type PathKind = "read" | "write";

/** For each class, `true` for all of it, or the values meant. */
export type Grants = Partial<Record<Kind, true | string[]>>;

export interface Rules {
  allow?: Grants;
  /** Wins over `allow`. */
  deny?: Grants;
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
  if (/^[\w@%+=:,./-]+$/.test(text)) return `--${side}-${kind}=${text}`;
  const quoted = Deno.build.os === "windows" ? `"${text}"` : `'${text.replaceAll("'", `'\\''`)}'`;
  return `--${side}-${kind}=${quoted}`;
}

function sameName(a: string, b: string): boolean {
  return basename(a).toLowerCase() === basename(b).toLowerCase();
}

/** Whether a listed value speaks of the one asked for. Both are in canonical form. */
function covers(side: keyof Rules, kind: Kind, listed: string, value: string): boolean {
  switch (kind) {
    case "read":
    case "write":
      return isInside(value, listed);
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
  readonly #cwd: string;

  /** Paths in the rules are resolved now, so a link that appears later cannot widen a grant. */
  constructor(rules: Rules = {}, cwd: string = Deno.cwd()) {
    this.#cwd = cwd;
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

  /** Without a value, asks for the whole class with no exception. */
  allows(kind: Kind, value?: string): boolean {
    return !this.#refusal(kind, value === undefined ? [] : [this.#canonical(kind, value)]);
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

  /** Gives the real absolute path, which is the one to use. */
  async path(kind: PathKind, path: string): Promise<string> {
    const real = realPath(path, this.#cwd);
    await this.#demand(kind, [real]);
    return real;
  }

  /** For moving or removing: the entry itself, even if it is a link, with all that is below it. */
  async tree(kind: PathKind, path: string): Promise<string> {
    const entry = entryPath(path, this.#cwd);
    const denied = this.#rules.deny[kind];
    const below = Array.isArray(denied) ? denied.find((listed) => isInside(listed, entry)) : undefined;
    await this.#demand(kind, below ? [entry, below] : [entry]);
    return entry;
  }

  /** One granted name is enough, and any denied name denies. */
  allowsApp(names: string[]): boolean {
    return !this.#refusal("app", names.length > 0 ? names : [""]);
  }

  /** The first name is the one for messages. */
  async app(names: string[]): Promise<void> {
    await this.#demand("app", names.length > 0 ? names : [""]);
  }

  /** A program may be started if `--allow-app` names it exactly or `--allow-run` allows it. */
  // deno-lint-ignore require-await
  async launch(command: string): Promise<void> {
    const program = this.#canonical("run", command);
    const refuse = (why: string): never => {
      throw new AgentError(`Cannot launch ${quote(command)}: ${why}`, "denied");
    };
    const denial = this.#flag("deny", "app", [program]) ?? this.#flag("deny", "run", [program]);
    if (denial) refuse(`${denial} forbids it.`);
    const apps = this.#rules.allow.app;
    if (this.#launchable.has(program) || this.#flag("allow", "run", [program])) return;
    const found = apps === true ? "a bare --allow-app only attaches to running apps" : "it is not granted";
    refuse(`${found}. Add ${flagFor("allow", "app", program)}`);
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
    if (listed !== true) grants[kind] = [...listed, canonical];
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

  #refusal(kind: Kind, values: string[]): string | undefined {
    const denial = this.#flag("deny", kind, values);
    if (denial) return `${denial} forbids it.`;
    if (this.#flag("allow", kind, values)) return;
    return `it is not granted. Add ${flagFor("allow", kind, values[0] || undefined)}`;
  }

  #demand(kind: Kind, values: string[]): Promise<void> {
    const refusal = this.#refusal(kind, values);
    if (!refusal) return Promise.resolve();
    const [one, all] = WORDING[kind];
    const goal = values.length > 0 ? `${one} ${quote(values[0])}` : all;
    return Promise.reject(new AgentError(`Cannot ${goal}: ${refusal}`, "denied"));
  }
}

/** `host` or `host:port`, spelled as a URL spells it. */
function canonicalHost(value: string): string {
  const [, host, port = ""] = /^(\[[^\]]+\]|[^:/@?#]+)(:\d+)?$/.exec(value) ?? [];
  const url = host === undefined ? null : URL.parse(`http://${host}`);
  if (!url) {
    throw new AgentError(`Cannot use ${quote(value)} as a host: expected HOST or HOST:PORT.`, "usage");
  }
  return url.hostname.replace(/\.$/, "") + port;
}
