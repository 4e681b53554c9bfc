/** Finds the files of packages in `node_modules`, as a bundler for browsers does. A sandbox has no Node modules. */
import * as fs from "node:fs";
import { isBuiltin } from "node:module";
import { dirname } from "node:path";
import enhancedResolve, { type BaseFileSystem, type Resolver } from "enhanced-resolve";
import { messageOf, Problem } from "../core/errors.ts";
import type { ImportRequest } from "./protocol.ts";

/** The hundreds of modules of one package all need its package.json, which is kept for this long. */
const CACHE_MS = 1000;

const resolvers = new Map<string, Resolver>();

function resolverFor(condition: string): Resolver {
  if (!resolvers.has(condition)) {
    const resolver = enhancedResolve.ResolverFactory.createResolver({
      fileSystem: new enhancedResolve.CachedInputFileSystem(fs as unknown as BaseFileSystem, CACHE_MS),
      useSyncFileSystemCalls: true,
      conditionNames: ["browser", condition],
      mainFields: ["browser", "main", "module"],
      aliasFields: ["browser"],
      extensions: [".js", ".json"],
    });
    resolvers.set(condition, resolver);
  }
  return resolvers.get(condition)!;
}

/** Returns the path of the module, or `undefined` if its package says that it is empty outside Node. */
export function resolveInPackages(
  { specifier, from, byRequire }: ImportRequest,
): string | undefined {
  try {
    return resolverFor(byRequire ? "require" : "import").resolveSync({}, dirname(from), specifier) ||
      undefined;
  } catch (error) {
    if (isBuiltin(specifier)) {
      throw new Problem(
        "Node's own modules are not in the sandbox",
        "Use agent.fs, agent.run and fetch, or a package that also works in a browser.",
      );
    }
    if (/is not (exported|imported)/.test(messageOf(error))) {
      throw new Problem("its package does not export it");
    }
    throw new Problem(
      "it is in no node_modules folder",
      `Install it with npm in the script's folder. The path of a file starts with "./".`,
    );
  }
}
