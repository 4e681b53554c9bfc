/** Writes values and locators as TypeScript. A text always becomes one string literal, whatever it holds. */
import type { OtherLocator, Step } from "../../core/target.ts";
import { quote } from "../../core/text.ts";

/** Code that `literal` inserts unchanged. */
export class RawCode {
  constructor(readonly code: string) {}
}

export function literal(value: unknown): string {
  if (value instanceof RawCode) return value.code;
  if (typeof value === "string") return quote(value, Infinity);
  if (value instanceof Uint8Array) return `Uint8Array.fromBase64("${value.toBase64()}")`;
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (value === null || typeof value !== "object") return String(value);
  const key = (name: string): string => /^[a-z]\w*$/i.test(name) ? name : `[${literal(name)}]`;
  const fields = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return fields.length
    ? `{ ${fields.map(([name, inner]) => `${key(name)}: ${literal(inner)}`).join(", ")} }`
    : "{}";
}

/**
 * Turns a `{ regex, flags }` pattern into the code of a regular expression, and returns other values as they
 * are.
 */
export function patternCode(pattern: unknown): unknown {
  const { regex, flags = "" } = Object(pattern);
  return typeof regex === "string" ? new RawCode(String(new RegExp(regex, flags))) : pattern;
}

/** Returns the code `.name(arguments)`, without the empty arguments at the end. */
export function method(name: string, ...args: unknown[]): string {
  const codes = args.map(literal);
  while (["undefined", "{}", "[]"].includes(codes.at(-1)!)) codes.pop();
  return `.${name}(${codes.join(", ")})`;
}

function getByCode({ role, name, exact, text, label, id, image }: Step): string {
  if (id !== undefined) return method("getById", id);
  if (label !== undefined) return method("getByLabel", patternCode(label));
  if (role) return method("getByRole", role, { name: patternCode(name ?? text), exact, image });
  if ((text ?? name) !== undefined) return method("getByText", patternCode(text ?? name), { image });
  return image === undefined ? "" : method("getByImage", image);
}

function positionCode(nth?: number): string {
  if (nth === undefined) return "";
  if (nth === 0) return ".first()";
  if (nth === -1) return ".last()";
  return `.nth(${nth})`;
}

function refinementCode({ cell, filter, or, rightOf, below }: Step, app: string): string {
  function otherCode({ window, steps }: OtherLocator): RawCode {
    return new RawCode(
      app + (window === undefined ? "" : method("window", patternCode(window))) + locatorCode(steps, app),
    );
  }
  if (typeof cell === "string") return method("cell", cell);
  if (cell) return method("cell", { row: patternCode(cell.row), column: patternCode(cell.column) });
  if (or) return method("or", otherCode(or));
  if (rightOf) return method("rightOf", otherCode(rightOf));
  if (below) return method("below", otherCode(below));
  if (!filter) return "";
  const { hasText, hasNotText, has } = filter;
  return method("filter", {
    hasText: patternCode(hasText),
    hasNotText: patternCode(hasNotText),
    has: has && otherCode({ steps: has }),
  });
}

/** `app` is the code of the program, with which the locators inside the steps start. */
export function locatorCode(steps: Step[], app = "app"): string {
  return steps.map((step) => getByCode(step) + refinementCode(step, app) + positionCode(step.nth)).join("");
}

/** Returns a line comment. Line breaks in the text become spaces, so that the text cannot end the comment. */
export function comment(text: string): string {
  return `// ${text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ")}`;
}
