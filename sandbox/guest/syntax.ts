/** Finds the names, imports and exports in a module's syntax tree. */
import type { AnyNode, Identifier, Literal, Program } from "acorn";

export interface StaticImport {
  specifier: string;
  line: number;
  names: string[];
}

export interface Names {
  /** Every name that stands for a variable. */
  used: string[];
  /** Names that the code asks about with `typeof` or `globalThis.`, and so expects to be missing. */
  probed: string[];
}

/** Calls `action` on a node and then on all below it. */
export function visit(node: AnyNode, action: (node: AnyNode) => void): void {
  action(node);
  for (const child of Object.values(node).flat()) {
    if (typeof child?.type === "string") visit(child, action);
  }
}

export function namesOf(program: Program): Names {
  const names: Names = { used: [], probed: [] };
  const properties = new Set<AnyNode>();
  visit(program, (node) => {
    if (node.type === "Identifier" && !properties.has(node)) names.used.push(node.name);
    if ("key" in node && "computed" in node && !node.computed && !("shorthand" in node && node.shorthand)) {
      properties.add(node.key);
    }
    if (
      node.type === "UnaryExpression" && node.operator === "typeof" && node.argument.type === "Identifier"
    ) {
      names.probed.push(node.argument.name);
    }
    if (node.type === "MemberExpression" && !node.computed && node.property.type === "Identifier") {
      properties.add(node.property);
      if (node.object.type === "Identifier" && node.object.name === "globalThis") {
        names.probed.push(node.property.name);
      }
    }
  });
  return names;
}

function nameOf(node: Identifier | Literal): string {
  return node.type === "Identifier" ? node.name : String(node.value);
}

export function importsOf({ body }: Program): StaticImport[] {
  return body.flatMap((node) => {
    if (!("source" in node) || !node.source) return [];
    const names = (node.type === "ImportDeclaration" ? node.specifiers : []).flatMap((specifier) => {
      if (specifier.type === "ImportNamespaceSpecifier") return [];
      return specifier.type === "ImportSpecifier" ? nameOf(specifier.imported) : "default";
    });
    return { specifier: String(node.source.value), line: node.loc!.start.line, names };
  });
}

/** The texts that are passed to `require`. */
export function requiresOf(program: Program): string[] {
  const specifiers = new Set<string>();
  visit(program, (node) => {
    if (
      node.type !== "CallExpression" || node.callee.type !== "Identifier" || node.callee.name !== "require"
    ) return;
    const [first] = node.arguments;
    if (first?.type === "Literal" && typeof first.value === "string") specifiers.add(first.value);
  });
  return [...specifiers];
}

/** Returns the exported names, or `undefined` if an `export *` makes them unknown. */
export function exportsOf({ body }: Program): string[] | undefined {
  const names: string[] = [];
  for (const node of body) {
    if (node.type === "ExportAllDeclaration") return undefined;
    if (node.type === "ExportDefaultDeclaration") names.push("default");
    if (node.type !== "ExportNamedDeclaration") continue;
    const { declaration, specifiers } = node;
    names.push(...specifiers.map(({ exported }) => nameOf(exported)));
    const declared = declaration?.type === "VariableDeclaration"
      ? declaration.declarations
      : [declaration ?? []].flat();
    for (const { id } of declared) {
      visit(id, (part) => {
        if (part.type === "Identifier") names.push(part.name);
      });
    }
  }
  return names;
}
