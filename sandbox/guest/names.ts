/** Lists property names for the REPL's completion, without running any of the user's code. */
import { types } from "node:util";
import { isTrap } from "./unknown-names.ts";

/** Listing a long text's or array's indexes would take longer than a person waits. */
const MAX_LISTED = 10_000;

/** An object and its prototypes, as far as they can be inspected without running a proxy's traps. */
function prototypeChain(value: unknown): object[] {
  const chain: object[] = [];
  let link = value === undefined || value === null ? null : Object(value);
  while (link && !types.isProxy(link)) {
    chain.push(link);
    link = Object.getPrototypeOf(link);
  }
  return chain;
}

function ownNames(object: object): string[] {
  const isLong = Object.getOwnPropertyDescriptor(object, "length")?.value > MAX_LISTED;
  if (isLong || ArrayBuffer.isView(object)) return ["length"];
  return Object.getOwnPropertyNames(object).filter((name) => !isTrap(object, name));
}

/** The names that can follow a dotted path. Only plain values are followed, so no getter runs. */
export function namesAt(root: object, path: string[]): string[] {
  const value = path.reduce<unknown>((holder, name) => {
    const owner = prototypeChain(holder).find((link) => Object.hasOwn(link, name));
    return owner ? Object.getOwnPropertyDescriptor(owner, name)?.value : undefined;
  }, root);
  const names = prototypeChain(value).filter((link) => link !== Object.prototype).flatMap(ownNames);
  return [...new Set(names)].filter((name) => /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name)).sort();
}
