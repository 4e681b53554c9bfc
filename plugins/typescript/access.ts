/**
 * Serves the calls of a plugin's `agent` object through the session's gate, under the plugin's own grants.
 */
import { z } from "zod";
import { AgentError, type Reason } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { Confirm } from "../../runtime/confirm-and-pace.ts";
import { type Grants, Permissions } from "../../runtime/permissions.ts";
import { PERMIT_REQUEST } from "../../sandbox/protocol.ts";
import type { ToolHost } from "../../tools/host.ts";
import { builtInTools } from "../../tools/table.ts";
import type { CompositeCall } from "../../tools/tool.ts";
import type { PluginOptions } from "../plugin.ts";

/** The call of a plugin's tool, on whose behalf the plugin makes calls of its own. */
export interface Invocation {
  call: CompositeCall;
  readOnly: boolean;
  /** This signal aborts when the call has ended. */
  signal: AbortSignal;
}

/** The request that `context.permit` sends. It asks about the plugin's grants, and is not a tool call. */
const permitRequest = z.strictObject({ kind: z.enum(["read", "write"]), path: z.string() });

export class Access {
  /** The session's tools as the plugin calls them. */
  readonly host: ToolHost;

  constructor(
    private readonly plugin: { name: string; grants: Grants },
    session: ToolHost,
    private readonly options: PluginOptions,
  ) {
    const rules = { allow: plugin.grants, deny: options.deny };
    this.host = session.withCaller({
      permissions: new Permissions(rules, session.cwd, { protect: options.protect }),
    });
  }

  async call(name: string, args: object, invocation?: Invocation): Promise<unknown> {
    const refusal = (reason: Reason): AgentError =>
      new AgentError({
        goal: `call ${quote(name)} from the plugin ${quote(this.plugin.name)}`,
        ...reason,
        code: "denied",
      });
    if (!invocation) {
      throw refusal({ found: "none of its tools is running", hint: "Use agent only inside a tool's run." });
    }
    if (name === PERMIT_REQUEST) return await this.#explainingDenials(this.#permit(args));
    const tool = builtInTools.find((tool) => tool.name === name);
    if (!tool) {
      throw refusal({
        found: "a plugin uses only built-in tools",
        hint: "Call the other one from a script.",
      });
    }
    const { call, readOnly, signal } = invocation;
    // We cannot tell whether a program changes anything, so a readOnly tool may run one. Only a dry run skips
    // it.
    if (readOnly && tool.effect === "change" && tool.surface !== "programs") {
      throw refusal({ found: "the running tool is marked readOnly", hint: "Remove that mark." });
    }
    const { chosenByModel, confirm: askUser = this.options.confirm } = call.nestedOptions;
    let confirm: Confirm | undefined;
    if (askUser) {
      confirm = (question, signal) => askUser(`${question}\n  (for the plugin ${this.plugin.name})`, signal);
    }
    const options = { signal, confirm, chosenByModel, dryRun: call.dryRun, origin: "plugin" } as const;
    // A key that the plugin leaves down is its caller's, and so is released when that caller fails.
    const host = this.host.withCaller({ inputOwner: call.host.inputOwner });
    return await this.#explainingDenials(host.callByName(name, args, options));
  }

  /** Checks that a path and all below it are granted, and returns its real path. */
  async #permit(args: object): Promise<string> {
    const request = permitRequest.safeParse(args).data;
    if (!request) {
      const hint = 'Write context.permit("read", path) or context.permit("write", path).';
      throw new AgentError({ goal: "check a path", found: "the kind or the path is not valid", hint });
    }
    const { permissions } = this.host;
    return await permissions.tree(request.kind, await permissions.path(request.kind, request.path));
  }

  /**
   * Rewrites a denial. The missing grant is the plugin's, so the flag that the error names would not help.
   */
  async #explainingDenials<T>(work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof AgentError) || !error.permission) throw error;
      throw error.with({
        found: `the plugin ${quote(this.plugin.name)} is not approved for it`,
        hint: 'List it under "permissions" in its plugin.json, and install it again.',
      });
    }
  }
}
