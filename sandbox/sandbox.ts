import { dirname } from "node:path";
import { AgentError, messageOf } from "../base/errors.ts";
import { Capture } from "../host/capture.ts";
import { MOST_MESSAGE_BYTES } from "../host/limits.ts";
import type { Session } from "../tools/session.ts";
import {
  type Answer,
  encode,
  type Failure,
  type GuestMessage,
  Inbox,
  type Job,
  type Question,
  type Stream,
} from "./protocol.ts";
import { readImport } from "./sources.ts";
import { spawnGuest } from "./spawn.ts";

export interface SandboxOptions {
  /** Receives what one `console` call printed, without a final line end. It is foreign text. */
  onOutput(stream: Stream, text: string): void;
  /** Ends the script and its calls, and leaves the session open. */
  signal?: AbortSignal;
}

const MOST_CRASH_BYTES = 2000;

/** A script's own mistake is a failure, whatever it would be on the command line. */
function scriptError({ message, code }: Failure): AgentError {
  const kept = code === "denied" || code === "timeout" || code === "gone" || code === "stopped";
  return new AgentError(String(message), kept ? code : "failed");
}

/** The host's side of one guest process, which starts at once. Nothing that the guest sends is trusted. */
export class Sandbox implements AsyncDisposable {
  readonly #child = spawnGuest();
  readonly #writer = this.#child.stdin.getWriter();
  readonly #crashText = new Capture(this.#child.stderr, MOST_CRASH_BYTES);
  readonly #ending = new AbortController();
  readonly #signal: AbortSignal;
  readonly #answering = new Set<Promise<void>>();
  #exited = false;

  constructor(private readonly session: Session, private readonly options: SandboxOptions) {
    this.#signal = AbortSignal.any([
      session.signal,
      this.#ending.signal,
      ...options.signal ? [options.signal] : [],
    ]);
    this.#child.status.then(() => this.#exited = true);
    this.#signal.addEventListener("abort", () => this.#kill());
  }

  /** Runs one script until its module, timers and calls have finished. It fails with an `AgentError`. */
  async run(job: Job): Promise<void> {
    this.#signal.throwIfAborted();
    const inbox = new Inbox<GuestMessage>(MOST_MESSAGE_BYTES);
    const cannot = `Cannot finish ${job.script.name}`;
    try {
      for await (const chunk of this.#child.stdout) {
        for (const message of inbox.take(chunk)) {
          this.#signal.throwIfAborted();
          if (message.type === "output") this.options.onOutput(message.stream, String(message.text));
          else if (message.type !== "end") this.#answer(message, job);
          else if (message.failure) throw scriptError(message.failure);
          else return;
        }
      }
    } catch (error) {
      throw error instanceof AgentError ? error : new AgentError(`${cannot}: ${messageOf(error)}.`);
    }
    this.#signal.throwIfAborted();
    const [{ code, signal }] = await Promise.all([this.#child.status, this.#crashText.done]);
    const how = signal ? `was killed by ${signal}` : `ended with status ${code}`;
    throw new AgentError(`${cannot}: its sandbox process ${how}.\n${this.#crashText.text()}`.trimEnd());
  }

  /** Ends the guest, and waits for its calls to unwind. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#ending.abort(new AgentError("Cannot go on: the script has ended.", "stopped"));
    this.#kill();
    await Promise.allSettled([...this.#answering, this.#child.status, this.#crashText.done]);
    await Promise.allSettled([this.#writer.close(), this.#child.stdout.cancel()]);
  }

  #kill(): void {
    if (!this.#exited) this.#child.kill("SIGKILL");
  }

  async #serve(question: Question, job: Job): Promise<unknown> {
    const { cwd, permissions } = this.session;
    switch (question.type) {
      case "job":
        return job;
      case "import":
        return await readImport(question, { folder: dirname(job.script.path), cwd, permissions });
      case "call":
        return await this.session.call(String(question.tool), question.args, { signal: this.#signal });
    }
  }

  #answer(question: Question & { id: number }, job: Job): void {
    const { id } = question;
    const failed = (error: unknown): Answer => ({
      id,
      failure: { message: messageOf(error), code: error instanceof AgentError ? error.code : "failed" },
    });
    const answering = this.#serve(question, job)
      .then((value) => encode({ id, value }))
      .catch((error) => encode(failed(error)))
      // A write fails only when the guest is gone, which `run` reports.
      .then((bytes) => this.#writer.write(bytes).catch(() => {}))
      .finally(() => this.#answering.delete(answering));
    this.#answering.add(answering);
  }
}
