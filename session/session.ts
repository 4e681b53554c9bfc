import { AgentError } from "../core/errors.ts";
import type { Tool } from "../core/tool.ts";
import type { Desktop } from "../desktop/desktop.ts";
import type { SightOptions } from "../desktop/vision/vision.ts";
import type { Model } from "../model/client.ts";
import type { Hub } from "../plugins/hub.ts";
import type { McpServer, ModelSettings, ScriptLimits } from "../runtime/config/config.ts";
import type { BrakeOptions } from "../runtime/confirm-and-pace.ts";
import { type ControlOptions, Controls } from "../runtime/control-policy.ts";
import { Footprint } from "../runtime/created-files.ts";
import { withoutCredentials } from "../runtime/environment.ts";
import { type CallOptions, Gate } from "../runtime/gate.ts";
import { Recorder } from "../runtime/journal/recorder.ts";
import { Permissions, type Rules } from "../runtime/permissions.ts";
import { Secrets } from "../runtime/secrets.ts";

type Guards = NonNullable<ConstructorParameters<typeof Permissions>[2]>;

export interface SessionOptions extends BrakeOptions, Pick<Guards, "ask" | "protect"> {
  /** For `agent.do` and `agent.extract`, which also need a `model` grant. */
  model?: ModelSettings;
  /** Variables that no started program inherits, besides those named like keys or tokens. */
  hiddenEnv?: string[];
  /** Records the run, and keeps the files that it replaces. Without it nothing is stored. */
  journal?: { command: string; maxBytes?: number };
  /** Adds to the journal a picture of what each action acts on. */
  trace?: boolean;
  /** Limits controls by name, and adds to those that need a yes. */
  controls?: ControlOptions;
  /** The global chords that stop the run, and that pause and resume it. */
  hotkeys?: { stop?: string; pause?: string };
  /** The order of the ways to find an element, and how often a wait by sight looks at a still screen. */
  sight?: SightOptions;
  /** Receives what a person should know meanwhile, such as that the run is paused. */
  onNotice?(line: string): void;
  /** For the scripts of `run_script` and of plugins. */
  limits?: ScriptLimits;
  /** Each starts on first use, and needs a `plugin` grant. */
  plugins?: {
    servers?: McpServer[];
    /** Milliseconds that an MCP request may go without an answer or progress; 60000 by default. */
    timeout?: number;
    /** Adds those of `agent plugin install`. */
    installed?: boolean;
  };
  /** Nothing is granted by default. */
  permissions?: Rules;
  /** Another session's grants, in place of `permissions`. Their paths are not resolved anew. */
  inherited?: Permissions;
  /** Where relative paths start; by default the working folder. */
  cwd?: string;
  /** Milliseconds for a call that gives no `timeout` of its own; 15000 by default. */
  timeout?: number;
  /** Works on a private headless desktop, which starts on first use (Linux). */
  virtual?: boolean;
  /** Receives one `[ACTION] …` line for each finished change. */
  onAction?(line: string): void;
}

/** The tools behind one gate, with one set of grants and one desktop. */
export interface Session extends AsyncDisposable {
  readonly permissions: Permissions;
  readonly cwd: string;
  /** Names this run in the journal. */
  readonly runId: string;
  readonly dryRun: boolean;
  readonly recorder?: Pick<Recorder, "job" | "recalled">;
  /** Aborted when the session is stopped or closed. */
  readonly signal: AbortSignal;
  call<Result = void>(tool: string, args: object, options?: Partial<CallOptions>): Promise<Result>;
  /** All tools, which starts the granted plugins. With a name, only the plugin that it belongs to is started. */
  tools(name?: string): Promise<Tool[]>;
  /** The session's desktop, for commands that diagnose it. Everything else calls a tool. */
  desktop(): Promise<Desktop>;
  /** The model that the user set. Each request needs the grant, and gets a row in the journal. */
  model(): Promise<Model>;
  /** The environment of the session's desktop, without keys and secrets. Use it with `clearEnv`. */
  childEnv(): Promise<Record<string, string>>;
  /** Aborts every call, now and later. A string becomes the message of a "stopped" error. */
  stop(reason?: string | AgentError): void;
  /** Hides passwords and the values of `agent.secret` in a text. */
  redact(text: string): string;
  /**
   * Stops, waits for the calls to unwind so that keys are released, ends the plugins and frees the desktop.
   * The journal records `error` as how the run ended, and secrets are taken out of its message.
   */
  close(error?: unknown): Promise<void>;
}

interface Closable {
  close(): Promise<void>;
}

interface OnDemand<T> extends Closable {
  get(): Promise<T>;
  /** The resource, if it has been opened. */
  opened(): Promise<T | undefined>;
}

/** A resource that opens on first use. A failed opening is tried again at the next use. */
function onDemand<T extends Closable>(open: () => Promise<T>): OnDemand<T> {
  let opening: Promise<T> | undefined;
  const opened = async (): Promise<T | undefined> => await opening?.catch(() => undefined);
  return {
    opened,
    get: () =>
      opening ??= open().catch((error) => {
        opening = undefined;
        throw error;
      }),
    close: async () => await (await opened())?.close(),
  };
}

/** Cheap: the tool table and the desktop load when a call first needs them. */
export function openSession(options: SessionOptions = {}): Session {
  const cwd = Deno.realPathSync(options.cwd ?? Deno.cwd());
  const { ask, protect } = options;
  const permissions: Permissions = options.inherited ?? new Permissions(options.permissions, cwd, {
    ask: ask && ((...question) => gate.offClock(async () => await ask(...question))),
    protect,
  });
  const runId = crypto.randomUUID().slice(0, 8);
  const secrets = new Secrets();
  const onNotice = options.onNotice && ((line: string): void => options.onNotice?.(secrets.redact(line)));
  const recorder = options.journal &&
    new Recorder({ ...options.journal, id: runId, cwd, dryRun: Boolean(options.dryRun), secrets, onNotice });
  const stopper = new AbortController();
  const running = new Set<Promise<unknown>>();
  let closing: Promise<void> | undefined;

  const hiddenEnv = [
    ...options.hiddenEnv ?? [],
    ...options.model?.apiKeyEnv ? [options.model.apiKeyEnv] : [],
  ];
  let opened: Model | undefined;
  const model = async (): Promise<Model> => {
    const { Model } = await import("../model/client.ts");
    return opened ??= new Model(options.model, { permissions, secrets, recorder });
  };
  const virtual = onDemand(async () => {
    if (Deno.build.os !== "linux") {
      throw new AgentError("Cannot use --virtual: only Linux has it. Leave it out.", "usage");
    }
    const { startVirtualDesktop } = await import("../ffi/linux/virtual.ts");
    return await startVirtualDesktop(withoutCredentials(Deno.env.toObject(), hiddenEnv));
  });
  const childEnv = async (): Promise<Record<string, string>> => {
    stopper.signal.throwIfAborted();
    const env = options.virtual ? (await virtual.get()).env : Deno.env.toObject();
    return withoutCredentials(env, [...hiddenEnv, ...secrets.variables]);
  };
  const desktop = onDemand(async (): Promise<Desktop> => {
    const [env, { openDesktop }] = await Promise.all([childEnv(), import("../desktop/open.ts")]);
    return await openDesktop({
      env,
      permissions,
      stop,
      hotkeys: options.hotkeys,
      sight: options.sight,
      onNotice,
    });
  });
  /** Loaded once, so that calls leave the wait for it in the order they came. */
  let builtIn: Promise<Tool[]> | undefined;
  const hub: OnDemand<Hub> = onDemand(async () =>
    new (await import("../plugins/hub.ts")).Hub(options, session, secrets, recorder)
  );
  const tools = (name?: string, signal?: AbortSignal): Promise<Tool[]> => {
    if (name?.includes("__")) return hub.get().then((hub) => hub.toolsBeside(name, signal));
    builtIn ??= Promise.all([import("../tools/table.ts"), import("../plugins/tools.ts")]).then((
      [{ tools, scriptTool, taskTools }, { browsingTools }],
    ) => [
      ...tools,
      scriptTool(() => session, options.limits),
      ...taskTools(() => session, Boolean(options.model?.name)),
      ...browsingTools(hub.get),
    ]);
    if (name !== undefined) return builtIn;
    return Promise.all([builtIn, hub.get().then((hub) => hub.allTools())]).then((lists) => lists.flat());
  };
  const gate: Gate = new Gate({
    ...options,
    recorder,
    tools,
    services: {
      permissions,
      secrets,
      footprint: new Footprint(),
      controls: new Controls(options.controls),
      trace: options.trace,
      cwd,
      childEnv,
      model,
      desktop: desktop.get,
    },
    unpaused: async (call) => await (await desktop.opened())?.pause.over(call) ?? false,
  });

  function stop(reason: string | AgentError = "Stopped."): void {
    stopper.abort(typeof reason === "string" ? new AgentError(reason, "stopped") : reason);
  }

  async function release(error: unknown): Promise<void> {
    stop("Cannot go on: the session is closed.");
    await Promise.allSettled(running);
    try {
      await hub.close();
      await desktop.close();
    } finally {
      await Promise.all([virtual.close(), recorder?.close(secrets.redactError(error))]);
    }
  }

  const close = (error?: unknown): Promise<void> => closing ??= release(error);

  const session: Session = {
    permissions,
    cwd,
    runId,
    recorder,
    dryRun: Boolean(options.dryRun),
    model,
    redact: (text) => secrets.redact(text),
    signal: stopper.signal,
    async call<Result>(tool: string, args: object, { signal, ...rest }: Partial<CallOptions> = {}) {
      const work = gate.call(tool, args, {
        ...rest,
        signal: signal ? AbortSignal.any([stopper.signal, signal]) : stopper.signal,
      });
      running.add(work);
      try {
        return await work as Result;
      } catch (error) {
        // A script that held a key may never reach the line that lets it go.
        await (await desktop.opened())?.release();
        throw error;
      } finally {
        running.delete(work);
      }
    },
    tools,
    desktop: desktop.get,
    childEnv,
    stop,
    close,
    [Symbol.asyncDispose]: close,
  };
  return session;
}
