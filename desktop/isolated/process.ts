/** The host's handle on one driver process. A process that does not answer is killed. */
import { Deadline } from "../../core/deadline.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { encode, Inbox } from "../../core/messages.ts";
import { helperProcessArguments } from "../../core/own-process.ts";
import { type PipedProcess, spawnPiped } from "../../core/piped-process.ts";
import { DRIVER_ARGUMENT } from "../../core/subprocess-flags.ts";
import type { DriverMessage, DriverRequest, DriverResponse, Method, Report } from "./protocol.ts";

/** A call may overrun its deadline by this much, before its process counts as hung. */
const OVERRUN_MS = 1500;
/** A stopped call is given this long to unwind. */
const UNWIND_MS = 100;
const CLOSE_MS = 1000;
/** A process that has yet to start is given this long. */
const START_MS = 20_000;
const MAX_STDERR_LENGTH = 300;
/** For these methods, a missing response does not mean that nothing happened. */
const METHODS_WITH_EFFECTS: ReadonlySet<Method> = new Set([
  "perform",
  "input",
  "type",
  "changeWindow",
  "writeClipboard",
]);

export class DriverProcess {
  readonly #child: PipedProcess;
  readonly #stdin: WritableStreamDefaultWriter<Uint8Array>;
  /** The calls that wait for a response, by the id of their request. */
  readonly #pending = new Map<number, (response: DriverResponse) => void>();
  /** Resolves with a description of how the process ended. */
  readonly #ended: Promise<string>;
  #nextId = 0;
  #started = false;
  alive = true;

  constructor(env: Record<string, string>, onReport: (report: Report) => void) {
    this.#child = spawnPiped(Deno.execPath(), {
      args: helperProcessArguments(DRIVER_ARGUMENT, new URL("./main.ts", import.meta.url)),
      env,
      stdin: "piped",
    });
    this.#stdin = this.#child.stdin.getWriter();
    const inbox = new Inbox<DriverMessage>();
    const reading = this.#child.stdout.pipeTo(
      new WritableStream({
        write: (chunk): void => {
          this.#started = true;
          for (const message of inbox.take(chunk)) {
            if ("id" in message) this.#pending.get(message.id)?.(message);
            else onReport(message);
          }
        },
      }),
    ).catch(() => this.#kill());
    this.#ended = this.#waitForExit(reading);
  }

  /** Calls a method of the driver. `deadline` is `undefined` for a method that takes none. */
  async request(method: Method, deadline: Deadline | undefined, args: unknown[]): Promise<DriverResponse> {
    const response = await this.#exchange(method, deadline, args);
    const failure = response?.failure;
    if (response && !failure) return response;
    if (failure && this.alive) throw failure.noAnswer ? new NoAnswer(failure) : new AgentError(failure);

    // The process has crashed or hangs.
    this.#kill();
    const hasEffects = METHODS_WITH_EFFECTS.has(method);
    if (!response && !hasEffects) {
      throw new NoAnswer("the system does not answer; the program may be stopped or busy");
    }
    const advice = hasEffects ? "Look before you repeat the action." : "Try again.";
    throw new AgentError({
      goal: "use the desktop's driver",
      found: failure?.found ?? "it hung",
      hint: `A fresh one takes over. ${advice}`,
    });
  }

  async close(): Promise<void> {
    this.#stdin.close().catch(() => {});
    if (await new Deadline(CLOSE_MS).race(this.#ended) === undefined) this.#kill();
    await this.#ended;
  }

  /** Sends a request, and returns its response, or `undefined` if none comes in time. */
  async #exchange(
    method: Method,
    deadline: Deadline | undefined,
    args: unknown[],
  ): Promise<DriverResponse | undefined> {
    deadline?.signal.throwIfAborted();
    const id = this.#nextId++;
    const { promise: response, resolve } = Promise.withResolvers<DriverResponse>();
    this.#pending.set(id, resolve);
    const ms = deadline?.remaining();
    this.#send({ id, method, args, ms });
    const timeout = (ms ?? 0) + (this.#started ? OVERRUN_MS : START_MS);
    try {
      return await new Deadline(timeout, deadline?.signal).race(response);
    } catch (stopReason) {
      this.#send({ cancel: id });
      const unwound = await new Deadline(UNWIND_MS).race(response);
      // Input must not go on after a stop.
      if (!unwound && METHODS_WITH_EFFECTS.has(method)) this.#kill();
      throw stopReason;
    } finally {
      this.#pending.delete(id);
    }
  }

  /** Waits until the process has ended and its output is read, and then fails the calls that still wait. */
  async #waitForExit(reading: Promise<void>): Promise<string> {
    const [{ code, signal }, stderr] = await Promise.all([
      this.#child.status,
      new Response(this.#child.stderr).text(),
      reading,
    ]);
    this.alive = false;
    let how = signal ?? `status ${code}`;
    if (stderr) how += `: ${stderr.trim().slice(0, MAX_STDERR_LENGTH)}`;
    for (const [id, resolve] of this.#pending) resolve({ id, failure: { found: `it crashed (${how})` } });
    return how;
  }

  #send(request: DriverRequest): void {
    // A write fails if the process has ended, and `#waitForExit` then fails the call.
    this.#stdin.write(encode(request)).catch(() => {});
  }

  #kill(): void {
    if (!this.alive) return;
    this.alive = false;
    try {
      this.#child.kill("SIGKILL");
    } catch {
      // The process has ended by itself.
    }
  }
}
