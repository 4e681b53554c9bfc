import { join } from "node:path";
import { byDeadline, type Context, contextFor, timeLeft, within } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { Lanes } from "../../core/keyed-queue.ts";
import { printable, quote } from "../../core/text.ts";
import type { Call } from "../../core/tool.ts";
import type { PluginRequest } from "../../sandbox/protocol.ts";
import { readScript } from "../../sandbox/sources.ts";
import type { PluginSource } from "../plugin.ts";
import { Access, type Errand, type Host } from "./access.ts";
import type { Definition } from "./definitions.ts";
import { Guest } from "./guest.ts";
import { readManifest } from "./manifest.ts";

export type TypeScriptSource = Extract<PluginSource, { kind: "typescript" }>;

const LOAD_MS = 30_000;
/** A deadline moves while a person is awaited, so it is looked at this often. */
const DEADLINE_POLL_MS = 250;

/**
 * Keeps a plugin's guest running, and gives it one call at a time. So the host, not the guest, knows
 * which call each request belongs to, and can end the guest without harm to another.
 */
export class Runner {
  readonly #access: Access;
  readonly #queue = new Lanes();
  readonly #closing = new AbortController();
  readonly #requests = new Set<Promise<unknown>>();
  #guest?: Guest;
  #listed: unknown;
  #errand?: Errand;

  constructor(
    private readonly source: TypeScriptSource,
    private readonly host: Host,
  ) {
    this.#access = new Access(source.name, source.grants, host);
  }

  /** What the guest says its tools are, unchecked. */
  list(signal: AbortSignal): Promise<unknown> {
    return this.#queue.run("", signal, async () => {
      await this.#started(signal);
      return this.#listed;
    });
  }

  invoke({ name, readOnly, timeout }: Definition, args: unknown, call: Call): Promise<unknown> {
    const allowed = Math.max(timeLeft(call), timeout);
    return this.#queue.run("", call.signal, async () => {
      const guest = await this.#started(call.signal);
      // Neither the wait for its turn nor the start counts against the call.
      call.deadline = performance.now() + allowed;
      const over = new AbortController();
      this.#errand = { call, readOnly, signal: AbortSignal.any([call.signal, over.signal]) };
      try {
        const request: PluginRequest = { type: "invoke", tool: name, args, dryRun: call.dryRun };
        return await this.#ask(guest, request, call, `finish ${this.source.name}__${name}`);
      } finally {
        this.#errand = undefined;
        over.abort(new AgentError("Cannot go on: the tool has ended. Await each call.", "stopped"));
        await Promise.allSettled(this.#requests);
        // A timer that a dry run left behind must not fire during a real call.
        if (call.dryRun && !this.host.options.dryRun) await this.#end();
      }
    });
  }

  async close(): Promise<void> {
    this.#closing.abort(new AgentError("Cannot go on: the plugin is closed.", "stopped"));
    await this.#queue.run("", new AbortController().signal, () => this.#end());
  }

  async #started(signal: AbortSignal): Promise<Guest> {
    if (this.#guest?.alive) return this.#guest;
    await this.#end();
    const { host: { session, options }, source: { name } } = this;
    const { module } = await readManifest(this.source.folder);
    const folder = await Deno.realPath(this.source.folder);
    const source = await readScript(join(folder, module), folder);
    this.#closing.signal.throwIfAborted();
    const guest = this.#guest = new Guest({
      cwd: folder,
      permissions: this.#access.permissions,
      signal: session.signal,
      redact: session.redact,
      call: <Result>(tool: string, args: object, own?: { signal?: AbortSignal }) =>
        this.#serve(tool, args, own?.signal) as Promise<Result>,
    }, {
      signal: this.#closing.signal,
      limits: options.limits,
      importFolder: folder,
      onOutput: (_, text) => options.onNotice?.(printable(text).replace(/^/gm, `[${name}] `)),
    });
    try {
      const goal = `load the plugin ${quote(name)}`;
      this.#listed = await this.#ask(guest, { type: "load", source }, contextFor(LOAD_MS, signal), goal);
      return guest;
    } catch (error) {
      await this.#end();
      throw error;
    }
  }

  #serve(tool: string, args: object, ended?: AbortSignal): Promise<unknown> {
    const errand = this.#errand &&
      { ...this.#errand, signal: AbortSignal.any([this.#errand.signal, ...ended ? [ended] : []]) };
    const request = this.#access.call(tool, args, errand).finally(() => this.#requests.delete(request));
    this.#requests.add(request);
    return request;
  }

  /** A guest that is cut short is ended, as nothing else stops a loop. One whose tool throws lives on. */
  async #ask(guest: Guest, request: PluginRequest, context: Context, goal: string): Promise<unknown> {
    const work = guest.request(request);
    const settled = work.then(() => true, () => true);
    try {
      while (!await byDeadline(within(context, DEADLINE_POLL_MS), settled)) {
        if (timeLeft(context) > 0) continue;
        throw new AgentError(
          `Cannot ${goal}: it had not ended in time and was stopped. Look for an endless wait, or raise the timeout.`,
          "timeout",
        );
      }
    } catch (error) {
      await this.#end();
      throw error;
    }
    return await work.catch((error) => {
      if (!(error instanceof AgentError) || error.code === "stopped") throw error;
      const own = error.message.replace(/^Cannot finish the (code|script): /, "");
      throw new AgentError(own.startsWith("Cannot ") ? own : `Cannot ${goal}: ${own}`, error.code);
    });
  }

  async #end(): Promise<void> {
    const guest = this.#guest;
    this.#guest = undefined;
    await guest?.[Symbol.asyncDispose]();
  }
}
