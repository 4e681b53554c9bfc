import { z } from "zod";
import { timeLeft } from "../../core/deadline.ts";
import { AgentError, hasCode } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { type Call, readTool, type Tool } from "../../core/tool.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import type { Confirm } from "../../runtime/confirm-and-pace.ts";
import { Gate } from "../../runtime/gate.ts";
import type { Recorder } from "../../runtime/journal/recorder.ts";
import { type Grants, Permissions } from "../../runtime/permissions.ts";
import type { Session, SessionOptions } from "../../session/session.ts";

/** The session that a plugin serves, the options that it was opened with, and its journal. */
export interface Host {
  session: Session;
  options: SessionOptions;
  recorder?: Recorder;
}

/** The call of a plugin's tool, on whose behalf the plugin's own calls are made. */
export interface Errand {
  call: Call;
  readOnly: boolean;
  /** Aborted when that call is over. */
  signal: AbortSignal;
}

const permit = readTool({
  name: "plugin_permit",
  description: "Check that a path and all below it are granted, and give its real path.",
  input: z.strictObject({ kind: z.enum(["read", "write"]), path: z.string() }),
  run: async ({ kind, path }, { permissions }) => permissions.tree(kind, await permissions.path(kind, path)),
});

/** The built-in tools, but for those that would make calls under the session's grants. */
async function pluginTools(): Promise<Tool[]> {
  return [...(await import("../../tools/table.ts")).tools.filter((tool) => !tool.composite), permit];
}

/** Stops a call's clock while a person is awaited. */
async function offClock<T>(call: Call, work: () => Promise<T>): Promise<T> {
  const left = timeLeft(call);
  if (left === Infinity) return await work();
  call.deadline = Infinity;
  try {
    return await work();
  } finally {
    call.deadline = performance.now() + left;
  }
}

/** What stands behind a plugin's `agent`: a gate with the plugin's grants, and the session's brakes and journal. */
export class Access {
  readonly permissions: Permissions;
  #gate?: Gate;
  #desktop?: Desktop;

  constructor(
    private readonly name: string,
    grants: Grants,
    private readonly host: Host,
  ) {
    const { options, session } = host;
    const rules = { allow: grants, deny: options.permissions?.deny };
    this.permissions = new Permissions(rules, session.cwd, { protect: options.protect });
  }

  async call(name: string, args: object, errand?: Errand): Promise<unknown> {
    const refuse = (why: string): never => {
      throw new AgentError(
        `Cannot call ${quote(name)} from the plugin ${quote(this.name)}: ${why}`,
        "denied",
      );
    };
    if (!errand) return refuse("none of its tools is running. Use agent only inside a tool's run.");
    const { call, readOnly, signal } = errand;
    const tool = (await pluginTools()).find((tool) => tool.name === name);
    if (!tool) return refuse("a plugin uses only built-in tools. Call the other one from a script.");
    // Whether a program changes anything cannot be seen from here, so only a dry run holds it back.
    if (readOnly && tool.effect === "change" && name !== "shell_run") {
      refuse("the running tool is marked readOnly. Remove that mark.");
    }
    const ask = call.options.confirm ?? this.host.options.confirm;
    const confirm: Confirm | undefined = ask &&
      ((question, signal) =>
        offClock(call, () => ask(`${question}\n  (for the plugin ${this.name})`, signal)));
    try {
      this.#gate ??= this.#openGate(call);
      return await this.#gate.call(name, args, { signal, confirm, dryRun: call.dryRun });
    } catch (error) {
      if (!hasCode(error, "denied")) throw error;
      // The flag that the gate names would not help.
      const found = `the plugin ${quote(this.name)} is not approved for it. ` +
        'List it under "permissions" in its plugin.json, and install it again.';
      throw new AgentError(error.message.replace(/it is not granted\. Add .*/, () => found), "denied");
    }
  }

  #openGate(call: Call): Gate {
    const { secrets, footprint, controls, cwd, childEnv } = call;
    const { permissions, host: { options, recorder } } = this;
    const desktop = async (): Promise<Desktop> => {
      const [shared, { PluginDesktop }] = await Promise.all([call.desktop(), import("./desktop.ts")]);
      return this.#desktop ??= new PluginDesktop(shared, permissions);
    };
    const model: Call["model"] = () => permissions.require("model").then(call.model);
    return new Gate({
      ...options,
      recorder,
      inner: true,
      tools: pluginTools,
      services: { permissions, secrets, footprint, controls, cwd, childEnv, desktop, model },
      unpaused: async (own) => await this.#desktop?.pause.over(own) ?? false,
    });
  }
}
