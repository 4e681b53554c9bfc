import { join } from "node:path";
import { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { KeyedQueue } from "../../core/keyed-queue.ts";
import { printable, quote } from "../../core/text.ts";
import type { PluginRequest } from "../../sandbox/protocol.ts";
import { readScript } from "../../sandbox/sources.ts";
import type { ToolHost } from "../../tools/host.ts";
import type { CompositeCall } from "../../tools/tool.ts";
import type { PluginOptions, PluginSource } from "../plugin.ts";
import { Access, type Invocation } from "./access.ts";
import type { Definition } from "./definitions.ts";
import { Guest } from "./guest.ts";
import { readManifest } from "./manifest.ts";

export type TypeScriptSource = Extract<PluginSource, { kind: "typescript" }>;

const LOAD_TIMEOUT_MS = 30_000;

/** The session that a plugin serves, and what that session tells its plugins. */
export interface Host {
  session: ToolHost;
  options: PluginOptions;
}

/**
 * Keeps a plugin's guest process running, and gives it one call at a time. The host thus knows which call
 * each of the guest's requests belongs to, and can end the guest without harming another call.
 */
export class Runner {
  readonly #access: Access;
  readonly #queue = new KeyedQueue();
  readonly #closing = new AbortController();
  readonly #pendingCalls = new Set<Promise<unknown>>();
  #guest?: Guest;
  #rawDefinitions: unknown;
  #invocation?: Invocation;

  constructor(
    private readonly source: TypeScriptSource,
    private readonly host: Host,
  ) {
    this.#access = new Access(source, host.session, host.options);
  }

  /** Returns the tool definitions that the guest reports, before validation. */
  list(signal: AbortSignal): Promise<unknown> {
    return this.#queue.run("", signal, async () => {
      await this.#ensureGuest(signal);
      return this.#rawDefinitions;
    });
  }

  async invoke({ name, readOnly }: Definition, args: unknown, call: CompositeCall): Promise<unknown> {
    const { deadline, dryRun } = call;
    // Neither the wait in the queue nor the start of the guest counts against the call.
    using waiting = new DisposableStack();
    waiting.use(deadline.pause());
    return await this.#queue.run("", deadline.signal, async () => {
      const guest = await this.#ensureGuest(deadline.signal);
      waiting.dispose();
      const finished = new AbortController();
      this.#invocation = { call, readOnly, signal: AbortSignal.any([deadline.signal, finished.signal]) };
      let failed = true;
      try {
        const request: PluginRequest = { type: "invoke", tool: name, args, dryRun };
        const result = await this.#request(guest, request, deadline, `finish ${this.source.name}__${name}`);
        failed = false;
        return result;
      } finally {
        this.#invocation = undefined;
        finished.abort(
          new AgentError({
            goal: "go on",
            found: "the tool has ended",
            hint: "Await each call.",
            code: "stopped",
          }),
        );
        await Promise.allSettled(this.#pendingCalls);
        if (failed) await call.host.releaseInput();
        // A timer that a dry run left behind must not fire during a real call.
        if (dryRun && !this.host.session.dryRun) await this.#endGuest();
      }
    });
  }

  async close(): Promise<void> {
    this.#closing.abort(new AgentError({ goal: "go on", found: "the plugin is closed", code: "stopped" }));
    await this.#queue.run("", new AbortController().signal, () => this.#endGuest());
  }

  async #ensureGuest(signal: AbortSignal): Promise<Guest> {
    if (this.#guest?.alive) return this.#guest;
    await this.#endGuest();
    const { host: { options }, source: { name } } = this;
    const { module } = await readManifest(this.source.folder);
    const folder = await Deno.realPath(this.source.folder);
    const source = await readScript(join(folder, module), folder);
    this.#closing.signal.throwIfAborted();
    const guest = new Guest({
      ...this.#access.host,
      cwd: folder,
      callByName: (tool, args, options) => this.#serve(tool, args, options?.signal),
    }, {
      signal: this.#closing.signal,
      limits: options.limits,
      importFolder: folder,
      onOutput: (_, text) => options.onNotice?.(printable(text).replace(/^/gm, `[${name}] `)),
    });
    this.#guest = guest;
    try {
      const goal = `load the plugin ${quote(name)}`;
      this.#rawDefinitions = await this.#request(
        guest,
        { type: "load", source },
        new Deadline(LOAD_TIMEOUT_MS, signal),
        goal,
      );
      return guest;
    } catch (error) {
      await this.#endGuest();
      throw error;
    }
  }

  #serve(tool: string, args: object, ended?: AbortSignal): Promise<unknown> {
    let invocation = this.#invocation;
    if (invocation && ended) {
      invocation = { ...invocation, signal: AbortSignal.any([invocation.signal, ended]) };
    }
    const request = this.#access.call(tool, args, invocation).finally(() =>
      this.#pendingCalls.delete(request)
    );
    this.#pendingCalls.add(request);
    return request;
  }

  /**
   * Ends the guest at a timeout or a stop, since nothing else stops a loop. A guest whose tool throws keeps
   * running.
   */
  async #request(guest: Guest, request: PluginRequest, deadline: Deadline, goal: string): Promise<unknown> {
    const work = guest.request(request);
    const settled = work.then(() => true, () => true);
    try {
      if (!await deadline.race(settled)) {
        const found = "it had not ended in time and was stopped";
        throw new AgentError({
          goal,
          found,
          hint: "Look for an endless wait, or raise the timeout.",
          code: "timeout",
        });
      }
    } catch (error) {
      await this.#endGuest();
      throw error;
    }
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof AgentError) || error.code === "stopped") throw error;
      // When the guest itself has ended, the sandbox's error knows only of "the code".
      if (!guest.alive) throw error.with({ goal });
      // The text that a plugin gives to `context.fail` is its author's, who may have written a whole
      // sentence.
      const namesGoal = error.goal !== undefined || error.found.startsWith("Cannot ");
      throw namesGoal ? error : error.with({ goal });
    }
  }

  async #endGuest(): Promise<void> {
    const guest = this.#guest;
    this.#guest = undefined;
    await guest?.[Symbol.asyncDispose]();
  }
}
