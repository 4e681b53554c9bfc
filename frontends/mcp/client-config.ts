/** Builds the block that a user pastes into an MCP host's config to use our server. */
import { AgentError } from "../../core/errors.ts";
import { commandLineArguments } from "../../core/own-process.ts";
import { quote, toJson } from "../../core/text.ts";

type Server = { args: string[] } | { url: string };

/** The key under which each host's JSON config lists its servers. */
const SERVERS_KEY_BY_HOST = new Map([
  ["claude", "mcpServers"],
  ["claudecode", "mcpServers"],
  ["claudedesktop", "mcpServers"],
  ["cursor", "mcpServers"],
  ["vscode", "servers"],
]);

/** Codex ends a call after 60 s by default, which a command or a question to the user may well take. */
const CODEX_TOOL_TIMEOUT_S = 600;

function commandOf(args: string[]): { command: string; args: string[] } {
  return { command: Deno.execPath(), args: [...commandLineArguments(), ...args] };
}

/** A quoted text, a number or a list of texts is written in TOML as it is in JSON. */
function codexConfig(server: Server): string {
  const settings = "url" in server
    ? { url: server.url, bearer_token_env_var: "AGENT_TOKEN" }
    : commandOf(server.args);
  const lines = Object.entries({ ...settings, tool_timeout_sec: CODEX_TOOL_TIMEOUT_S }).map(([key, value]) =>
    `${key} = ${toJson(value)}`
  );
  return ["[mcp_servers.deskhand]", ...lines].join("\n");
}

/** Returns the block that makes a host start `agent` with these arguments, or reach it at `url`. */
export function clientConfig(hostName: string, server: Server): { text: string; remark?: string } {
  const host = hostName.toLowerCase().replace(/[ -]/g, "");
  if (host === "codex") return { text: codexConfig(server) };
  const key = SERVERS_KEY_BY_HOST.get(host);
  const goal = `print a config for ${quote(hostName)}`;
  if (!key) throw new AgentError({ goal, found: "expected claude, codex, cursor or vscode", code: "usage" });
  const blockOf = (deskhand: object): string => toJson({ [key]: { deskhand } }, 2);
  if (!("url" in server)) return { text: blockOf({ type: "stdio", ...commandOf(server.args) }) };
  if (host === "claudedesktop") {
    throw new AgentError({
      goal,
      found: "its config takes no HTTP server",
      hint: "Leave out --http.",
      code: "usage",
    });
  }
  const token = host.startsWith("claude") ? "${AGENT_TOKEN}" : "${env:AGENT_TOKEN}";
  return {
    text: blockOf({ type: "http", url: server.url, headers: { Authorization: `Bearer ${token}` } }),
    remark: host === "claude"
      ? "This block is for Claude Code. Claude Desktop needs the one without --http."
      : undefined,
  };
}
