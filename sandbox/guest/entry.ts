import type { ExpressionStatement, Pattern, Program } from "acorn";
import { applyEdits, type Edit, type Parsed, ParseError, parseModule } from "./transpile.ts";

type Statement = Program["body"][number];

/** Code that is given as text. `{ a: 1 }` is an object there, not a block. */
export function parseEntry(text: string, { returns = false }: { returns?: boolean } = {}): Parsed {
  const options = { typescript: true, keepImports: true, returns };
  if (/^\s*\{[^]*\}\s*$/.test(text)) {
    try {
      return parseModule(`(${text})`, options);
    } catch {
      // It is a block after all.
    }
  }
  return parseModule(text, options);
}

function boundBy(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ObjectPattern":
      return pattern.properties.flatMap((part) => boundBy(part.type === "Property" ? part.value : part));
    case "ArrayPattern":
      return pattern.elements.flatMap(boundBy);
    case "AssignmentPattern":
      return boundBy(pattern.left);
    case "RestElement":
      return boundBy(pattern.argument);
    default:
      return [];
  }
}

/** The names that a statement declares for later entries. A `using` ends with its own entry. */
export function declaredBy(node: Statement): string[] {
  if (node.type === "FunctionDeclaration" || node.type === "ClassDeclaration") return [node.id.name];
  if (node.type === "ImportDeclaration") return node.specifiers.map(({ local }) => local.name);
  if (node.type !== "VariableDeclaration" || node.kind.includes("using")) return [];
  return node.declarations.flatMap(({ id }) => boundBy(id));
}

export function insertion(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

export function lastExpression({ body }: Program): ExpressionStatement | undefined {
  const last = body.findLast(({ type }) => type !== "EmptyStatement");
  return last?.type === "ExpressionStatement" ? last : undefined;
}

/** Puts text around what a statement holds, which is all but its semicolon. */
export function around(code: string, node: Statement, before: string, after: string): Edit[] {
  return [insertion(node.start, before), insertion(node.end - (code[node.end - 1] === ";" ? 1 : 0), after)];
}

/** Makes code return its last expression. */
export function returningLast(text: string): string {
  const { code, program } = parseEntry(text, { returns: true });
  const last = lastExpression(program);
  return applyEdits(code, last ? around(code, last, ";return (", ")") : []);
}

/** Declarations become assignments to globals, which is what lets them last and be made again. */
function asAssignments(code: string, node: Statement): Edit[] {
  const names = declaredBy(node);
  if (names.length === 0) return [];
  switch (node.type) {
    case "VariableDeclaration":
      return [
        { start: node.start, end: node.start + node.kind.length, text: "" },
        ...node.declarations.flatMap(({ init, end }) => init ? [] : insertion(end, " = undefined")),
        ...around(code, node, ";(", ");"),
      ];
    case "FunctionDeclaration":
      return [insertion(node.id.start, "$deskhand$")];
    case "ClassDeclaration":
      return around(code, node, `;${names[0]} = `, ";");
    default:
      return [insertion(node.end, names.map((name) => `;globalThis.${name} = ${name};`).join(""))];
  }
}

/** A REPL entry as a module that returns `[value]`, in a list so that a promise is not awaited unseen. */
export function persisting(text: string): { code: string; declared: string[] } {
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
    ...last ? around(code, last, ";return [(", ")]") : [],
  ];
  const declared = program.body.flatMap(declaredBy);
  // A name that `typeof` has asked about has no trap to take the assignment.
  const made = declared.map((name) => `if (!("${name}" in globalThis)) globalThis["${name}"] = undefined;`);
  return { code: [...made, ...hoisted, applyEdits(code, edits)].join(""), declared };
}
