/** `agent init`: writes a config, an example script and `agent.d.ts`. */
import { dirname, join } from "node:path";
import { AgentError, messageOf } from "../../core/errors.ts";
import { configFile } from "../../core/folders.ts";
import { entryInfo } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import type { Invocation } from "./command.ts";
import { declarations } from "./declarations.ts";
import { columns, print } from "./output.ts";

export const CONFIG =
  `// Deskhand's settings. Flags win over this file, and relative paths start at its folder.
{
  "version": 1,

  // Everything is denied unless granted here or by a flag. A denial wins over any grant.
  // Classes: app, read, write, net, run, env, plugin, model, screen, clipboard; true means all of one.
  "permissions": {
    "allow": {
      // "app": ["mousepad"],
      // "read": ["~/Documents"],
    },
    "deny": {
      // "read": ["~/.ssh"],
    },
  },

  // Controls that may never be operated, or only after a yes. * stands for any text.
  // "controls": { "deny": ["Send*"], "confirm": ["Publish"] },

  // Keys that stop a run, and that pause and resume it, from any window.
  // "hotkeys": { "stop": "Ctrl+Alt+Shift+Q", "pause": "Ctrl+Alt+Shift+P" },

  // The least gap between actions (safe, fast, turbo or milliseconds), and the milliseconds for each.
  // "pace": "safe",
  // "timeout": 15000,

  // "journal": { "max_mb": 1024 },
  // "script_limits": { "memory_mb": 1024, "busy_seconds": 30, "output_mb": 64 },

  // An API key stays in an environment variable, and only its name goes here.
  // "model": { "provider": "openai", "name": "gpt-4o", "api_key_env": "OPENAI_API_KEY" },

  // "mcp_servers": { "filesystem": { "command": "mcp-server-filesystem", "args": ["./workspace"] } },
}
`;

const EXAMPLE = `/// <reference path="./agent.d.ts" />
// Lists the open windows:        agent --allow-app example.ts
// Shows the elements of one app: agent --allow-app example.ts NAME
export {};

const [name] = agent.args;
if (name === undefined) {
  for (const { app, title } of await agent.windows()) console.log(\`\${app}: \${title}\`);
} else {
  const app = agent.app(name);
  console.log(await app.snapshot());
  // Act on what the snapshot shows:
  // await app.getByRole("button", { name: "OK" }).click();
}
`;

interface StarterFile {
  path: string;
  text: string;
  /**
   * Whether the existing file, with this text, was written by an earlier `agent init` and may be replaced.
   */
  isReplaceable?(text: string): boolean;
  mode?: number;
}

/** Returns what became of the file, in the words that are printed. Never writes through a link. */
function writeStarterFile({ path, text, isReplaceable, mode }: StarterFile, dryRun = false): string {
  try {
    const existing = entryInfo(path);
    if (existing && !(existing.isFile && isReplaceable?.(Deno.readTextFileSync(path)))) return "kept";
    if (dryRun) return "would write";
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, text, { createNew: !existing, mode });
    return "wrote";
  } catch (error) {
    throw new AgentError({
      goal: `write ${quote(path)}`,
      found: messageOf(error),
      hint: "Use a folder that you may write to.",
    });
  }
}

export default function init({ session, config, options }: Invocation): Promise<void> {
  const types = declarations();
  const [heading] = types.split("\n", 1);
  const files: StarterFile[] = [
    { path: config.path ?? configFile(), text: CONFIG, mode: 0o600 },
    { path: join(session.cwd, "example.ts"), text: EXAMPLE },
    { path: join(session.cwd, "agent.d.ts"), text: types, isReplaceable: (text) => text.startsWith(heading) },
  ];
  print(columns(files.map((file) => [writeStarterFile(file, options.dryRun), file.path])));
  return Promise.resolve();
}
