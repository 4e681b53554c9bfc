import { dirname, extname, isAbsolute, join, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { AgentError } from "../core/errors.ts";
import { isInside, realPath } from "../core/paths.ts";
import { quote } from "../core/text.ts";
import { explained, readRealText, withoutBom } from "../runtime/disk.ts";
import type { Permissions } from "../runtime/permissions.ts";
import type { Source } from "./protocol.ts";

const EXTENSIONS = [".ts", ".mts", ".js", ".mjs", ".json"];

function sourceAt(path: string, cwd: string): Source {
  const name = isInside(path, cwd) ? relative(cwd, path) : path;
  return { path, name, url: pathToFileURL(path).href, text: withoutBom(readRealText(path)) };
}

/** Reads the script that the user named, which needs no grant. */
export function readScript(path: string, cwd: string): Promise<Source> {
  return explained(`run ${quote(path)}`, () => sourceAt(realPath(path, cwd), cwd));
}

/** Code that has no file. Its imports start at `cwd`. */
export function textSource(name: string, text: string, cwd: string): Source {
  const path = join(cwd, `<${name}>`);
  return { path, name, url: pathToFileURL(path).href, text };
}

export interface ImportScope {
  /** Modules below this real folder need no grant. */
  folder?: string;
  cwd: string;
  permissions: Permissions;
}

export function readImport(
  request: { specifier: string; from: string },
  scope: ImportScope,
): Promise<Source> {
  const { specifier, from } = request;
  const { folder, cwd, permissions } = scope;
  return explained(`import ${quote(specifier)}`, async () => {
    if (!/^\.\.?\//.test(specifier) && !isAbsolute(specifier)) {
      throw new AgentError(
        `Cannot import ${quote(specifier)}: a script imports only files, by a path such as "./util.ts". ` +
          "A program that needs node:, npm: or URL modules imports mod.ts and runs under Deno.",
      );
    }
    const path = realPath(isAbsolute(specifier) ? specifier : dirname(from) + sep + specifier, cwd);
    const free = folder !== undefined && isInside(path, folder);
    if (!free || permissions.denies("read", path)) await permissions.require("read", path);
    if (!EXTENSIONS.includes(extname(path))) {
      throw new Error("it is not a .ts, .js or .json file. Write the name with its extension");
    }
    return sourceAt(path, cwd);
  });
}
