import { types } from "node:util";
import { isTrap } from "./unknown-names.ts";

/** Listing a long text's or array's indexes would take longer than a person waits. */
const MAX_LISTED = 10_000;

/** An object and its prototypes, as far as they can be looked at without running a proxy's traps. */
function chainOf(value: unknown): object[] {
  const chain: object[] = [];
  let link = value === undefined || value === null ? null : Object(value);
  for (; link && !types.isProxy(link); link = Object.getPrototypeOf(link)) chain.push(link);
  return chain;
}

function ownNames(object: object): string[] {
  const long = Object.getOwnPropertyDescriptor(object, "length")?.value > MAX_LISTED;
  if (long || ArrayBuffer.isView(object)) return ["length"];
  return Object.getOwnPropertyNames(object).filter((name) => !isTrap(object, name));
}

/** The names that can follow a dotted path. It follows plain values only, so no getter runs. */
export function namesAt(root: object, path: string[]): string[] {
  const value = path.reduce<unknown>((holder, name) => {
    const owner = chainOf(holder).find((link) => Object.hasOwn(link, name));
    return owner && Object.getOwnPropertyDescriptor(owner, name)?.value;
  }, root);
  const names = chainOf(value).filter((link) => link !== Object.prototype).flatMap(ownNames);
  return [...new Set(names)].filter((name) => /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name)).sort();
}
