import { Sandbox, type SandboxHost, type SandboxOptions, type ScriptResult } from "./sandbox.ts";
import { textSource } from "./sources.ts";

export interface CodeOutcome {
  /** What the code printed to either stream, also if it failed. It is foreign text. */
  output: string;
  /** What the code returned, or else its last expression. */
  result?: ScriptResult;
  error?: unknown;
}

/** Runs TypeScript given as text in a sandbox of its own. */
export async function runCode(
  host: SandboxHost,
  code: string,
  options: Omit<SandboxOptions, "onOutput"> = {},
): Promise<CodeOutcome> {
  let output = "";
  const onOutput: SandboxOptions["onOutput"] = (_, text) => {
    output += `${text}\n`;
  };
  await using sandbox = new Sandbox(host, { ...options, onOutput });
  try {
    const script = textSource("script", code, host.cwd);
    const result = await sandbox.run({ script, args: [], wantsResult: true });
    return { output, result };
  } catch (error) {
    return { output, error };
  }
}
