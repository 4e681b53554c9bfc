import type { AnyNode, ImportDeclaration, Program } from "acorn";
import { isAbsolute, relative, resolve } from "node:path";
import { around, declaredBy, insertion, lastExpression, parseEntry } from "../../../sandbox/guest/entry.ts";
import { namesOf, visit } from "../../../sandbox/guest/syntax.ts";
import { applyEdits, type Edit } from "../../../sandbox/guest/transpile.ts";

/** An entry that succeeded. */
export interface Kept {
  text: string;
  /** Its last expression was a promise, which the REPL awaited. */
  awaited: boolean;
}

function assignedIn(program: Program): string[] {
  const names: string[] = [];
  visit(program, (node) => {
    const target = node.type === "UpdateExpression"
      ? node.argument
      : node.type === "AssignmentExpression"
      ? node.left
      : undefined;
    if (!target || target.type === "MemberExpression") return;
    visit(target, (part) => part.type === "Identifier" && names.push(part.name));
  });
  return names;
}

/** The names that only `var` can declare in one file: those declared twice, and constants assigned to. */
function unstableNames(programs: Program[]): Set<string> {
  const statements = programs.flatMap(({ body }) => body);
  const declared = statements.flatMap(declaredBy);
  const assigned = programs.flatMap(assignedIn);
  const constants = statements.filter((node) => !("kind" in node) || node.kind === "const");
  return new Set([
    ...declared.filter((name, index) => declared.indexOf(name) !== index),
    ...constants.flatMap(declaredBy).filter((name) => assigned.includes(name)),
  ]);
}

function importAsVar({ specifiers }: ImportDeclaration, from: string): string {
  return specifiers.map((part) => {
    const module = `await import(${JSON.stringify(from)})`;
    if (part.type === "ImportNamespaceSpecifier") return `var ${part.local.name} = ${module};`;
    const key = part.type === "ImportDefaultSpecifier"
      ? "default"
      : part.imported.type === "Identifier"
      ? part.imported.name
      : part.imported.raw;
    return `var { ${key}: ${part.local.name} } = ${module};`;
  }).join(" ");
}

/** The entries as one script in `folder` that does what they did in `cwd`. */
export function transcript(entries: Kept[], { cwd, folder }: { cwd: string; folder: string }): string {
  const parsed = entries.map((entry) => ({ ...entry, ...parseEntry(entry.text) }));
  const programs = parsed.map(({ program }) => program);
  const unstable = unstableNames(programs);
  const usesLast = programs.some((program) => namesOf(program).used.includes("_")) &&
    !programs.some(({ body }) => body.flatMap(declaredBy).includes("_"));

  function moved(specifier: string): string {
    if (cwd === folder || !specifier.startsWith(".")) return specifier;
    const path = relative(folder, resolve(cwd, specifier)).replaceAll("\\", "/");
    return isAbsolute(path) || path.startsWith("../") ? path : `./${path}`;
  }

  function movedImports(root: AnyNode): Edit[] {
    const edits: Edit[] = [];
    visit(root, (node) => {
      if (node.type !== "ImportDeclaration" && node.type !== "ImportExpression") return;
      if (node.source.type !== "Literal") return;
      const { start, end, value } = node.source;
      const path = moved(String(value));
      if (path !== value) edits.push({ start, end, text: JSON.stringify(path) });
    });
    return edits;
  }

  function editsFor(code: string, node: Program["body"][number]): Edit[] {
    const names = declaredBy(node);
    if (!names.some((name) => unstable.has(name))) return movedImports(node);
    const { start, end } = node;
    if (node.type === "ImportDeclaration") {
      return [{ start, end, text: importAsVar(node, moved(String(node.source.value))) }];
    }
    const asVar = node.type !== "VariableDeclaration" ? around(code, node, `var ${names[0]} = `, ";") : [
      { start, end: start + node.kind.length + Number(code[start + node.kind.length] === " "), text: "var" },
      ...node.declarations.flatMap(({ init, end }) => init ? [] : insertion(end, " = undefined")),
    ];
    return [...asVar, ...movedImports(node)];
  }

  return parsed.map(({ text, awaited, code, program, comments }) => {
    const edits = program.body.flatMap((node) => editsFor(code, node));
    const last = lastExpression(program);
    if (last && (awaited || usesLast)) {
      const bare = last.expression.type === "CallExpression" || last.expression.type === "Identifier";
      const before = `${usesLast ? "var _ = " : ""}${awaited ? "await " : ""}${bare ? "" : "("}`;
      edits.push(...around(code, last, before, bare ? "" : ")"));
    }
    // An entry that needs no change keeps its types.
    const asTyped = edits.length === 0 && !/^\s*\{/.test(text);
    const saved = (asTyped ? text : applyEdits(code, edits)).trim();
    // Without its semicolon, an entry could run on into the next.
    const inComment = comments.some(({ type, end }) => type === "Line" && code.slice(end).trim() === "");
    const closed = program.body.length === 0 || code[program.body.at(-1)!.end - 1] === ";";
    return saved + (closed ? "\n" : inComment ? "\n;\n" : ";\n");
  }).join("");
}
