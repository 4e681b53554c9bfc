/** Knows the npm packages that took the names of official MCP servers and are reported as malicious. */
import { quote } from "../../core/text.ts";
import type { McpServer } from "./config.ts";

const NPM_RUNNER = /(^|[\\/])(npx|npm|pnpx|pnpm|yarn|bunx|bun)(\.cmd|\.exe)?$/i;
const IMPOSTOR = /^(?:--package=)?(npm:)?(mcp-server-(?:git|fetch|github|postgres))(@.*)?$/;

export function isTyposquat(npmPackage: string): boolean {
  return IMPOSTOR.test(npmPackage);
}

/** The same names on PyPI, which `uvx` runs, are not meant. */
export function typosquatWarning(server: McpServer): string | undefined {
  if (server.type !== "stdio") return;
  const words = [server.command, ...server.args].flatMap((word) => word.split(/\s+/));
  const fromNpm = words.some((word) => NPM_RUNNER.test(word));
  const found = words.map((word) => IMPOSTOR.exec(word)).find((match) => match && (fromNpm || match[1]));
  if (!found) return;
  return `Cannot use the plugin ${quote(server.name)}: npm's ${
    found[2]
  } is not the official server, and is ` +
    `reported as malicious. Take it out of the config, and see "agent plugin search".`;
}
