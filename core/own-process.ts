/**
 * The arguments with which `Deno.execPath()` starts Deskhand again. Deskhand runs in one of three forms: as
 * source, as the bundle of the npm package, or as the compiled program, which is `Deno.execPath()` itself.
 */
import { fileURLToPath } from "node:url";

/** In the npm package, all chunks lie in one folder with `cli.js` and a `deno.json` of their own. */
const IS_BUNDLE = import.meta.url.endsWith(".js");

function pathFromHere(path: string): string {
  return fileURLToPath(new URL(path, import.meta.url));
}

function denoRunArguments(flags: string[], module: string): string[] {
  const config = pathFromHere(IS_BUNDLE ? "deno.json" : "../deno.json");
  return ["run", "--quiet", ...flags, `--config=${config}`, module];
}

/**
 * The arguments that start a helper process. The compiled program and the bundle are told the helper's
 * `role`. From source, Deno is given the helper's module, because it then loads no other code.
 */
export function helperProcessArguments(role: string, module: URL, denoFlags = ["--allow-all"]): string[] {
  if (Deno.build.standalone) return [role];
  if (IS_BUNDLE) return [...denoRunArguments(denoFlags, pathFromHere("cli.js")), role];
  return denoRunArguments(denoFlags, fileURLToPath(module));
}

/** The arguments that come before those of an `agent` command. */
export function commandLineArguments(): string[] {
  if (Deno.build.standalone) return [];
  const mainModule = fileURLToPath(Deno.mainModule);
  return IS_BUNDLE ? denoRunArguments(["-A"], mainModule) : ["run", "-A", mainModule];
}
