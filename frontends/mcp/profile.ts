/** Chooses the profile for a client, if `--profile` names none. */
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { Profile } from "../../core/tool.ts";

/** How the names start that AI hosts give themselves when they connect. */
// deno-fmt-ignore
const AI_HOSTS = [
  "claude", "local-agent-mode", "codex", "openai", "chatgpt", "visual studio code", "code - oss", "vscode", "vscodium",
  "cursor", "github-copilot", "copilot", "gemini-cli", "windsurf", "cline", "roo code", "zed", "opencode", "goose",
  "continue", "lmstudio", "q cli", "q dev cli", "kiro", "qwen-code",
];

export function profileOfClient(name = ""): Profile {
  const isAiHost = AI_HOSTS.some((start) => new RegExp(`^${start}\\b`, "i").test(name));
  return isAiHost ? "model" : "program";
}

/** Reads the value of `--profile`. */
export function parseProfile(text: string | undefined): Profile | undefined {
  const name = text?.toLowerCase();
  if (name === undefined || name === "model" || name === "program") return name;
  throw new AgentError({
    goal: `use --profile ${quote(text!)}`,
    found: "expected model or program",
    code: "usage",
  });
}
