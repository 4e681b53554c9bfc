import { dirname, join } from "node:path";

export interface Folder extends Disposable {
  path: string;
  at(...parts: string[]): string;
  read(name: string): string;
  link(name: string, target: string): void;
}

/** A temporary folder that holds the given files, removed by `using`. */
export function tempFolder(files: Record<string, string | Uint8Array> = {}, dir?: string): Folder {
  const path = Deno.realPathSync(Deno.makeTempDirSync({ dir, prefix: "agent-test-" }));
  const at = (...parts: string[]) => join(path, ...parts);
  for (const [name, content] of Object.entries(files)) {
    Deno.mkdirSync(dirname(at(name)), { recursive: true });
    Deno.writeFileSync(at(name), typeof content === "string" ? new TextEncoder().encode(content) : content);
  }
  return {
    path,
    at,
    read: (name) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(at(name))),
    link: (name, target) => Deno.symlinkSync(target, at(name)),
    [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }),
  };
}
