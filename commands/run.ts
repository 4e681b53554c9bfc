import { dirname } from "node:path";
import { AgentError, messageOf } from "../base/errors.ts";
import { nearest } from "../base/text.ts";
import type { Source } from "../sandbox/protocol.ts";
import { Sandbox } from "../sandbox/sandbox.ts";
import { readScript } from "../sandbox/sources.ts";
import type { Invocation } from "./command.ts";
import { note, print } from "./output.ts";
import { COMMANDS } from "./table.ts";

async function namedScript(path: string, cwd: string): Promise<Source> {
  try {
    return await readScript(path, cwd);
  } catch (error) {
    const [near] = /^[\w-]+$/.test(path) ? nearest(path, Object.keys(COMMANDS)) : [];
    throw new AgentError(messageOf(error) + (near ? ` The nearest command is "${near}".` : ""), "usage");
  }
}

export default async function run({ args: [path, ...args], session, limits }: Invocation): Promise<void> {
  const script = await namedScript(path, session.cwd);
  await using sandbox = new Sandbox(session, {
    limits,
    importFolder: dirname(script.path),
    onOutput: (stream, text) => stream === "stdout" ? print(text) : note(text),
  });
  // The tool table loads while the guest starts.
  await Promise.all([sandbox.run({ script, args }), session.tools("")]);
}
