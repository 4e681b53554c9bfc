/** Has a named session run a command, and starts that session if it is not running. */
import { rmSync } from "node:fs";
import { Deadline } from "../../../core/deadline.ts";
import { AgentError } from "../../../core/errors.ts";
import { helperProcessArguments } from "../../../core/own-process.ts";
import { NotYet, until } from "../../../core/retry.ts";
import { SESSION_ARGUMENT } from "../../../core/subprocess-flags.ts";
import { quote, shellWord } from "../../../core/text.ts";
import { note, writeOutput } from "../output.ts";
import { canAsk, readLine } from "../prompt.ts";
import { Channel, proofOf, readSessionFile, sessionPath, takeLock } from "./protocol.ts";

const WAIT_MS = 60_000;

export function isRunning(path: string): boolean {
  using lock = takeLock(path);
  return lock === undefined;
}

/** Nothing is sent to a process that cannot prove to be the session, as another may have taken over its port. */
async function connect(
  path: string,
  deadline: Deadline,
): Promise<{ channel: Channel; proof: string } | undefined> {
  const file = readSessionFile(path);
  const connection = file &&
    await Deno.connect({ hostname: "127.0.0.1", port: file.port }).catch(() => undefined);
  if (!connection) return undefined;
  const channel = new Channel(connection);
  const challenge = crypto.randomUUID();
  channel.send({ challenge });
  const [first, second] = [await deadline.race(channel.receive()), await deadline.race(channel.receive())];
  const isSession = first && "proof" in first && first.proof === proofOf(file.token, "session", challenge);
  if (isSession && second && "challenge" in second) {
    return { channel, proof: proofOf(file.token, "command", second.challenge) };
  }
  channel[Symbol.dispose]();
}

function startProcess(path: string, virtual: boolean): Deno.ChildProcess {
  const helper = helperProcessArguments(SESSION_ARGUMENT, new URL("server.ts", import.meta.url));
  const args = [...helper, path, virtual ? "virtual" : "real"];
  return new Deno.Command(Deno.execPath(), {
    args,
    stdin: "null",
    stdout: "null",
    stderr: "null",
    detached: true,
  }).spawn();
}

async function connectOrStart(
  name: string,
  wantsVirtual: boolean,
): Promise<{ channel: Channel; proof: string }> {
  const path = sessionPath(name);
  const earlier = readSessionFile(path);
  if (earlier && !isRunning(path)) {
    note(`The session ${quote(name)} had ended, so its refs are gone. It starts anew.`);
  }
  const deadline = new Deadline(WAIT_MS);
  let isStarting = false;
  return await until(deadline, { goal: `reach the session ${quote(name)}` }, async () => {
    if (isRunning(path)) return await connect(path, deadline) ?? new NotYet("it does not answer");
    if (!isStarting) {
      isStarting = true;
      // A command that leaves out --virtual must not reach the real desktop because its session has ended.
      startProcess(path, wantsVirtual || Boolean(earlier?.virtual)).status.then(() => isStarting = false);
    }
    return new NotYet("it does not start");
  });
}

/** Returns the command's exit status. */
export async function runInSession(
  name: string,
  argv: string[],
  { virtual }: { virtual: boolean },
): Promise<number> {
  const connection = await connectOrStart(name, virtual);
  using channel = connection.channel;
  const goal = `use the session ${quote(name)}`;
  if (virtual && !readSessionFile(sessionPath(name))?.virtual) {
    const hint = `Use another name, or first run: agent session end ${shellWord(name)}`;
    throw new AgentError({
      goal: `${goal} with --virtual`,
      found: "it is on the real desktop",
      hint,
      code: "usage",
    });
  }
  const command = { argv, cwd: Deno.cwd(), env: Deno.env.toObject(), canAsk: canAsk() };
  channel.send({ proof: connection.proof, command });
  for (let message = await channel.receive(); message; message = await channel.receive()) {
    if ("status" in message) return message.status;
    if ("stream" in message) writeOutput(message.stream, message.text);
    if ("prompt" in message) {
      channel.send({ answer: await readLine(message.prompt, new AbortController().signal) });
    }
  }
  throw new AgentError({
    goal,
    found: "it ended during the command",
    hint: "Look before you repeat an action.",
  });
}

/** Returns once the session's process, and a virtual desktop with its programs, have ended. */
export async function endSession(name: string): Promise<void> {
  const path = sessionPath(name);
  const deadline = new Deadline(WAIT_MS);
  await until(deadline, { goal: `end the session ${quote(name)}` }, async () => {
    if (!isRunning(path)) return;
    const connection = await connect(path, deadline);
    using channel = connection?.channel;
    await channel?.send({ proof: connection!.proof, end: true });
    return new NotYet("it is still running");
  });
  rmSync(path, { force: true });
}
