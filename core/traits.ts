import { CONTROL_ROLES, type Role } from "./element.ts";
import { describePattern, keyOf, type Pattern } from "./target.ts";

/** What tells an element from the others, should its locator no longer match. */
export interface Traits {
  role: Role;
  name: string;
  id?: string;
  /** The names of the element's containers, the nearest first. */
  inside: string[];
  /** The names of the elements before and after this one in reading order. */
  between: [string, string];
  /** The names of the other elements with the same role in the same window. */
  peers: string[];
}

/** The key of the traits of the last item of a menu path. Those of an element go by `keyOf` of its target. */
export function menuKeyOf(window: Pattern | undefined, path: Pattern[]): string {
  const where = window === undefined ? "" : ` in ${keyOf({ window, steps: [] })}`;
  return `menu ${path.map(describePattern).join(" > ")}${where}`;
}

/** The name of a text, a cell or the like is what an assertion expects, and not only the way to the element. */
export function nameIsContent({ role }: Traits): boolean {
  return !CONTROL_ROLES.has(role);
}
