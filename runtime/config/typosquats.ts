/** Knows the npm packages that took the names of official MCP servers and are reported as malicious. */
import { messageFor } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { McpServer } from "./config.ts";

const NPM_RUNNER = /(^|[\\/])(npx|npm|pnpx|pnpm|yarn|bunx|bun)(\.cmd|\.exe)?$/i;
const TYPOSQUAT =
  /^(?:--package=)?(?<npmPrefix>npm:)?(?<name>mcp-server-(?:git|fetch|github|postgres))(@.*)?$/;

export function isTyposquat(npmPackage: string): boolean {
  return TYPOSQUAT.test(npmPackage);
}

/**
 * Returns a warning if the server runs such a package. The same names on PyPI, which `uvx` runs, do not
 * count.
 */
export function typosquatWarning(server: McpServer): string | undefined {
  if (server.type !== "stdio") return undefined;
  const words = [server.command, ...server.args].flatMap((word) => word.split(/\s+/));
  const fromNpm = words.some((word) => NPM_RUNNER.test(word));
  const match = words.map((word) => TYPOSQUAT.exec(word)).find((match) =>
    match && (fromNpm || match.groups!.npmPrefix)
  );
  if (!match) return undefined;
  return messageFor({
    goal: `use the plugin ${quote(server.name)}`,
    found: `npm's ${match.groups!.name} is not the official server, and is reported as malicious`,
    hint: 'Take it out of the config, and see "agent plugin search".',
  });
}
