/**
 * The process of a named session. It runs the commands that name it, one at a time, on one desktop. Each command has
 * its own grants, folder and environment, and is a run of its own in the journal.
 */
import { parse } from "node:path";
import { Deadline } from "../../../core/deadline.ts";
import { AgentError } from "../../../core/errors.ts";
import { KeyedQueue } from "../../../core/keyed-queue.ts";
import { MAX_TIMER_MS } from "../../../core/timing.ts";
import { writePrivateFile } from "../../../runtime/private-file.ts";
import { DesktopHolder } from "../../../session/desktop-holder.ts";
import { main } from "../main.ts";
import { redirectOutput } from "../output.ts";
import { setPrompter } from "../prompt.ts";
import { Channel, type CommandRequest, proofOf, type SessionFile, takeLock } from "./protocol.ts";

const DEFAULT_IDLE_SECONDS = 15 * 60;
const HANDSHAKE_TIMEOUT_MS = 10_000;
/** Long output is sent in pieces, because a line has a limit. No piece ends inside a character. */
const PIECE = /.{1,50000}/gsu;

function replaceEnvironment(env: Record<string, string>): void {
  // Windows keeps a few variables whose names start with "=", and which cannot be set.
  const canBeSet = (name: string): boolean => /^[^=]+$/.test(name);
  for (const name of Object.keys(Deno.env.toObject()).filter(canBeSet)) Deno.env.delete(name);
  for (const name of Object.keys(env).filter(canBeSet)) Deno.env.set(name, env[name]);
}

class NamedSession {
  readonly #token = crypto.randomUUID();
  readonly #queue = new KeyedQueue();
  readonly #stopper = new AbortController();
  readonly #listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  readonly #commands = new Set<Promise<unknown>>();
  #idleTimer?: ReturnType<typeof setTimeout>;

  constructor(private readonly desktop: DesktopHolder, private readonly idleMs: number) {}

  get file(): SessionFile {
    return { port: this.#listener.addr.port, token: this.#token, virtual: this.desktop.isVirtual };
  }

  async serve(): Promise<void> {
    this.#restartIdleTimer();
    for await (const connection of this.#listener) this.#handle(connection);
    await Promise.allSettled(this.#commands);
    await this.desktop.close();
  }

  end(): void {
    if (this.#stopper.signal.aborted) return;
    this.#stopper.abort(new AgentError("Stopped, as the session was ended.", "stopped"));
    this.#listener.close();
  }

  #restartIdleTimer(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => this.#commands.size || this.end(), this.idleMs);
  }

  /** Returns the command's first request, if it has proved to be the user's. */
  async #handshake(channel: Channel): Promise<{ command?: CommandRequest; end?: true } | undefined> {
    const greeting = await channel.receive();
    if (!greeting || !("challenge" in greeting)) return undefined;
    const challenge = crypto.randomUUID();
    channel.send({ proof: proofOf(this.#token, "session", String(greeting.challenge)) });
    channel.send({ challenge });
    const request = await channel.receive();
    const isUsers = request && "proof" in request &&
      request.proof === proofOf(this.#token, "command", challenge);
    return isUsers ? request : undefined;
  }

  async #handle(connection: Deno.Conn): Promise<void> {
    using channel = new Channel(connection);
    const request = await new Deadline(HANDSHAKE_TIMEOUT_MS).race(this.#handshake(channel));
    if (request?.end) this.end();
    if (!request?.command || this.#stopper.signal.aborted) return;
    const command = this.#run(request.command, channel).catch(() => {});
    this.#commands.add(command);
    await command;
    this.#commands.delete(command);
    this.#restartIdleTimer();
  }

  async #run({ argv, cwd, env, canAsk }: CommandRequest, channel: Channel): Promise<void> {
    const gone = new AbortController();
    let onAnswer: ((answer: string) => void) | undefined;
    (async () => {
      for (let message = await channel.receive(); message; message = await channel.receive()) {
        if ("answer" in message) onAnswer?.(message.answer);
      }
      gone.abort(new AgentError("Stopped, as the command has ended.", "stopped"));
    })();
    const signal = AbortSignal.any([gone.signal, this.#stopper.signal]);
    const status = await this.#queue.run("", signal, async () => {
      signal.throwIfAborted();
      Deno.chdir(cwd);
      replaceEnvironment(env);
      redirectOutput((stream, text) => {
        for (const [piece] of text.matchAll(PIECE)) channel.send({ stream, text: piece });
      });
      setPrompter(async (prompt, questionSignal) => {
        const answer = new Promise<string>((resolve) => onAnswer = resolve);
        channel.send({ prompt });
        return (await new Deadline(Infinity, questionSignal).race(answer))!;
      });
      try {
        return await main(argv, { desktop: this.desktop, canAsk, signal });
      } finally {
        // Windows cannot remove a folder that a process is in.
        Deno.chdir(parse(cwd).root);
      }
    });
    await channel.send({ status });
  }
}

const [path, kind] = Deno.args.slice(-2);
using lock = takeLock(path);
if (lock) {
  const seconds = Number(Deno.env.get("AGENT_SESSION_IDLE_SECONDS"));
  const idleMs = Math.min((seconds > 0 ? seconds : DEFAULT_IDLE_SECONDS) * 1000, MAX_TIMER_MS);
  const session = new NamedSession(new DesktopHolder(kind === "virtual"), idleMs);
  if (Deno.build.os !== "windows") Deno.addSignalListener("SIGTERM", () => session.end());
  writePrivateFile(path, JSON.stringify(session.file));
  await session.serve();
}
Deno.exit();
