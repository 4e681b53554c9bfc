/** Builds the block that a user pastes into an MCP host's config to use our server. */
import { fileURLToPath } from "node:url";
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";

/** The key under which each host's config lists its servers. */
const SERVERS_KEY_BY_HOST: Record<string, string> = {
  claude: "mcpServers",
  cursor: "mcpServers",
  vscode: "servers",
};

/** Returns the block that makes a host start `agent` with these arguments, or reach it at `url`. */
export function clientConfig(host: string, server: { args: string[] } | { url: string }): object {
  const key = SERVERS_KEY_BY_HOST[host.toLowerCase().replace(/[ -]/g, "")];
  if (!Object.values(SERVERS_KEY_BY_HOST).includes(key)) {
    throw new AgentError({
      goal: `print a config for ${quote(host)}`,
      found: "expected claude, cursor or vscode",
      code: "usage",
    });
  }
  if ("url" in server) {
    const token = host.toLowerCase() === "claude" ? "${AGENT_TOKEN}" : "${env:AGENT_TOKEN}";
    return {
      [key]: { deskhand: { type: "http", url: server.url, headers: { Authorization: `Bearer ${token}` } } },
    };
  }
  const denoArgs = Deno.build.standalone ? [] : ["run", "-A", fileURLToPath(Deno.mainModule)];
  return {
    [key]: { deskhand: { type: "stdio", command: Deno.execPath(), args: [...denoArgs, ...server.args] } },
  };
}
