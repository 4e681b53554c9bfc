/** Values and locators as TypeScript. Whatever a text holds, it stays one string. */
import type { Step } from "../../core/target.ts";
import { quote } from "../../core/text.ts";

/** Code that is put in as it is. */
export class Raw {
  constructor(readonly code: string) {}
}

export function literal(value: unknown): string {
  if (value instanceof Raw) return value.code;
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

/** A name, which may be a pattern. */
export function named(pattern: unknown): unknown {
  const { regex, flags = "" } = Object(pattern);
  return typeof regex === "string" ? new Raw(String(new RegExp(regex, flags))) : pattern;
}

/** `.name(arguments)`, without those at the end that are empty. */
export function method(name: string, ...args: unknown[]): string {
  const codes = args.map(literal);
  while (["undefined", "{}", "[]"].includes(codes.at(-1)!)) codes.pop();
  return `.${name}(${codes.join(", ")})`;
}

function finder({ role, name, text, label, id, image }: Step): string {
  if (id !== undefined) return method("getById", id);
  if (label !== undefined) return method("getByLabel", named(label));
  if (role) return method("getByRole", role, { name: named(name ?? text), image });
  if ((text ?? name) !== undefined) return method("getByText", named(text ?? name), { image });
  return image === undefined ? "" : method("getByImage", image);
}

export function locatorCode(steps: Step[]): string {
  const place = (nth?: number): string =>
    nth === undefined ? "" : nth === 0 ? ".first()" : nth === -1 ? ".last()" : `.nth(${nth})`;
  return steps.map((step) => finder(step) + place(step.nth)).join("");
}

/** One line that no text can end. */
export function comment(text: string): string {
  return `// ${text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ")}`;
}
