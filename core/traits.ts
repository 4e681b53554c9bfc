import type { Role } from "./element.ts";

/** What tells an element from the others, should its locator no longer match. */
export interface Traits {
  role: Role;
  name: string;
  id?: string;
  /** The names of what contains it, the nearest first. */
  inside: string[];
  /** The names of the elements before and after it in reading order. */
  between: [string, string];
  /** The names of the others of its role in its window. */
  peers: string[];
}
