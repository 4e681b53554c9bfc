import assert from "node:assert/strict";
import { type AgentOptions, type Outcome, runAgent } from "./cli.ts";
import { tempFolder } from "./folder.ts";

export interface ScriptOptions extends AgentOptions {
  flags?: string[];
  files?: Record<string, string>;
}

/** Runs `code` as main.ts in a folder of its own. */
export async function runScript(code: string, options: ScriptOptions = {}): Promise<Outcome> {
  using folder = tempFolder({ "main.ts": code, ...options.files });
  return await runAgent([...options.flags ?? [], "main.ts"], { cwd: folder.path, ...options });
}

/** What a script that must succeed prints. */
export async function outputOf(code: string, options: ScriptOptions = {}): Promise<string> {
  const { code: status, stdout, stderr } = await runScript(code, options);
  assert.equal(status, 0, stderr);
  return stdout.trimEnd();
}
