/** Rewrites the bundle's ES modules as scripts, because `node:vm` has a code cache only for scripts. */
import { type AnyNode, type ImportDeclaration, parse, type Program } from "acorn";
import { visit } from "../../sandbox/guest/syntax.ts";
import { applyEdits, type Edit } from "../../sandbox/guest/transpile.ts";

/** These functions of packages replace themselves by a faster one, so their first value keeps working. */
const SELF_REPLACING = ["uuid4"];

function importAsDeclaration({ source, specifiers }: ImportDeclaration, code: string): string {
  const isChunk = String(source.value).startsWith("./");
  const module = isChunk ? `await $import(${source.raw})` : `$builtIn(${source.raw})`;
  const named = specifiers.flatMap((specifier) =>
    specifier.type === "ImportSpecifier"
      ? `${code.slice(specifier.imported.start, specifier.imported.end)}:${specifier.local.name}`
      : []
  );
  // Only Node's modules are imported whole or by their default, and for them both are the same object.
  const whole = specifiers.filter(({ type }) => type !== "ImportSpecifier").map(({ local }) => local.name);
  return [`{${named.join()}}`, ...whole].map((pattern) => `const ${pattern}=${module};`).join("");
}

/** An importer gets a copy of each export, so it would miss a value that a function assigns later. */
function checkExportsAreFixed(program: Program, exported: string[]): void {
  const checkTarget = (node: AnyNode): void => {
    if (node.type !== "AssignmentExpression" && node.type !== "UpdateExpression") return;
    const target = "left" in node ? node.left : node.argument;
    if (
      target.type === "Identifier" && exported.includes(target.name) && !SELF_REPLACING.includes(target.name)
    ) {
      throw new Error(`Cannot compile: a function assigns to the exported variable ${target.name}.`);
    }
  };
  const checkFunctions = (node: AnyNode): void => {
    if (node.type.includes("Function")) visit(node, checkTarget);
  };
  visit(program, checkFunctions);
}

/** Returns an expression whose value is a function from the loader's `scope` to the chunk's exports. */
export function chunkAsScript(code: string): string {
  const program = parse(code, { ecmaVersion: "latest", sourceType: "module" });
  const edits: Edit[] = [];
  const imports: string[] = [];
  const exports = new Map<string, string>();
  visit(program, (node) => {
    const { start, end } = node;
    if (node.type === "ImportDeclaration") {
      imports.push(importAsDeclaration(node, code));
      edits.push({ start, end, text: ";" });
    } else if (node.type === "ExportNamedDeclaration" && !node.declaration && !node.source) {
      for (const { local, exported } of node.specifiers) {
        exports.set(code.slice(exported.start, exported.end), code.slice(local.start, local.end));
      }
      edits.push({ start, end, text: ";" });
    } else if (node.type === "ExportDefaultDeclaration") {
      exports.set("default", "$default");
      edits.push({ start, end: node.declaration.start, text: "const $default=" });
    } else if (node.type === "ImportExpression") {
      edits.push({ start, end: start + "import".length, text: "$import" });
    } else if (node.type === "MetaProperty" && node.meta.name === "import") {
      edits.push({ start, end, text: "$meta" });
    }
  });
  checkExportsAreFixed(program, [...exports.values()]);
  const body = applyEdits(code.replace(/^#!/, "//"), edits);
  const namespace = [...exports].map(([name, local]) => `${name}:${local}`).join();
  const run = `async function(){"use strict";${imports.join("")}${body}\nreturn{${namespace}}}`;
  return `({$import,$builtIn,$meta,setTimeout,clearTimeout,setInterval,clearInterval})=>(${run})()`;
}
