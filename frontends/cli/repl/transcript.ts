/** Turns the entries of a REPL into one script that does the same. */
import type { AnyNode, ImportDeclaration, ImportDefaultSpecifier, ImportSpecifier, Program } from "acorn";
import { isAbsolute, relative, resolve } from "node:path";
import {
  insertion,
  lastExpression,
  namesDeclaredBy,
  parseEntry,
  wrapStatement,
} from "../../../sandbox/guest/entry.ts";
import { namesOf, visit } from "../../../sandbox/guest/syntax.ts";
import { applyEdits, type Edit } from "../../../sandbox/guest/transpile.ts";

/** An entry that succeeded. */
export interface SucceededEntry {
  text: string;
  /** The entry's last expression was a promise, which the REPL awaited. */
  awaited: boolean;
}

function assignedNames(program: Program): string[] {
  const names: string[] = [];
  visit(program, (node) => {
    let target: AnyNode | undefined;
    if (node.type === "UpdateExpression") target = node.argument;
    if (node.type === "AssignmentExpression") target = node.left;
    if (!target || target.type === "MemberExpression") return;
    visit(target, (part) => {
      if (part.type === "Identifier") names.push(part.name);
    });
  });
  return names;
}

/**
 * Returns the names that need `var` in a single file: those declared twice, and constants that are assigned
 * to.
 */
function namesNeedingVar(programs: Program[]): Set<string> {
  const statements = programs.flatMap(({ body }) => body);
  const declared = statements.flatMap(namesDeclaredBy);
  const assigned = programs.flatMap(assignedNames);
  const constants = statements.filter((node) => !("kind" in node) || node.kind === "const");
  return new Set([
    ...declared.filter((name, index) => declared.indexOf(name) !== index),
    ...constants.flatMap(namesDeclaredBy).filter((name) => assigned.includes(name)),
  ]);
}

function importedKey(specifier: ImportSpecifier | ImportDefaultSpecifier): string | undefined {
  if (specifier.type === "ImportDefaultSpecifier") return "default";
  const { imported } = specifier;
  return imported.type === "Identifier" ? imported.name : imported.raw;
}

/** Returns the edits that declare with `var` what `node` declares. */
function editsToVar(code: string, node: Program["body"][number]): Edit[] {
  if (node.type !== "VariableDeclaration") {
    return wrapStatement(code, node, `var ${namesDeclaredBy(node)[0]} = `, ";");
  }
  const keywordEnd = node.start + node.kind.length;
  return [
    { start: node.start, end: code[keywordEnd] === " " ? keywordEnd + 1 : keywordEnd, text: "var" },
    // A `var` without a value would keep the value of the earlier declaration.
    ...node.declarations.flatMap(({ init, end }) => init ? [] : insertion(end, " = undefined")),
  ];
}

function importAsVar({ specifiers }: ImportDeclaration, from: string): string {
  return specifiers.map((part) => {
    const module = `await import(${JSON.stringify(from)})`;
    if (part.type === "ImportNamespaceSpecifier") return `var ${part.local.name} = ${module};`;
    return `var { ${importedKey(part)}: ${part.local.name} } = ${module};`;
  }).join(" ");
}

/** Returns the entries as one script, to be saved in `folder`, that does what the entries did in `cwd`. */
export function transcript(
  entries: SucceededEntry[],
  { cwd, folder }: { cwd: string; folder: string },
): string {
  const parsed = entries.map((entry) => ({ ...entry, ...parseEntry(entry.text) }));
  const programs = parsed.map(({ program }) => program);
  const needsVar = namesNeedingVar(programs);
  const usesLastValue = programs.some((program) => namesOf(program).used.includes("_")) &&
    !programs.some(({ body }) => body.flatMap(namesDeclaredBy).includes("_"));

  function rebaseSpecifier(specifier: string): string {
    if (cwd === folder || !specifier.startsWith(".")) return specifier;
    const path = relative(folder, resolve(cwd, specifier)).replaceAll("\\", "/");
    return isAbsolute(path) || path.startsWith("../") ? path : `./${path}`;
  }

  function importPathEdits(root: AnyNode): Edit[] {
    const edits: Edit[] = [];
    visit(root, (node) => {
      if (node.type !== "ImportDeclaration" && node.type !== "ImportExpression") return;
      if (node.source.type !== "Literal") return;
      const { start, end, value } = node.source;
      const path = rebaseSpecifier(String(value));
      if (path !== value) edits.push({ start, end, text: JSON.stringify(path) });
    });
    return edits;
  }

  function editsFor(code: string, node: Program["body"][number]): Edit[] {
    const names = namesDeclaredBy(node);
    if (!names.some((name) => needsVar.has(name))) return importPathEdits(node);
    const { start, end } = node;
    if (node.type === "ImportDeclaration") {
      return [{ start, end, text: importAsVar(node, rebaseSpecifier(String(node.source.value))) }];
    }
    return [...editsToVar(code, node), ...importPathEdits(node)];
  }

  return parsed.map(({ text, awaited, code, program, comments }) => {
    const edits = program.body.flatMap((node) => editsFor(code, node));
    const last = lastExpression(program);
    if (last && (awaited || usesLastValue)) {
      const bare = last.expression.type === "CallExpression" || last.expression.type === "Identifier";
      const before = `${usesLastValue ? "var _ = " : ""}${awaited ? "await " : ""}${bare ? "" : "("}`;
      edits.push(...wrapStatement(code, last, before, bare ? "" : ")"));
    }
    // An entry that needs no change keeps its types.
    const keepsOriginal = edits.length === 0 && !/^\s*\{/.test(text);
    const saved = (keepsOriginal ? text : applyEdits(code, edits)).trim();
    // Without its semicolon, an entry could run on into the next.
    const endsInComment = comments.some(({ type, end }) => type === "Line" && code.slice(end).trim() === "");
    const isTerminated = program.body.length === 0 || code[program.body.at(-1)!.end - 1] === ";";
    if (isTerminated) return `${saved}\n`;
    return endsInComment ? `${saved}\n;\n` : `${saved};\n`;
  }).join("");
}
