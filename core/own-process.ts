import { fileURLToPath } from "node:url";

/** What makes `Deno.execPath()` a child of ours with all rights: its role if compiled, and else its module. */
export function ownArguments(role: string, module: URL): string[] {
  if (Deno.build.standalone) return [role];
  const config = fileURLToPath(new URL("../deno.json", import.meta.url));
  return ["run", "--quiet", "--allow-all", `--config=${config}`, fileURLToPath(module)];
}
