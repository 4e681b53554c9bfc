import { dirname } from "node:path";

/** The path and each folder above it. */
export function withAncestors(path: string): string[] {
  const paths = [path];
  while (dirname(paths.at(-1)!) !== paths.at(-1)) paths.push(dirname(paths.at(-1)!));
  return paths;
}

/** A set of real paths. Its cost for one question does not grow with the number of paths. */
export class PathSet {
  readonly #paths = new Set<string>();
  readonly #pathsAndAncestors = new Set<string>();

  add(path: string): void {
    this.#paths.add(path);
    for (const ancestor of withAncestors(path)) this.#pathsAndAncestors.add(ancestor);
  }

  /** Whether the set has this path, one above it or one below it. */
  overlaps(path: string): boolean {
    return this.#pathsAndAncestors.has(path) || withAncestors(path).some((above) => this.#paths.has(above));
  }
}
