import type { Names } from "./syntax.ts";

const traps = new WeakSet<object>();
const probed = new Set<string>();

export function isTrap(object: object, name: string): boolean {
  const getter = Object.getOwnPropertyDescriptor(object, name)?.get;
  return getter !== undefined && traps.has(getter);
}

/**
 * In a Compartment a name that nothing defines reads as `undefined`, which would hide a misspelling.
 * So each name gets a global that throws as JavaScript does; a module's own variables shadow these.
 */
export function trapUnknownNames(global: object, names: Names): void {
  for (const name of names.probed) {
    probed.add(name);
    if (isTrap(global, name)) Reflect.deleteProperty(global, name);
  }
  for (const name of names.used) {
    if (name in global || probed.has(name)) continue;
    const get = (): never => {
      throw new ReferenceError(`${name} is not defined`);
    };
    const set = (value: unknown): void => {
      Object.defineProperty(global, name, { value, writable: true, enumerable: true });
    };
    traps.add(get);
    Reflect.defineProperty(global, name, { get, set, configurable: true });
  }
}

/** A copy of the global object in which a missing name reads as `undefined`. */
export function withoutTraps(global: object): object {
  const properties = Object.entries(Object.getOwnPropertyDescriptors(global));
  return Object.create(
    Object.prototype,
    Object.fromEntries(properties.filter(([name]) => !isTrap(global, name))),
  );
}
