import type { NumberedRequest, PluginRequest, Reply } from "../../sandbox/protocol.ts";
import { Sandbox, type SandboxHost, type SandboxOptions } from "../../sandbox/sandbox.ts";

/** A plugin's sandbox process, which starts at once and serves one request at a time. */
export class Guest implements AsyncDisposable {
  readonly #sandbox: Sandbox;
  readonly #requests = new TransformStream<NumberedRequest<PluginRequest>, NumberedRequest<PluginRequest>>();
  readonly #sender = this.#requests.writable.getWriter();
  /** Resolves with the reason why the process has ended, and never rejects. */
  readonly #ended: Promise<unknown>;
  #reply?: PromiseWithResolvers<Reply>;
  #lastId = 0;
  #alive = true;

  constructor(host: SandboxHost, options: SandboxOptions) {
    this.#sandbox = new Sandbox(host, options);
    const requests = this.#requests.readable.getReader();
    this.#ended = this.#sandbox.run({ args: [], plugin: true }, {
      next: async () => (await requests.read()).value!,
      onReply: (reply) => {
        if (reply.id === this.#lastId) this.#reply?.resolve(reply);
      },
    }).catch((error) => error).then((reason) => {
      this.#alive = false;
      this.#reply?.reject(reason);
      return reason;
    });
  }

  get alive(): boolean {
    return this.#alive;
  }

  /** Returns the guest's response as JSON data. */
  async request(request: PluginRequest): Promise<unknown> {
    if (!this.#alive) throw await this.#ended;
    this.#sandbox.resetOutput();
    this.#reply = Promise.withResolvers<Reply>();
    this.#lastId++;
    this.#sender.write({ ...request, id: this.#lastId });
    const { failure, result } = await this.#reply.promise;
    if (failure) throw this.#sandbox.errorOf(failure);
    return result && this.#sandbox.resultOf(result).value;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#sandbox[Symbol.asyncDispose]();
    await this.#ended;
  }
}
