import { fileURLToPath } from "node:url";
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";

/** Where each host keeps its servers. */
const KEYS: Record<string, string> = { claude: "mcpServers", cursor: "mcpServers", vscode: "servers" };

/** The block that makes a host start `agent` with these arguments, or reach it at `url`. */
export function clientConfig(host: string, server: { args: string[] } | { url: string }): object {
  const key = KEYS[host.toLowerCase().replace(/[ -]/g, "")];
  if (!Object.values(KEYS).includes(key)) {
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
  const source = Deno.build.standalone ? [] : ["run", "-A", fileURLToPath(Deno.mainModule)];
  return {
    [key]: { deskhand: { type: "stdio", command: Deno.execPath(), args: [...source, ...server.args] } },
  };
}
