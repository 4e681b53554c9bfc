/** Reads a script and its imports for the guest, which cannot read files itself. */
import { dirname, extname, isAbsolute, join, normalize, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { AgentError, explained, Problem } from "../core/errors.ts";
import { isInside, realPath } from "../core/paths.ts";
import { quote } from "../core/text.ts";
import { readRealText, withoutBom } from "../runtime/disk.ts";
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

/** The source of code that has no file. Its imports start at `cwd`. */
export function textSource(name: string, text: string, cwd: string): Source {
  const path = join(cwd, `<${name}>`);
  return { path, name, url: pathToFileURL(path).href, text };
}

export interface ImportScope {
  /** Modules below this real folder need no grant, unless they are hidden or in a hidden folder. */
  folder?: string;
  cwd: string;
  permissions: Permissions;
}

/** Hidden files and folders hold other programs' settings and keys, as `~/.docker/config.json` does. */
function needsNoGrant(path: string, folder: string): boolean {
  return isInside(path, folder) && !relative(folder, path).split(sep).some((name) => name.startsWith("."));
}

export function readImport(
  request: { specifier: string; from: string },
  scope: ImportScope,
): Promise<Source> {
  const { specifier, from } = request;
  const { folder, cwd, permissions } = scope;
  return explained(`import ${quote(specifier)}`, async () => {
    if (!/^\.\.?\//.test(specifier) && !isAbsolute(specifier)) {
      throw new AgentError({
        goal: `import ${quote(specifier)}`,
        found: 'a script imports only files, by a path such as "./util.ts"',
        hint: "A program that needs node:, npm: or URL modules imports mod.ts and runs under Deno.",
      });
    }
    const written = isAbsolute(specifier) ? specifier : dirname(from) + sep + specifier;
    // A script that itself lies on a network share may import its neighbours.
    if (folder === undefined || !isInside(normalize(written), folder)) {
      await permissions.requireIfRemote("read", written);
    }
    const path = realPath(written, cwd);
    const isExempt = folder !== undefined && needsNoGrant(path, folder);
    if (!isExempt || permissions.denies("read", path)) await permissions.require("read", path);
    if (!EXTENSIONS.includes(extname(path))) {
      throw new Problem("it is not a .ts, .js or .json file", "Write the name with its extension.");
    }
    return sourceAt(path, cwd);
  });
}
