import { setImmediate } from "node:timers/promises";
import { AgentError, factsOf, messageOf } from "../core/errors.ts";
import { KINDS } from "../core/grants.ts";
import { encode, Inbox } from "../core/messages.ts";
import type { ScriptLimits } from "../runtime/config/config.ts";
import type { CallOptions } from "../runtime/gate.ts";
import { MAX_MESSAGE_BYTES } from "../runtime/limits.ts";
import { OutputCapture } from "../runtime/output-capture.ts";
import type { ToolHost } from "../tools/host.ts";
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
export type SandboxHost = Pick<ToolHost, "cwd" | "permissions" | "signal" | "callByName" | "secrets">;

export interface SandboxOptions {
  /** Ends the script, and leaves the session open. */
  signal?: AbortSignal;
  /** The options of every call that the script makes. */
  callOptions?: Partial<CallOptions>;
  /** Told when the guest process is ready, and asks for its job. */
  onStarted?(): void;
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

/** The value of a job that asked for one. */
export interface ScriptResult {
  /** As a person would read it, with secrets masked. */
  text: string;
  /** As JSON carries it, if it can. Nothing is masked in it, as a program may compute with it. */
  value?: unknown;
}

/** The host's part in a job that has no script, whose guest takes orders one by one. */
export interface GuestController {
  next(): Promise<Order<Request | PluginRequest>>;
  onReply(reply: Extract<GuestMessage, { type: "reply" }>): void;
  /** Told of each call of an entry. Aborting the signal abandons the call. */
  onCall?(entry: number): AbortSignal | undefined;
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
  readonly #crashText: OutputCapture;
  readonly #meter: Meter;
  readonly #ending = new AbortController();
  readonly #signal: AbortSignal;
  readonly #answering = new Set<Promise<void>>();
  #goal = "go on";
  #exited = false;

  constructor(private readonly session: SandboxHost, private readonly options: SandboxOptions) {
    const limits = withDefaults(options.limits);
    this.#child = spawnGuest(limits.memoryMb);
    this.#writer = this.#child.stdin.getWriter();
    this.#crashText = new OutputCapture(this.#child.stderr, MAX_CRASH_BYTES);
    this.#meter = new Meter(
      this.#child.pid,
      limits,
      (reason) => this.#ending.abort(new AgentError({ goal: this.#goal, ...reason })),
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
  async run(job: Job, controller?: GuestController): Promise<ScriptResult | undefined> {
    this.#goal = `finish ${job.script?.name ?? "the code"}`;
    try {
      return await this.#converse(job, controller);
    } catch (error) {
      this.#signal.throwIfAborted();
      throw error instanceof AgentError
        ? error
        : new AgentError({ goal: this.#goal, found: messageOf(error) });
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
  errorOf(failure: Failure): AgentError {
    const { goal, found, hint, details, code = "failed", waitedMs, permission, log, callId } = failure;
    const admit = (text?: string): string | undefined => text === undefined ? undefined : this.#admit(text);
    const number = (value: unknown): number | undefined => typeof value === "number" ? value : undefined;
    return new AgentError({
      goal: admit(goal),
      found: this.#admit(found),
      hint: admit(hint),
      details: admit(details),
      code: KEPT_CODES.includes(code) ? code : "failed",
      waitedMs: number(waitedMs),
      permission: permission && KINDS.includes(permission.kind)
        ? { kind: permission.kind, value: admit(permission.value) }
        : undefined,
      log: Array.isArray(log) ? log.map((line) => this.#admit(line)) : [],
      callId: number(callId),
    });
  }

  resultOf({ text, json }: Result): ScriptResult {
    return { text: this.#admit(text), value: json === undefined ? undefined : JSON.parse(json) };
  }

  /** Ends the guest, and waits for its calls to unwind. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#end();
    await Promise.allSettled([...this.#answering, this.#child.status, this.#crashText.done]);
    await Promise.allSettled([this.#writer.close(), this.#child.stdout.cancel()]);
  }

  async #converse(job: Job, controller?: GuestController): Promise<ScriptResult | undefined> {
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
          controller?.onReply(message);
        } else if (message.type === "end") {
          if (message.failure) throw this.errorOf(message.failure);
          return message.result && this.resultOf(message.result);
        } else {
          this.#meter.alive();
          this.#answer(message, inbox.lastSize, () => this.#serve(message, job, controller));
          if (this.#answering.size > BURST_CALLS) await setImmediate();
        }
      }
    }
    const [{ code, signal }] = await Promise.all([this.#child.status, this.#crashText.done]);
    const crash = this.session.secrets.redact(this.#crashText.text());
    if (/JavaScript (heap )?out of memory|Fatal JavaScript invalid size/.test(crash)) {
      this.#meter.resident(Infinity);
    }
    const how = signal ? `was killed by ${signal}` : `ended with status ${code}`;
    throw new AgentError({ goal: this.#goal, found: `its sandbox process ${how}`, details: crash.trimEnd() });
  }

  /** All text from the guest counts as output, and loses its secrets. */
  #admit(text: string): string {
    this.#meter.printed(String(text));
    this.#signal.throwIfAborted();
    return this.session.secrets.redact(String(text));
  }

  #end(): void {
    this.#ending.abort(new AgentError({ goal: "go on", found: "the script has ended", code: "stopped" }));
    this.#kill();
  }

  #kill(): void {
    this.#meter[Symbol.dispose]();
    if (!this.#exited) this.#child.kill("SIGKILL");
  }

  async #serve(question: Question, job: Job, controller?: GuestController): Promise<Omit<Answer, "id">> {
    const { cwd, permissions } = this.session;
    const { importFolder: folder, onImport, onStarted, callOptions } = this.options;
    switch (question.type) {
      case "job":
        onStarted?.();
        return { value: job };
      case "order":
        return { value: await controller?.next() };
      case "import": {
        const value = await readImport(question, { folder, cwd, permissions });
        await onImport?.(value);
        return { value };
      }
      case "call": {
        const tool = String(question.tool);
        const own = question.entry === undefined ? undefined : controller?.onCall?.(question.entry);
        const signal = own ? AbortSignal.any([this.#signal, own]) : this.#signal;
        try {
          return { value: await this.session.callByName(tool, question.args, { ...callOptions, signal }) };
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
    const failed = (error: unknown): Answer => ({ id, failure: factsOf(error) });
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
