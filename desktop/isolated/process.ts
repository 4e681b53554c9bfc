/** One driver process, as its host sees it. It is killed if it does not answer. */
import { Deadline } from "../../core/deadline.ts";
import type { ObservedInput } from "../../core/driver.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { encode, Inbox } from "../../core/messages.ts";
import { ownArguments } from "../../core/own-process.ts";
import { DRIVER_ARGUMENT } from "../../core/subprocess-flags.ts";
import type { Method, Order, Reply, Report } from "./protocol.ts";

/** A call may overrun its deadline by this much, before its process counts as hung. */
const OVERRUN_MS = 1500;
/** A stopped call is given this long to unwind. */
const UNWIND_MS = 100;
const CLOSE_MS = 1000;
/** A process that has yet to start is given this long. */
const START_MS = 20_000;
const KEPT_STDERR = 300;
/** After these, a missing answer does not mean that nothing happened. */
const ACTING: ReadonlySet<Method> = new Set(["perform", "input", "type", "changeWindow", "writeClipboard"]);

export class DriverProcess {
  readonly #child: Deno.ChildProcess;
  readonly #orders: WritableStreamDefaultWriter<Uint8Array>;
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  /** Says how it ended. */
  readonly #ended: Promise<string>;
  #issued = 0;
  #started = false;
  alive = true;

  constructor(env: Record<string, string>, onInput: (input: ObservedInput) => void) {
    this.#child = new Deno.Command(Deno.execPath(), {
      args: ownArguments(DRIVER_ARGUMENT, new URL("./main.ts", import.meta.url)),
      env,
      clearEnv: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    this.#orders = this.#child.stdin.getWriter();
    const inbox = new Inbox<Report>();
    const reading = this.#child.stdout.pipeTo(
      new WritableStream({
        write: (chunk): void => {
          this.#started = true;
          for (const report of inbox.take(chunk)) {
            if ("input" in report) onInput(report.input);
            else this.#waiting.get(report.id)?.(report);
          }
        },
      }),
    ).catch(() => this.#kill());
    this.#ended = Promise.all([this.#child.status, new Response(this.#child.stderr).text(), reading]).then(
      ([{ code, signal }, said]) => {
        this.alive = false;
        const how = `${signal ?? `status ${code}`}${said && `: ${said.trim().slice(0, KEPT_STDERR)}`}`;
        for (const [id, settle] of this.#waiting) {
          settle({ id, failure: { found: `it crashed (${how})` } });
        }
        return how;
      },
    );
  }

  /** Without a context, for a method that takes none. */
  async ask(method: Method, deadline: Deadline | undefined, args: unknown[]): Promise<Reply> {
    deadline?.signal.throwIfAborted();
    const id = this.#issued++;
    const { promise, resolve } = Promise.withResolvers<Reply>();
    this.#waiting.set(id, resolve);
    const ms = deadline && deadline.remaining();
    this.#send({ id, method, args, ms });
    const patience = (ms ?? 0) + (this.#started ? OVERRUN_MS : START_MS);
    const reply = await new Deadline(patience, deadline?.signal).race(promise).catch(async (stop) => {
      this.#send({ cancel: id });
      // Input must not go on after a stop.
      if (!await new Deadline(UNWIND_MS).race(promise) && ACTING.has(method)) this.#kill();
      throw stop;
    }).finally(() => this.#waiting.delete(id));
    if (reply && !reply.failure) return reply;
    if (reply && this.alive) {
      const failure = reply.failure!;
      throw failure.noAnswer ? new NoAnswer(failure) : new AgentError(failure);
    }
    this.#kill();
    if (!reply && !ACTING.has(method)) {
      throw new NoAnswer("the system does not answer; the program may be stopped or busy");
    }
    const mend = ACTING.has(method) ? "Look before you repeat the action" : "Try again";
    throw new AgentError({
      goal: "use the desktop's driver",
      found: reply?.failure?.found ?? "it hung",
      hint: `A fresh one takes over. ${mend}.`,
    });
  }

  async close(): Promise<void> {
    this.#orders.close().catch(() => {});
    if (await new Deadline(CLOSE_MS).race(this.#ended) === undefined) this.#kill();
    await this.#ended;
  }

  #send(order: Order): void {
    // If it has ended, that settles the call.
    this.#orders.write(encode(order)).catch(() => {});
  }

  #kill(): void {
    if (this.alive) Promise.try(() => this.#child.kill("SIGKILL")).catch(() => {});
    this.alive = false;
  }
}
