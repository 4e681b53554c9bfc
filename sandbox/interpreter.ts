import { AgentError } from "../core/errors.ts";
import type { ToolHost } from "../tools/host.ts";
import type { NumberedRequest, ReplRequest, Reply } from "./protocol.ts";
import { Sandbox, type SandboxOptions } from "./sandbox.ts";
import { textSource } from "./sources.ts";

/** A guest that does not confirm an interruption within this time is in a loop that never yields. */
const GRACE_MS = 1000;

export interface Evaluation {
  /** The value as a person would read it; missing if the value is `undefined`. */
  text?: string;
  /** The last expression was a promise, which was awaited. */
  awaited: boolean;
}

/** A sandbox that evaluates entries one after another and keeps their bindings. */
export class Interpreter implements AsyncDisposable {
  /** Resolves with the reason when the sandbox has ended. The bindings are then lost. */
  readonly ended: Promise<unknown>;
  readonly #sandbox: Sandbox;
  readonly #stopper = new AbortController();
  readonly #requests = new TransformStream<NumberedRequest, NumberedRequest>();
  readonly #sender = this.#requests.writable.getWriter();
  readonly #replies = new Map<number, PromiseWithResolvers<Reply>>();
  readonly #entries = new Map<number, AbortController>();
  readonly #started = Promise.withResolvers<void>();
  #lastId = 0;
  #alive = true;

  constructor(private readonly host: ToolHost, options: Omit<SandboxOptions, "signal">) {
    this.#sandbox = new Sandbox(host, { ...options, signal: this.#stopper.signal });
    const requests = this.#requests.readable.getReader();
    this.ended = this.#sandbox.run({ args: [] }, {
      next: async () => {
        this.#started.resolve();
        return (await requests.read()).value!;
      },
      onReply: ({ id, ...reply }) => this.#replies.get(id)?.resolve(reply),
      onCall: (entry) => this.#entries.get(entry)?.signal,
    }).catch((error) => error).then((reason) => {
      this.#alive = false;
      this.#started.resolve();
      for (const { reject } of this.#replies.values()) reject(reason);
      return reason;
    });
  }

  get alive(): boolean {
    return this.#alive;
  }

  /** An abort ends this entry's calls, timers and loops. If the guest is stuck, the whole sandbox ends. */
  async evaluate(code: string, signal: AbortSignal): Promise<Evaluation> {
    const entry = this.#entries.size + 1;
    const stopper = new AbortController();
    this.#entries.set(entry, stopper);
    this.#sandbox.resetOutput();
    const source = textSource(`entry-${entry}`, code, this.host.cwd);
    const interrupted = Promise.withResolvers<Reply>();
    const interrupt = (): void => {
      stopper.abort(signal.reason);
      this.#interrupt(entry).then(() => interrupted.reject(signal.reason), interrupted.reject);
    };
    signal.addEventListener("abort", interrupt);
    try {
      const evaluating = this.#request({ type: "evaluate", entry, source });
      const { failure, result, awaited } = await Promise.race([evaluating, interrupted.promise]);
      if (signal.aborted) await interrupted.promise;
      if (failure) throw this.#sandbox.errorOf(failure);
      return { text: result ? this.#sandbox.resultOf(result).text : undefined, awaited: awaited === true };
    } catch (error) {
      // An entry that failed or was interrupted never reaches the line that releases a key.
      await this.host.releaseInput();
      // A result over the output limit ends the sandbox too.
      if (error === this.#sandbox.endReason) await this.ended;
      throw error;
    } finally {
      signal.removeEventListener("abort", interrupt);
    }
  }

  /** The property names at a dotted path from the global object. No code of the user's runs. */
  async namesAt(path: string[]): Promise<string[]> {
    const { names = [] } = await this.#request({ type: "names", path });
    return names.map(String);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#sandbox[Symbol.asyncDispose]();
    await this.ended;
  }

  async #interrupt(entry: number): Promise<void> {
    const stuck = new AgentError("Interrupted: the code was in a loop that never waits.", "stopped");
    await this.#started.promise;
    const timer = setTimeout(() => this.#stopper.abort(stuck), GRACE_MS);
    await this.#request({ type: "interrupt", entry }).finally(() => clearTimeout(timer));
  }

  async #request(request: ReplRequest): Promise<Reply> {
    if (!this.#alive) throw await this.ended;
    const id = ++this.#lastId;
    const reply = Promise.withResolvers<Reply>();
    this.#replies.set(id, reply);
    this.#sender.write({ ...request, id });
    return await reply.promise.finally(() => this.#replies.delete(id));
  }
}
