/** The entry of the program that the build runs to make code caches. It is no part of the finished file. */
import type { Script } from "node:vm";
import { type PackIndex, runPack } from "./loader.ts";

/** Runs the program, and appends a line to the file `output` with the cache of each chunk that has run. */
export async function runAndSaveCaches(index: PackIndex, output: string): Promise<void> {
  const file = Deno.openSync(output, { append: true, create: true });
  const scripts = new Map<string, Script>();
  function save(): void {
    const caches = [...scripts].map(([name, script]) => [name, script.createCachedData().toBase64()]);
    file.writeSync(new TextEncoder().encode(`${JSON.stringify(caches)}\n`));
  }
  // A sandbox is killed after its `beforeunload`, and the host leaves by `Deno.exit`, which fires only `unload`.
  addEventListener("beforeunload", save);
  addEventListener("unload", save);
  await runPack(index, (name, script) => scripts.set(name, script));
}
