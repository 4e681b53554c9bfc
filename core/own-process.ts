import { fileURLToPath } from "node:url";

/**
 * The arguments that start `Deno.execPath()` as a helper process with all permissions. The compiled program
 * is told the helper's `role`, and Deno is given the helper's module.
 */
export function helperProcessArguments(role: string, module: URL): string[] {
  if (Deno.build.standalone) return [role];
  const config = fileURLToPath(new URL("../deno.json", import.meta.url));
  return ["run", "--quiet", "--allow-all", `--config=${config}`, fileURLToPath(module)];
}
