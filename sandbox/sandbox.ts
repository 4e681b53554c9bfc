import { setImmediate } from "node:timers/promises";
import { AgentError, factsOf, messageOf } from "../core/errors.ts";
import { KINDS } from "../core/grants.ts";
import { encode, Inbox } from "../core/messages.ts";
import type { ScriptLimits } from "../runtime/config/config.ts";
import type { CallOptions } from "../runtime/gate.ts";
import { MAX_MESSAGE_BYTES } from "../runtime/limits.ts";
import { mapTexts } from "../runtime/masks.ts";
import { OutputCapture } from "../runtime/output-capture.ts";
import type { ToolHost } from "../tools/host.ts";
import { GuestMonitor, OPEN_CALL_BYTES, withDefaults } from "./limits.ts";
import type {
  Failure,
  GuestMessage,
  GuestRequest,
  HostResponse,
  Job,
  JobReport,
  NumberedRequest,
  PluginRequest,
  ReplRequest,
  Result,
  Source,
  Stream,
} from "./protocol.ts";
import { readImport } from "./sources.ts";
import { takeGuest } from "./spawn.ts";
import type { PipedProcess } from "../core/piped-process.ts";

/** What a sandbox needs of a session. */
export type SandboxHost = Pick<ToolHost, "cwd" | "permissions" | "signal" | "callByName" | "secrets">;

export interface SandboxOptions {
  /** Ends the script, and leaves the session open. */
  signal?: AbortSignal;
  /** The options of every call that the script makes. */
  callOptions?: Partial<CallOptions>;
  /** Called when the guest process is ready, and asks for its job. */
  onStarted?(): void;
  /** Receives what one `console` call printed, without secrets or a final line end. It is foreign text. */
  onOutput(stream: Stream, text: string): void;
  limits?: ScriptLimits;
  /** Modules below this real folder need no grant. Without a folder, every import needs one. */
  importFolder?: string;
  /** Called with each module before the script gets it. */
  onImport?(source: Source): Promise<void>;
  /** Called when a test begins with its `beforeEach` hooks, and when each of its `afterEach` hooks begins. */
  onTesting?(): void;
  /** Awaited when one of those parts has failed, before the next one begins. */
  onTestFailed?(): Promise<void>;
  /** Called after each `agent.each`, with all the jobs so far. Secrets are masked in the reports. */
  onJobs?(reports: JobReport[]): void;
}

/** The value of a job that asked for one. */
export interface ScriptResult {
  /** The value as a person would read it, with secrets masked. */
  text: string;
  /**
   * The value as JSON data, if it has that form. Nothing is masked here, as a program may compute with it.
   */
  value?: unknown;
}

/** The host's part in a job that has no script, whose guest serves requests one by one. */
export interface GuestController {
  next(): Promise<NumberedRequest<ReplRequest | PluginRequest>>;
  onReply(reply: Extract<GuestMessage, { type: "reply" }>): void;
  /** Called for each call of a REPL entry. Aborting the returned signal abandons the call. */
  onCall?(entry: number): AbortSignal | undefined;
}

/** A guest numbers its requests from 0, and first asks for its job. */
const JOB_REQUEST_ID = 0;
const MAX_CRASH_BYTES = 2000;
/** With more calls open than this, the host yields for signals and limits before it starts another call. */
const MAX_BURST_CALLS = 4;
/** The error codes that a guest may report. Any other code becomes "failed". */
const KEPT_CODES = ["denied", "timeout", "gone", "blocked", "stopped"];

/** The host's side of one guest process, which starts at once. Nothing that the guest sends is trusted. */
export class Sandbox implements AsyncDisposable {
  readonly #child: PipedProcess;
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;
  readonly #crashText: OutputCapture;
  readonly #monitor: GuestMonitor;
  readonly #ending = new AbortController();
  readonly #signal: AbortSignal;
  readonly #pendingResponses = new Set<Promise<void>>();
  readonly #testParts = new Map<number, AbortController>();
  #goal = "go on";
  #exited = false;

  constructor(private readonly session: SandboxHost, private readonly options: SandboxOptions) {
    const limits = withDefaults(options.limits);
    this.#child = takeGuest(limits.memoryMb);
    this.#writer = this.#child.stdin.getWriter();
    this.#crashText = new OutputCapture(this.#child.stderr, MAX_CRASH_BYTES);
    this.#monitor = new GuestMonitor(
      this.#child.pid,
      limits,
      (reason) => this.#ending.abort(new AgentError({ goal: this.#goal, ...reason })),
    );
    const signals = [session.signal, this.#ending.signal];
    if (options.signal) signals.push(options.signal);
    this.#signal = AbortSignal.any(signals);
    this.#child.status.then(() => {
      this.#exited = true;
    });
    this.#signal.addEventListener("abort", () => this.#kill());
  }

  /**
   * Runs the sandbox's one job until its module, timers and calls have finished. It fails with an
   * `AgentError`, or with the reason of the abort. Either way the guest ends and its calls are aborted.
   */
  async run(job: Job, controller?: GuestController): Promise<ScriptResult | undefined> {
    this.#goal = `finish ${job.script?.name ?? "the code"}`;
    try {
      return await this.#readMessages(job, controller);
    } catch (error) {
      this.#signal.throwIfAborted();
      if (error instanceof AgentError) throw error;
      throw new AgentError({ goal: this.#goal, found: messageOf(error) });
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
    this.#monitor.resetOutput();
  }

  /** Turns a guest's failure into an error. A script's own usage mistake gets the code "failed". */
  errorOf(failure: Failure): AgentError {
    const { goal, found, hint, details, code = "failed", waitedMs, permission, sent, log, callId } = failure;
    const acceptText = (text?: string): string | undefined =>
      text === undefined ? undefined : this.#acceptText(text);
    const asNumber = (value: unknown): number | undefined => typeof value === "number" ? value : undefined;
    return new AgentError({
      goal: acceptText(goal),
      found: this.#acceptText(found),
      hint: acceptText(hint),
      details: acceptText(details),
      code: KEPT_CODES.includes(code) ? code : "failed",
      waitedMs: asNumber(waitedMs),
      sent: typeof sent === "boolean" ? sent : undefined,
      permission: permission && KINDS.includes(permission.kind)
        ? { kind: permission.kind, value: acceptText(permission.value) }
        : undefined,
      log: Array.isArray(log) ? log.map((line) => this.#acceptText(line)) : [],
      callId: asNumber(callId),
    });
  }

  resultOf({ text, json }: Result): ScriptResult {
    return { text: this.#acceptText(text), value: json === undefined ? undefined : JSON.parse(json) };
  }

  /** Ends the guest, and waits for its calls to unwind. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#end();
    await Promise.allSettled([...this.#pendingResponses, this.#child.status, this.#crashText.done]);
    await Promise.allSettled([this.#writer.close(), this.#child.stdout.cancel()]);
  }

  async #readMessages(job: Job, controller?: GuestController): Promise<ScriptResult | undefined> {
    this.#signal.throwIfAborted();
    // The job waits in the pipe, so that the guest need not wait for a host that is still loading.
    this.#respond({ type: "job", id: JOB_REQUEST_ID }, 0, () => Promise.resolve({ value: job }));
    const inbox = new Inbox<GuestMessage>(MAX_MESSAGE_BYTES);
    for await (const chunk of this.#child.stdout) {
      for (const message of inbox.take(chunk)) {
        this.#signal.throwIfAborted();
        if (message.type === "output") {
          this.options.onOutput(message.stream, this.#acceptText(message.text));
        } else if (message.type === "heartbeat") {
          this.#monitor.markAlive();
          this.#monitor.checkResidentSize(message.resident);
        } else if (message.type === "job") {
          this.#monitor.markAlive();
          this.options.onStarted?.();
        } else if (message.type === "testing") {
          this.options.onTesting?.();
        } else if (message.type === "jobs") {
          this.options.onJobs?.(mapTexts(message.reports, (text) => this.session.secrets.redact(text)));
        } else if (message.type === "reply") {
          controller?.onReply(message);
        } else if (message.type === "end") {
          if (message.failure) throw this.errorOf(message.failure);
          return message.result ? this.resultOf(message.result) : undefined;
        } else {
          this.#monitor.markAlive();
          this.#respond(message, inbox.lastSize, () => this.#serve(message, controller));
          if (this.#pendingResponses.size > MAX_BURST_CALLS) await setImmediate();
        }
      }
    }
    const [{ code, signal }] = await Promise.all([this.#child.status, this.#crashText.done]);
    const crash = this.session.secrets.redact(this.#crashText.text());
    if (/JavaScript (heap )?out of memory|Fatal JavaScript invalid size/.test(crash)) {
      this.#monitor.checkResidentSize(Infinity);
    }
    const how = signal ? `was killed by ${signal}` : `ended with status ${code}`;
    throw new AgentError({ goal: this.#goal, found: `its sandbox process ${how}`, details: crash.trimEnd() });
  }

  /** Counts a text from the guest as output, and returns it with secrets masked. */
  #acceptText(text: string): string {
    this.#monitor.countOutput(String(text));
    this.#signal.throwIfAborted();
    return this.session.secrets.redact(String(text));
  }

  #end(): void {
    this.#ending.abort(new AgentError({ goal: "go on", found: "the script has ended", code: "stopped" }));
    this.#kill();
  }

  #kill(): void {
    this.#monitor[Symbol.dispose]();
    if (!this.#exited) this.#child.kill("SIGKILL");
  }

  async #serve(
    request: Exclude<GuestRequest, { type: "job" }>,
    controller?: GuestController,
  ): Promise<Omit<HostResponse, "id">> {
    const { cwd, permissions } = this.session;
    const { importFolder: folder, onImport, callOptions } = this.options;
    switch (request.type) {
      case "nextRequest":
        return { value: await controller?.next() };
      case "import": {
        const value = await readImport(request, { folder, cwd, permissions });
        await onImport?.(value);
        return { value };
      }
      case "testPartEnded":
        this.#testParts.get(request.entry)?.abort(new AgentError("The test has ended.", "stopped"));
        if (request.failed) await this.options.onTestFailed?.();
        return {};
      case "call": {
        const tool = String(request.tool);
        const entrySignal = request.entry === undefined
          ? undefined
          : this.#signalOf(request.entry, controller);
        const signal = entrySignal ? AbortSignal.any([this.#signal, entrySignal]) : this.#signal;
        try {
          return { value: await this.session.callByName(tool, request.args, { ...callOptions, signal }) };
        } catch (error) {
          if (entrySignal?.aborted) return { abandoned: true };
          throw error;
        }
      }
    }
  }

  /** The signal that abandons the calls of a REPL entry, or those of a part of a test. */
  #signalOf(entry: number, controller?: GuestController): AbortSignal | undefined {
    if (controller) return controller.onCall?.(entry);
    if (!this.#testParts.has(entry)) this.#testParts.set(entry, new AbortController());
    return this.#testParts.get(entry)!.signal;
  }

  /** Serves a request and writes the response. Both count toward the guest's memory limit until then. */
  #respond(
    { id, type }: GuestRequest & { id: number },
    size: number,
    serve: () => Promise<Omit<HostResponse, "id">>,
  ): void {
    let held = 0;
    const hold = (bytes: number): void => {
      held += bytes;
      this.#monitor.hold(bytes);
    };
    const failed = (error: unknown): HostResponse => ({ id, failure: factsOf(error) });
    hold(OPEN_CALL_BYTES + size);
    const responding = serve()
      .then((response) => encode({ ...response, id }))
      .catch((error) => encode(failed(error)))
      .then((bytes) => {
        hold(bytes.length);
        // A write fails only when the guest is gone, which `run` reports.
        return this.#writer.write(bytes).catch(() => {});
      })
      .finally(() => {
        hold(-held);
        this.#pendingResponses.delete(responding);
      });
    // The host may never have a next request, so disposal does not wait for one.
    if (type !== "nextRequest") this.#pendingResponses.add(responding);
  }
}
