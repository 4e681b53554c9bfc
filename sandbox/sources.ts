/** Reads a script and its imports for the guest, which cannot read files itself. */
import { dirname, extname, isAbsolute, join, normalize, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { explained, Problem } from "../core/errors.ts";
import { isInside, realPath } from "../core/paths.ts";
import { quote } from "../core/text.ts";
import { readRealText, withoutBom } from "../runtime/disk.ts";
import type { Permissions } from "../runtime/permissions.ts";
import type { ImportRequest, Source } from "./protocol.ts";

const EXTENSIONS = [".ts", ".mts", ".js", ".mjs", ".cjs", ".json"];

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

/** pnpm and Deno keep the packages in these hidden folders. */
const PACKAGE_STORES = /(^|[\\/])node_modules[\\/]\.(pnpm|deno)(?=[\\/])/g;

/** Hidden files and folders hold other programs' settings and keys, as `~/.docker/config.json` does. */
function needsNoGrant(path: string, folder: string): boolean {
  const names = relative(folder, path).replace(PACKAGE_STORES, "").split(sep);
  return isInside(path, folder) && !names.some((name) => name.startsWith("."));
}

function isInPackage(path: string): boolean {
  return path.split(sep).includes("node_modules");
}

/** Returns the real path, if a script may import what is there. */
async function importablePath(written: string, { folder, cwd, permissions }: ImportScope): Promise<string> {
  const path = realPath(written, cwd);
  const isExempt = folder !== undefined && needsNoGrant(path, folder);
  if (!isExempt || permissions.denies("read", path)) await permissions.require("read", path);
  return path;
}

/** Returns the path of the module, or `undefined` for one that is empty outside Node. */
async function findImport(request: ImportRequest, scope: ImportScope): Promise<string | undefined> {
  const { folder, permissions } = scope;
  const { specifier, from, byRequire } = request;
  const isPath = /^\.\.?(\/|$)/.test(specifier) || isAbsolute(specifier);
  if (!isPath && /^(?!node:)[a-z]+:/i.test(specifier)) {
    throw new Problem(
      "a script imports only files, and packages from node_modules",
      "Install the package with npm, and import it by its name. A program that needs more imports mod.ts.",
    );
  }
  const written = isAbsolute(specifier) ? specifier : dirname(from) + sep + specifier;
  // A script that itself lies on a network share may import its neighbours.
  if (folder === undefined || !isInside(normalize(written), folder)) {
    await permissions.requireIfRemote("read", written);
  }
  if (isPath && !byRequire && !isInPackage(from)) return written;
  // The search would otherwise tell whether a file exists where the script may not read.
  if (isPath) await importablePath(written, scope);
  else if (specifier.split(/[\\/]/).includes("..")) {
    throw new Problem('the name of a package cannot hold ".."');
  }
  const { resolveInPackages } = await import("./packages.ts");
  return resolveInPackages(request);
}

export function readImport(request: ImportRequest, scope: ImportScope): Promise<Source> {
  const { cwd } = scope;
  return explained(`import ${quote(request.specifier)}`, async () => {
    const found = await findImport(request, scope);
    if (found === undefined) return { ...textSource("empty", "", cwd), inPackage: true };
    const path = await importablePath(found, scope);
    if (!EXTENSIONS.includes(extname(path))) {
      throw new Problem("it is not a .ts, .js or .json file", "Write the name with its extension.");
    }
    return { ...sourceAt(path, cwd), inPackage: isInPackage(path) };
  });
}
