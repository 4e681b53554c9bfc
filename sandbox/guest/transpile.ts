/**
 * Turns a TypeScript module into a function that `ses` accepts, with every statement on its original line.
 */
import { type Comment, parse, type Program, type TaggedTemplateExpression, tokenizer } from "acorn";
import { type Options, transform } from "sucrase";
import { exportsOf, importsOf, type Names, namesOf, requiresOf, type StaticImport, visit } from "./syntax.ts";

/** The name by which transpiled code reaches its `ModuleHelpers`. */
const HELPERS = "$deskhand";

export interface ModuleHelpers {
  load(specifier: unknown): Promise<object>;
  meta: object;
  literals: (() => unknown)[];
  /** What a CommonJS module knows as `module`. */
  module: { exports: unknown };
  /** What the module of a package knows as `global` and `self`. */
  global: object;
}

/** What the code of a `Transpiled` evaluates to. `require` gives the exports of a static import. */
export type ModuleFunction = (
  exports: object,
  require: (specifier: string) => unknown,
  helpers: ModuleHelpers,
) => () => unknown;

export interface Transpiled {
  /** An expression in which every statement is on its original line. */
  code: string;
  imports: StaticImport[];
  /** What a CommonJS module may require. It is missing for an ES module. */
  requires?: string[];
  names?: Names;
  /** Makes the values that could not stay in the code. */
  literals: (() => unknown)[];
  /** The exported names; `undefined` if an `export *` makes them unknown. */
  exported?: string[];
}

/** A syntax error, with its line counted from 1. */
export class ParseError extends SyntaxError {
  constructor(message: string, readonly line: number) {
    super(message);
  }
}

export interface ParseOptions {
  typescript: boolean;
  /** An import that nothing uses stays, though it might name only a type. */
  keepImports?: boolean;
  /** `return` may stand outside a function. */
  returns?: boolean;
  /** The code is CommonJS unless it has an `import` or an `export`. */
  mayBeCommonJs?: boolean;
}

export interface Parsed {
  /** The code without its types, with every statement on its original line. */
  code: string;
  program: Program;
  comments: Comment[];
}

export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** `ses` rejects source that holds one of these, wherever it stands. */
const REJECTED = /import\s*(?:\(|\/[/*])|<!--|-->/;
const NODE_ENV = "process.env.NODE_ENV";
const SUCRASE: Partial<Options> = { disableESTransforms: true };

/** Edits may not overlap. The line ends of what is replaced are kept. */
export function applyEdits(code: string, edits: Edit[]): string {
  let position = 0;
  const parts = edits.sort((a, b) => a.start - b.start || a.end - b.end).map(({ start, end, text }) => {
    const part = code.slice(position, start) + text + code.slice(start, end).replace(/.+/g, " ");
    position = end;
    return part;
  });
  return parts.join("") + code.slice(position);
}

/** A tag sees raw text, which no escape can keep, so the template becomes a call. */
function templateAsCall({ quasi: { quasis } }: TaggedTemplateExpression, strings: string): Edit[] {
  return quasis.map(({ start, end, tail }, index) => ({
    start: start - 1,
    end: end + (tail ? 1 : 2),
    text: (index === 0 ? `(${strings}` : ")") + (tail ? "" : ", ("),
  })).concat({ start: quasis.at(-1)!.end + 1, end: quasis.at(-1)!.end + 1, text: ")" });
}

function templateStrings({ quasi: { quasis } }: TaggedTemplateExpression): readonly unknown[] {
  const raw = Object.freeze(quasis.map(({ value }) => value.raw));
  const cooked = quasis.map(({ value }) => value.cooked ?? undefined);
  return Object.freeze(Object.defineProperty(cooked, "raw", { value: raw }));
}

/** Takes out module syntax that a function cannot hold, and rejected text that an escape cannot hide. */
function editsFor(program: Program, literals: Transpiled["literals"]): Edit[] {
  const edits: Edit[] = [];
  const literal = (make: () => unknown): string => {
    literals.push(make);
    return ` ${HELPERS}.literals[${literals.length - 1}]()`;
  };
  visit(program, (node) => {
    const { start, end } = node;
    if (node.type === "ImportExpression") {
      edits.push({ start, end: start + "import".length, text: `${HELPERS}.load` });
    } else if (node.type === "MetaProperty" && node.meta.name === "import") {
      edits.push({ start, end, text: `${HELPERS}.meta` });
    } else if (node.type === "UpdateExpression") {
      // A space breaks up `x-->y` and `x<!--y`, which `ses` would reject as HTML comments.
      const position = node.prefix ? start : end;
      edits.push({ start: position, end: position, text: " " });
    } else if (node.type === "Literal" && node.regex && REJECTED.test(node.raw!)) {
      const { pattern, flags } = node.regex;
      edits.push({ start, end, text: literal(() => new RegExp(pattern, flags)) });
    } else if (node.type === "TaggedTemplateExpression") {
      if (!node.quasi.quasis.some(({ value }) => REJECTED.test(value.raw))) return;
      const strings = templateStrings(node);
      edits.push(...templateAsCall(node, literal(() => strings)));
    }
  });
  return edits;
}

/** What is left of the rejected text stands in strings, plain templates and names, where escapes work. */
function escapeRejected(code: string): string {
  return code
    .replace(/\bimport(?=\s*(?:\(|\/[/*]))/g, "impor\\u0074")
    .replaceAll("<!--", "<\\x21--")
    .replaceAll("-->", "--\\x3e");
}

/** Throws for a namespace that holds more than types, since sucrase leaves every namespace out. */
function checkNamespaces(text: string, code: string, options: Options): void {
  const header = /(?:\bexport\s+)?(?<!\bdeclare\s+)\b(?:namespace|module)[ \t]+[\w$.]+\s*\{/g;
  const countTokens = (output: string): number =>
    [...tokenizer(output, { ecmaVersion: "latest" })].filter(({ type }) => !/^[{};]$/.test(type.label))
      .length;
  const lines = code.split("\n");
  let asBlocks = text;
  for (const { 0: found, index } of text.matchAll(header)) {
    const line = text.slice(0, index).split("\n").length;
    // Text that is still there stands in a string or a comment.
    if (lines[line - 1].includes(found.split("\n")[0])) continue;
    asBlocks = asBlocks.slice(0, index) + "{".padStart(found.length) + asBlocks.slice(index + found.length);
    if (countTokens(transform(asBlocks, options).code) === countTokens(code)) continue;
    throw new ParseError(
      "A script cannot use a namespace that holds values. Use an object or a module",
      line,
    );
  }
}

export function parseModule(text: string, { typescript, keepImports, returns }: ParseOptions): Parsed {
  try {
    const plain = text.replace(/^#!/, "//");
    const options: Options = { ...SUCRASE, transforms: ["typescript"], keepUnusedImports: keepImports };
    const code = typescript ? transform(plain, options).code : plain;
    if (typescript) checkNamespaces(plain, code, options);
    const comments: Comment[] = [];
    const program = parse(code, {
      ecmaVersion: "latest",
      sourceType: "module",
      locations: true,
      allowReturnOutsideFunction: returns,
      onComment: comments,
    });
    return { code, program, comments };
  } catch (error) {
    const { message, loc } = error as SyntaxError & { loc?: { line: number } };
    if (!loc) throw error;
    const isDecorator = message.startsWith("Unexpected character '@'");
    const decoratorMessage = "A script cannot use decorators. Call the decorating function yourself";
    throw new ParseError(isDecorator ? decoratorMessage : message.replace(/ \(\d+:\d+\)$/, ""), loc.line);
  }
}

/** Packages written for bundlers expect this variable to be replaced, as a browser has no `process`. */
function nodeEnvEdits(code: string, program: Program): Edit[] {
  const edits: Edit[] = [];
  if (!code.includes(NODE_ENV)) return edits;
  visit(program, ({ type, start, end }) => {
    if (type !== "MemberExpression" || end - start !== NODE_ENV.length || !code.startsWith(NODE_ENV, start)) {
      return;
    }
    edits.push({ start, end, text: '({ value: "production" }).value' });
  });
  return edits;
}

/** Turns a module into an expression that a Compartment accepts. */
export function transpile(text: string, options: ParseOptions): Transpiled {
  const { mayBeCommonJs, returns = mayBeCommonJs } = options;
  const { code, program, comments } = parseModule(text, { ...options, returns });
  const literals: Transpiled["literals"] = [];
  const blanks = comments.map(({ start, end }) => ({ start, end, text: "" }));
  const packageEdits = mayBeCommonJs ? nodeEnvEdits(code, program) : [];
  const edited = applyEdits(code, [...blanks, ...packageEdits, ...editsFor(program, literals)]);
  const hasModuleSyntax = program.body.some(({ type }) => /^(Import|Export)/.test(type));
  const names = namesOf(program);
  const packageGlobals = mayBeCommonJs ? `, global = ${HELPERS}.global, self = global` : "";
  const parameters = `exports, require, ${HELPERS}${packageGlobals}`;
  if (mayBeCommonJs && !hasModuleSyntax) {
    const commonJs = `((${parameters}, module = ${HELPERS}.module) => function () {${
      escapeRejected(edited)
    }\n})`;
    return { code: commonJs, imports: [], requires: requiresOf(program), names, literals };
  }
  const body = hasModuleSyntax ? transform(edited, { ...SUCRASE, transforms: ["imports"] }).code : edited;
  return {
    code: `((${parameters}) => async function () {${escapeRejected(body)}\n})`,
    imports: importsOf(program),
    names,
    exported: exportsOf(program),
    literals,
  };
}
