/**
 * The one way to skip a test. The reason becomes part of the test's name, where a plain `deno test` shows it
 * and the summary of scripts/test finds it. A reason says what is missing, then how to make the test run.
 * Each NEEDS_ constant is such a reason, or false if nothing is missing here.
 */
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const WINE_LAUNCHER = fileURLToPath(new URL("../../../shared/tools/in-wine", import.meta.url));

export const NEEDS_LINUX = Deno.build.os !== "linux" && "They need Linux. Run them there.";

export const NEEDS_WINDOWS = Deno.build.os !== "windows" &&
  "They need Windows. Run them there, or most of them under Wine with test/windows/host.test.ts.";

export const NEEDS_WINE = NEEDS_LINUX || !existsSync(WINE_LAUNCHER) &&
    "They need Wine 10. Put its launcher at ../shared/tools/in-wine, beside the checkout, and run them as root.";

export const NEEDS_BINARY = !Deno.env.get("AGENT_BIN") &&
  "They need the compiled executable. Run `deno task compile`, then set AGENT_BIN=dist/agent.";

export const NEEDS_CLIENT_TOOLS = !Deno.env.get("DESKHAND_CLIENT_TOOLS") &&
  "They need tools from npm and PyPI. Install npm, and run them with scripts/test, which fetches those.";

/** Options for `Deno.test` or `t.step` that skip the test if there is a reason. */
export function skipIf(reason: string | false | undefined, name: string): { name: string; ignore?: boolean } {
  return reason ? { name: `${name} [skipped: ${reason}]`, ignore: true } : { name };
}
