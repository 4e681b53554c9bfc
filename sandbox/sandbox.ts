import { setImmediate } from "node:timers/promises";
import { AgentError, messageOf } from "../core/errors.ts";
import { encode, Inbox } from "../core/messages.ts";
import type { ScriptLimits } from "../runtime/config/config.ts";
import type { CallOptions } from "../runtime/gate.ts";
import { MAX_MESSAGE_BYTES } from "../runtime/limits.ts";
import { Capture } from "../runtime/output-capture.ts";
import type { Session } from "../session/session.ts";
import { Meter, OPEN_CALL_BYTES, withDefaults } from "./limits.ts";
import type {
  Answer,
  Failure,
  GuestMessage,
  Job,
  Order,
  PluginRequest,
  Question,
  Request,
  Result,
  Source,
  Stream,
} from "./protocol.ts";
import { readImport } from "./sources.ts";
import { spawnGuest } from "./spawn.ts";

/** What a sandbox needs of a session. */
export type SandboxHost = Pick<Session, "cwd" | "permissions" | "signal" | "call" | "redact">;

/** What is not named here goes to every call of the script. `signal` ends it and leaves the session open. */
export interface SandboxOptions extends Partial<CallOptions> {
  /** Receives what one `console` call printed, without secrets or a final line end. It is foreign text. */
  onOutput(stream: Stream, text: string): void;
  limits?: ScriptLimits;
  /** Modules below this real folder need no grant. Without it, every import needs one. */
  importFolder?: string;
  /** Told of each module before the script gets it. */
  onImport?(source: Source): Promise<void>;
  /** Told when a test's file has loaded, and the test itself begins. */
  onTesting?(): void;
}

/** The value of a job that asked for one. Both forms are without secrets. */
export interface ScriptResult {
  /** As a person would read it. */
  text: string;
  /** As JSON carries it, if it can. */
  value?: unknown;
}

/** The host's part in a job that has no script, whose guest takes orders one by one. */
export interface Director {
  next(): Promise<Order<Request | PluginRequest>>;
  onReply(reply: Extract<GuestMessage, { type: "reply" }>): void;
  /** Told of each call of an entry. Aborting the signal abandons the call. */
  onCall?(entry: number, tool: string): AbortSignal | undefined;
}

type Asked = Question & { id: number };

const MAX_CRASH_BYTES = 2000;
/** With more calls open than this, the host takes a turn for signals and limits before it starts another. */
const BURST_CALLS = 4;
const KEPT_CODES = ["denied", "timeout", "gone", "blocked", "stopped"];

/** The host's side of one guest process, which starts at once. Nothing that the guest sends is trusted. */
export class Sandbox implements AsyncDisposable {
  readonly #child: Deno.ChildProcess;
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;
  readonly #crashText: Capture;
  readonly #meter: Meter;
  readonly #ending = new AbortController();
  readonly #signal: AbortSignal;
  readonly #answering = new Set<Promise<void>>();
  #cannot = "Cannot go on";
  #exited = false;

  constructor(private readonly session: SandboxHost, private readonly options: SandboxOptions) {
    const limits = withDefaults(options.limits);
    this.#child = spawnGuest(limits.memoryMb);
    this.#writer = this.#child.stdin.getWriter();
    this.#crashText = new Capture(this.#child.stderr, MAX_CRASH_BYTES);
    this.#meter = new Meter(
      this.#child.pid,
      limits,
      (finding) => this.#ending.abort(new AgentError(`${this.#cannot}: ${finding}`)),
    );
    this.#signal = AbortSignal.any([
      session.signal,
      this.#ending.signal,
      ...options.signal ? [options.signal] : [],
    ]);
    this.#child.status.then(() => this.#exited = true);
    this.#signal.addEventListener("abort", () => this.#kill());
  }

  /**
   * Runs the sandbox's one job until its module, timers and calls have finished. It fails with an
   * `AgentError`, or with the reason of the abort. Either way the guest ends and its calls are aborted.
   */
  async run(job: Job, director?: Director): Promise<ScriptResult | undefined> {
    this.#cannot = `Cannot finish ${job.script?.name ?? "the code"}`;
    try {
      return await this.#converse(job, director);
    } catch (error) {
      this.#signal.throwIfAborted();
      throw error instanceof AgentError ? error : new AgentError(`${this.#cannot}: ${messageOf(error)}.`);
    } finally {
      this.#end();
    }
  }

  /** Why the guest was ended, once it has been. */
  get endReason(): unknown {
    return this.#signal.reason;
  }

  /** Starts the count toward the output limit anew. */
  resetOutput(): void {
    this.#meter.resetOutput();
  }

  /** A script's own mistake is a failure, whatever it would be on the command line. */
  errorOf({ message, code }: Failure): AgentError {
    return new AgentError(this.#admit(message), KEPT_CODES.includes(code) ? code : "failed");
  }

  resultOf({ text, json }: Result): ScriptResult {
    const redact = (_: string, item: unknown): unknown =>
      typeof item === "string" ? this.session.redact(item) : item;
    return { text: this.#admit(text), value: json === undefined ? undefined : JSON.parse(json, redact) };
  }

  /** Ends the guest, and waits for its calls to unwind. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#end();
    await Promise.allSettled([...this.#answering, this.#child.status, this.#crashText.done]);
    await Promise.allSettled([this.#writer.close(), this.#child.stdout.cancel()]);
  }

  async #converse(job: Job, director?: Director): Promise<ScriptResult | undefined> {
    this.#signal.throwIfAborted();
    const inbox = new Inbox<GuestMessage>(MAX_MESSAGE_BYTES);
    for await (const chunk of this.#child.stdout) {
      for (const message of inbox.take(chunk)) {
        this.#signal.throwIfAborted();
        if (message.type === "output") {
          this.options.onOutput(message.stream, this.#admit(message.text));
        } else if (message.type === "beat") {
          this.#meter.alive();
          this.#meter.resident(message.resident);
        } else if (message.type === "testing") {
          this.options.onTesting?.();
        } else if (message.type === "reply") {
          director?.onReply(message);
        } else if (message.type === "end") {
          if (message.failure) throw this.errorOf(message.failure);
          return message.result && this.resultOf(message.result);
        } else {
          this.#meter.alive();
          this.#answer(message, inbox.lastSize, () => this.#serve(message, job, director));
          if (this.#answering.size > BURST_CALLS) await setImmediate();
        }
      }
    }
    const [{ code, signal }] = await Promise.all([this.#child.status, this.#crashText.done]);
    const crash = this.session.redact(this.#crashText.text());
    if (/JavaScript (heap )?out of memory|Fatal JavaScript invalid size/.test(crash)) {
      this.#meter.resident(Infinity);
    }
    const how = signal ? `was killed by ${signal}` : `ended with status ${code}`;
    throw new AgentError(`${this.#cannot}: its sandbox process ${how}.\n${crash}`.trimEnd());
  }

  /** All text from the guest counts as output, and loses its secrets. */
  #admit(text: string): string {
    this.#meter.printed(String(text));
    this.#signal.throwIfAborted();
    return this.session.redact(String(text));
  }

  #end(): void {
    this.#ending.abort(new AgentError("Cannot go on: the script has ended.", "stopped"));
    this.#kill();
  }

  #kill(): void {
    this.#meter[Symbol.dispose]();
    if (!this.#exited) this.#child.kill("SIGKILL");
  }

  async #serve(question: Question, job: Job, director?: Director): Promise<Omit<Answer, "id">> {
    const { cwd, permissions } = this.session;
    const { onOutput: _, limits: __, onTesting: ___, importFolder: folder, onImport, ...callOptions } =
      this.options;
    switch (question.type) {
      case "job":
        return { value: job };
      case "order":
        return { value: await director?.next() };
      case "import": {
        const value = await readImport(question, { folder, cwd, permissions });
        await onImport?.(value);
        return { value };
      }
      case "call": {
        const tool = String(question.tool);
        const own = question.entry === undefined ? undefined : director?.onCall?.(question.entry, tool);
        const signal = own ? AbortSignal.any([this.#signal, own]) : this.#signal;
        try {
          return { value: await this.session.call(tool, question.args, { ...callOptions, signal }) };
        } catch (error) {
          if (own?.aborted) return { abandoned: true };
          throw error;
        }
      }
    }
  }

  #answer({ id, type }: Asked, size: number, serve: () => Promise<Omit<Answer, "id">>): void {
    let held = 0;
    const hold = (bytes: number): void => {
      held += bytes;
      this.#meter.hold(bytes);
    };
    const failed = (error: unknown): Answer => ({
      id,
      failure: { message: messageOf(error), code: error instanceof AgentError ? error.code : "failed" },
    });
    hold(OPEN_CALL_BYTES + size);
    const answering = serve()
      .then((answer) => encode({ ...answer, id }))
      .catch((error) => encode(failed(error)))
      .then((bytes) => {
        hold(bytes.length);
        // A write fails only when the guest is gone, which `run` reports.
        return this.#writer.write(bytes).catch(() => {});
      })
      .finally(() => {
        hold(-held);
        this.#answering.delete(answering);
      });
    // The next order may never come, so it is not waited for.
    if (type !== "order") this.#answering.add(answering);
  }
}
