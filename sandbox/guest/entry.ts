/** Rewrites code that is given as text: a REPL entry, or the script of `run_script`. */
import type { ExpressionStatement, Pattern, Program } from "acorn";
import { applyEdits, type Edit, type Parsed, ParseError, parseModule } from "./transpile.ts";

type Statement = Program["body"][number];

/** Parses code that is given as text. `{ a: 1 }` is an object there, not a block. */
export function parseEntry(text: string, { returns = false }: { returns?: boolean } = {}): Parsed {
  const options = { typescript: true, keepImports: true, returns };
  if (/^\s*\{[^]*\}\s*$/.test(text)) {
    try {
      return parseModule(`(${text})`, options);
    } catch {
      // The text is a block after all.
    }
  }
  return parseModule(text, options);
}

function namesBoundBy(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ObjectPattern":
      return pattern.properties.flatMap((part) => namesBoundBy(part.type === "Property" ? part.value : part));
    case "ArrayPattern":
      return pattern.elements.flatMap(namesBoundBy);
    case "AssignmentPattern":
      return namesBoundBy(pattern.left);
    case "RestElement":
      return namesBoundBy(pattern.argument);
    default:
      return [];
  }
}

/** The names that a statement declares for later entries. A `using` ends with its own entry. */
export function namesDeclaredBy(node: Statement): string[] {
  if (node.type === "FunctionDeclaration" || node.type === "ClassDeclaration") return [node.id.name];
  if (node.type === "ImportDeclaration") return node.specifiers.map(({ local }) => local.name);
  if (node.type !== "VariableDeclaration" || node.kind.includes("using")) return [];
  return node.declarations.flatMap(({ id }) => namesBoundBy(id));
}

export function insertion(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

export function lastExpression({ body }: Program): ExpressionStatement | undefined {
  const last = body.findLast(({ type }) => type !== "EmptyStatement");
  return last?.type === "ExpressionStatement" ? last : undefined;
}

/** Returns the edits that put text around a statement, leaving its semicolon outside. */
export function wrapStatement(code: string, node: Statement, before: string, after: string): Edit[] {
  return [insertion(node.start, before), insertion(node.end - (code[node.end - 1] === ";" ? 1 : 0), after)];
}

/** Makes code return its last expression. */
export function returnLastExpression(text: string): string {
  const { code, program } = parseEntry(text, { returns: true });
  const last = lastExpression(program);
  return applyEdits(code, last ? wrapStatement(code, last, ";return (", ")") : []);
}

/** Turns a declaration into assignments to globals, so that its names last and can be declared again. */
function asAssignments(code: string, node: Statement): Edit[] {
  const names = namesDeclaredBy(node);
  if (names.length === 0) return [];
  switch (node.type) {
    case "VariableDeclaration":
      return [
        { start: node.start, end: node.start + node.kind.length, text: "" },
        ...node.declarations.flatMap(({ init, end }) => init ? [] : insertion(end, " = undefined")),
        ...wrapStatement(code, node, ";(", ");"),
      ];
    case "FunctionDeclaration":
      return [insertion(node.id.start, "$deskhand$")];
    case "ClassDeclaration":
      return wrapStatement(code, node, `;${names[0]} = `, ";");
    default:
      return [insertion(node.end, names.map((name) => `;globalThis.${name} = ${name};`).join(""))];
  }
}

/** Rewrites a REPL entry to return `[value]`. The list keeps a promise from being awaited unnoticed. */
export function rewriteReplEntry(text: string): { code: string; declared: string[] } {
  const { code, program } = parseEntry(text);
  const exporting = program.body.find(({ type }) => type.startsWith("Export"));
  if (exporting) {
    const message = "Cannot export: a REPL entry is not a module. Leave out the word export.";
    throw new ParseError(message, exporting.loc!.start.line);
  }
  const hoisted = program.body.flatMap((node) => node.type === "FunctionDeclaration" ? node.id.name : [])
    .map((name) =>
      `${name} = Reflect.defineProperty($deskhand$${name}, "name", { value: "${name}" }) && $deskhand$${name};`
    );
  const last = lastExpression(program);
  const edits = [
    ...program.body.flatMap((node) => asAssignments(code, node)),
    ...last ? wrapStatement(code, last, ";return [(", ")]") : [],
  ];
  const declared = program.body.flatMap(namesDeclaredBy);
  // A name that `typeof` has asked about has no trap to take the assignment.
  const definitions = declared.map((name) =>
    `if (!("${name}" in globalThis)) globalThis["${name}"] = undefined;`
  );
  return { code: [...definitions, ...hoisted, applyEdits(code, edits)].join(""), declared };
}
