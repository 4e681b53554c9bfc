/** Writes the file that `loader.ts` reads. */
import { Buffer } from "node:buffer";
import { constants, zstdCompressSync } from "node:zlib";
import type { PackIndex, Span } from "./loader.ts";

/** Deno 2.7 copies all embedded bytes twice at each start, so what is seldom read is stored compressed. */
export function compress(bytes: Uint8Array): Uint8Array {
  return zstdCompressSync(bytes, { params: { [constants.ZSTD_c_compressionLevel]: 17 } });
}

/** Both maps go by the chunks' specifiers. */
export function writePack(
  path: string,
  { scripts, caches }: { scripts: Map<string, string>; caches: Map<string, Uint8Array> },
): PackIndex {
  const parts: Uint8Array[] = [];
  let offset = 0;
  function append(bytes: Uint8Array): Span {
    parts.push(bytes);
    offset += bytes.length;
    return [offset - bytes.length, bytes.length];
  }
  const index: PackIndex = {};
  for (const [name, script] of scripts) {
    const [source, cache] = [Buffer.from(script), caches.get(name)];
    index[name] = cache
      ? { source: append(source), cache: append(cache) }
      : { source: append(compress(source)) };
  }
  Deno.writeFileSync(path, Buffer.concat(parts));
  return index;
}

/** Reads what `trainer.ts` has saved. Of several caches for a chunk, the largest holds the most functions. */
export function readCaches(path: string): Map<string, Uint8Array> {
  const lines = Deno.readTextFileSync(path).trim().split("\n");
  const saved = lines.flatMap((line): [string, string][] => JSON.parse(line));
  saved.sort(([, a], [, b]) => a.length - b.length);
  return new Map(saved.map(([name, cache]) => [name, Uint8Array.fromBase64(cache)]));
}
