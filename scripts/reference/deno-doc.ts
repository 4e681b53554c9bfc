/** Reads declarations with `deno doc --json`. The types here describe the part of its output that is used. */
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const FORMAT_VERSION = 2;

export interface JsDoc {
  doc?: string;
  tags?: { kind: string; name?: string; doc?: string }[];
}

export type Type =
  | { kind: "keyword" | "typeQuery"; value: string }
  | { kind: "literal"; repr: string; value: { kind: string } }
  | { kind: "typeRef"; value: { typeName: string; typeParams?: Type[] } }
  | { kind: "union" | "intersection"; value: Type[] }
  | { kind: "array" | "parenthesized"; value: Type }
  | { kind: "indexedAccess"; value: { objType: Type; indexType: Type } }
  | { kind: "fnOrConstructor"; value: { constructor: boolean; params: Parameter[]; tsType: Type } }
  | { kind: "typeLiteral"; value: Body };

export type Parameter =
  | { kind: "identifier"; name: string; optional: boolean; tsType: Type }
  | { kind: "rest"; arg: { name: string }; tsType: Type };

export interface TypeParameter {
  name: string;
  default?: Type;
}

interface Located {
  jsDoc?: JsDoc;
  location: { line: number };
}

export interface Property extends Located {
  name: string;
  optional?: boolean;
  isOverride?: boolean;
  tsType: Type;
}

export interface Method extends Located {
  name: string;
  optional?: boolean;
  typeParams?: TypeParameter[];
  params?: Parameter[];
  returnType: Type;
}

export interface Body {
  properties?: Property[];
  methods?: Method[];
  callSignatures?: (Omit<Method, "name" | "returnType"> & { tsType: Type })[];
}

export type Declaration =
  & { jsDoc?: JsDoc }
  & (
    | { kind: "interface"; def: Body & { extends?: Type[] } }
    | { kind: "class"; def: Body }
    | { kind: "typeAlias" | "variable"; def: { tsType: Type } }
    | { kind: "function" | "reference" }
  );

interface Output {
  version: number;
  nodes: Record<string, { symbols: { name: string; declarations: Declaration[] }[] }>;
}

/** Runs a subcommand of Deno in the repository, and returns what it prints. */
export async function runDeno(args: string[], input = ""): Promise<string> {
  const child = new Deno.Command(Deno.execPath(), { args, cwd: ROOT, stdin: "piped", stdout: "piped" })
    .spawn();
  const [{ success, stdout }] = await Promise.all([
    child.output(),
    new Blob([input]).stream().pipeTo(child.stdin),
  ]);
  if (!success) throw new Error(`Cannot build the reference: "deno ${args[0]}" failed.`);
  return new TextDecoder().decode(stdout);
}

export type Declarations = ReadonlyMap<string, Declaration>;

/** Returns the types and the constants that the files declare, by name. */
export async function readDeclarations(files: string[]): Promise<Declarations> {
  const { version, nodes }: Output = JSON.parse(await runDeno(["doc", "--json", "--private", ...files]));
  if (version !== FORMAT_VERSION) {
    throw new Error(`Cannot read the output of "deno doc": its format has the version ${version}.`);
  }
  const symbols = Object.values(nodes).flatMap(({ symbols }) => symbols);
  return new Map(
    symbols.map(({ name, declarations: [first] }) => [name, first] as const)
      .filter(([, { kind }]) => kind !== "function" && kind !== "reference"),
  );
}
