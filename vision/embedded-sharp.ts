// In the compiled program, sharp imports this in place of `node:module`. The system's loader cannot
// see embedded files, so the addon and libvips are loaded from a copy in the cache folder.
import { createRequire as createRealRequire } from "node:module";
import { join } from "node:path";
import { zstdDecompressSync } from "node:zlib";
import { cacheFolder } from "../core/folders.ts";
import { entryInfo } from "../core/paths.ts";

/** Holds one folder, which is named after its content. Each file in it is compressed. */
const EMBEDDED = join(import.meta.dirname!, "native");

function unpackFolder(from: string, to: string): void {
  Deno.mkdirSync(to, { recursive: true });
  for (const { name, isDirectory } of Deno.readDirSync(from)) {
    if (isDirectory) unpackFolder(join(from, name), join(to, name));
    else Deno.writeFileSync(join(to, name), zstdDecompressSync(Deno.readFileSync(join(from, name))));
  }
}

/**
 * Returns the folder of the copy, which appears whole or not at all, even if several runs make it at once.
 */
function unpackAddon(): string {
  const [{ name }] = Deno.readDirSync(EMBEDDED);
  const target = join(cacheFolder(), name);
  if (entryInfo(target)) return target;
  Deno.mkdirSync(cacheFolder(), { recursive: true, mode: 0o700 });
  const staging = Deno.makeTempDirSync({ dir: cacheFolder(), prefix: ".unpacking-" });
  try {
    unpackFolder(join(EMBEDDED, name), staging);
    Deno.renameSync(staging, target);
  } catch (error) {
    Deno.removeSync(staging, { recursive: true });
    if (!entryInfo(target)) throw error;
  }
  return target;
}

/** Returns a `require` that finds the addon and nothing else. */
export function createRequire(url: string): (specifier: string) => unknown {
  return (specifier) => {
    const [, addonPackage] = /^@img\/([\w-]+)\/sharp\.node$/.exec(specifier) ?? [];
    if (!addonPackage || addonPackage.includes("wasm")) {
      throw Object.assign(new Error(`${specifier} is not embedded`), { code: "MODULE_NOT_FOUND" });
    }
    const folder = join(unpackAddon(), addonPackage, "lib");
    const addon = [...Deno.readDirSync(folder)].find(({ name }) => name.endsWith(".node"))!;
    return createRealRequire(url)(join(folder, addon.name));
  };
}
