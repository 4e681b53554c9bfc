/** `agent run`: runs a script in the sandbox. */
import { dirname } from "node:path";
import { AgentError, factsOf } from "../../core/errors.ts";
import { nearest } from "../../core/text.ts";
import { digest } from "../../runtime/journal/steps.ts";
import type { Source } from "../../sandbox/protocol.ts";
import { Sandbox } from "../../sandbox/sandbox.ts";
import { readScript } from "../../sandbox/sources.ts";
import { Healer } from "../replay/heal.ts";
import type { Invocation } from "./command.ts";
import { note, print } from "./output.ts";
import { COMMANDS } from "./table.ts";

/** A bare word that names no script may be a mistyped command, so the error suggests the nearest command. */
async function readScriptArgument(path: string, cwd: string): Promise<Source> {
  try {
    return await readScript(path, cwd);
  } catch (error) {
    const [near] = /^[\w-]+$/.test(path) ? nearest(path, Object.keys(COMMANDS)) : [];
    const facts = factsOf(error);
    const hint = near ? `The nearest command is "${near}".` : facts.hint;
    throw new AgentError({ ...facts, hint, code: "usage" });
  }
}

export default async function run(invocation: Invocation): Promise<void> {
  const { args: [path, ...args], flags, session, limits, job, resumption } = invocation;
  const script = await readScriptArgument(path, session.cwd);
  const healer = new Healer(script, flags.heal ? note : undefined);
  const sources: Record<string, string> = {};
  async function onImport({ path, text }: Source): Promise<void> {
    sources[path] = digest(text);
    await session.recorder?.job({ ...job, sources });
  }
  const host = session.withCaller({ healing: healer.healing.traits.size ? healer.healing : undefined });
  let { callByName } = host;
  if (resumption) {
    const { createResumingCall } = await import("../replay/recall.ts");
    callByName = createResumingCall({ ...host, stop: session.stop, recorder: session.recorder }, resumption);
  }
  await using sandbox = new Sandbox({ ...host, callByName }, {
    limits,
    onImport,
    importFolder: dirname(script.path),
    onOutput: (stream, text) => stream === "stdout" ? print(text) : note(text),
  });
  try {
    // The journal and the tool table load while the guest starts.
    await Promise.all([onImport(script), sandbox.run({ script, args }), session.tools("")]);
  } finally {
    const diff = await healer.writeDiff();
    if (diff) note(`The script was not changed. Review ${diff}, and apply it with git apply or patch -p1.`);
  }
}
