/** The command that runs the npm package's `agent` on the Deno of Deno's own npm package. */
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { AgentError, headlineOf } from "../../core/errors.ts";

/** scripts/build-npm.ts puts the bundle of the command line here. */
const BUNDLE = join(import.meta.dirname!, "agent");

function denoPath(): string {
  try {
    // This is how the package's own command finds its executable, also if install scripts are turned off.
    return createRequire(join(BUNDLE, "cli.js"))("deno/install_api.cjs").runInstall();
  } catch (error) {
    throw new AgentError({
      goal: "find the Deno that agent runs on",
      found: headlineOf(error),
      hint: 'Install deskhand again with its optional dependencies: "npm install --include=optional".',
      cause: error,
    });
  }
}

/** With `endsWithParent`, `agent` stops if this process is killed. */
export function agentCommand({ endsWithParent = false } = {}): string[] {
  const flags = [
    "--quiet",
    "--allow-all",
    "--v8-flags=--optimize-for-size",
    `--config=${join(BUNDLE, "deno.json")}`,
  ];
  if (endsWithParent) flags.push(`--preload=${pathToFileURL(join(BUNDLE, "watch-parent.js"))}`);
  return [denoPath(), "run", ...flags, join(BUNDLE, "cli.js")];
}
