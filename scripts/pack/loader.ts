/** Runs the chunks of the bundle, which the compiled program holds in one file with their code caches. */
import type { Script } from "node:vm";

/** The offset and the length of some bytes in the pack. */
export type Span = [number, number];
/** A chunk without a code cache is rarely needed, and its source is compressed. */
export type PackIndex = Record<string, { source: Span; cache?: Span }>;

const { getBuiltinModule } = globalThis.process;

/** `onCompiled` is told of each chunk before the chunk runs. */
export async function runPack(
  index: PackIndex,
  onCompiled?: (name: string, script: Script) => void,
): Promise<void> {
  // The file stays open, because a sandbox loads chunks after it has given up the permission to open files.
  const pack = Deno.openSync(new URL("pack", import.meta.url));
  const loaded = new Map<string, Promise<unknown>>();
  // Deno 2.7 gives a `node:vm` script Node's timers, on which `Deno.unrefTimer` has no effect.
  const timers = { setTimeout, clearTimeout, setInterval, clearInterval };
  const scope = { $import: load, $builtIn: getBuiltinModule, $meta: import.meta, ...timers };

  function read([offset, length]: Span): Uint8Array {
    const bytes = new Uint8Array(length);
    pack.seekSync(offset, Deno.SeekMode.Start);
    for (let done = 0; done < length;) done += pack.readSync(bytes.subarray(done))!;
    return bytes;
  }

  function compile(name: string): (scope: object) => Promise<unknown> {
    const { source, cache } = index[name];
    const bytes = cache ? read(source) : getBuiltinModule("node:zlib").zstdDecompressSync(read(source));
    // V8 compiles the source as usual if it rejects the cache.
    const script = new (getBuiltinModule("node:vm").Script)(new TextDecoder().decode(bytes), {
      filename: name,
      cachedData: cache && read(cache),
    });
    onCompiled?.(name, script);
    return script.runInThisContext();
  }

  function load(specifier: string): Promise<unknown> {
    if (!Object.hasOwn(index, specifier)) return import(specifier);
    if (!loaded.has(specifier)) {
      loaded.set(specifier, Promise.try(() => compile(specifier)(scope)));
    }
    return loaded.get(specifier)!;
  }

  await load("./cli.js");
}
