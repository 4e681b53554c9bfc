/** Builds one run: joins the tools, the gate, the grants, the desktop, the model and the plugins. */
import { formatAction } from "../core/action.ts";
import { Deadline } from "../core/deadline.ts";
import { AgentError } from "../core/errors.ts";
import { approves } from "../core/risk.ts";
import { DEFAULT_TIMEOUT_MS, waitsFor } from "../core/timing.ts";
import type { SharedDesktop } from "../desktop/shared.ts";
import type { Model } from "../model/client.ts";
import type { Hub } from "../plugins/hub.ts";
import { isPluginToolName } from "../plugins/plugin.ts";
import type { Confirm } from "../runtime/confirm-and-pace.ts";
import { ControlPolicy } from "../runtime/control-policy.ts";
import { CreatedFiles } from "../runtime/created-files.ts";
import { type CallOptions, Gate } from "../runtime/gate.ts";
import { Recorder } from "../runtime/journal/recorder.ts";
import { Permissions } from "../runtime/permissions.ts";
import { Secrets } from "../runtime/secrets.ts";
import { findTool } from "../runtime/validate.ts";
import { Activity } from "../tools/activity.ts";
import type { Caller, ToolHost } from "../tools/host.ts";
import { callParts, partsOf } from "../tools/parts.ts";
import type { FullCall, Tool } from "../tools/tool.ts";
import { DesktopHolder } from "./desktop-holder.ts";
import { desktopFor, equip, type Services } from "./equip.ts";
import { Lazy } from "./lazy.ts";
import type { SessionOptions } from "./options.ts";

/** A script that reads the same thing in a loop gets its notice once. */
function withoutRepeats(onNotice: (line: string) => void): (line: string) => void {
  let previous: string | undefined;
  return (line) => {
    if (line !== previous) onNotice(line);
    previous = line;
  };
}

/** The tools behind one gate, with one set of grants and one desktop. */
export interface Session extends ToolHost, AsyncDisposable {
  readonly recorder?: Pick<Recorder, "job" | "copyResumedStep" | "redact">;
  /** The desktop without the gate, for the front ends that only watch it: doctor, recorder and inspector. */
  desktop(): Promise<SharedDesktop>;
  /** Says that the desktop is likely to be used soon, so that it can be connected to meanwhile. */
  expectDesktop(): void;
  /** The environment that a program on that desktop gets. */
  desktopEnv(): Promise<Record<string, string>>;
  /** Asks the person at the desktop, in a way that no input of Deskhand's can answer. */
  askOnDesktop: Confirm;
  /** The model that the user set. Each request needs the grant, and gets a row in the journal. */
  model(): Promise<Model>;
  /** Aborts every call, now and later. A string becomes the message of a "stopped" error. */
  stop(reason?: string | AgentError): void;
  /** Masks passwords and the values of `agent.secret` in a text. */
  redact(text: string): string;
  /**
   * Stops, waits for the calls to unwind so that keys are released, ends the plugins and frees the desktop.
   * The journal records `error` as how the run ended, and secrets are taken out of its message.
   */
  close(error?: unknown): Promise<void>;
}

/**
 * Opening is cheap: the tool table, the desktop, the model and the plugins load when a call first needs them.
 * `inherited` is another session's grants, in place of `options.permissions`. Its paths are not resolved anew.
 * `keptDesktop` is used in place of a desktop of the session's own, and stays open when the session closes.
 */
export function openSession(
  options: SessionOptions & { keptDesktop?: DesktopHolder } = {},
  inherited?: Permissions,
): Session {
  const { ask, protect, journal, timeout = DEFAULT_TIMEOUT_MS } = options;
  const cwd = Deno.realPathSync(options.cwd ?? Deno.cwd());
  const runId = crypto.randomUUID().slice(0, 8);
  const dryRun = Boolean(options.dryRun);
  const waits = waitsFor(timeout);
  const secrets = new Secrets();
  const createdFiles = new CreatedFiles();
  const stopper = new AbortController();
  const onNotice = options.onNotice && ((line: string): void => options.onNotice?.(secrets.redact(line)));
  const permissions = inherited ?? new Permissions(options.permissions, cwd, {
    ask: ask && ((question) => gate.waitForPerson(() => ask(question))),
    protect,
  });
  const recorder = journal &&
    new Recorder({ ...journal, id: runId, cwd, dryRun, secrets, onNotice, tools: ownTools });
  const gate: Gate = new Gate({
    secrets,
    createdFiles,
    recorder,
    timeout,
    dryRun,
    pace: options.pace,
    yes: options.yes,
    confirm: options.confirm,
    waitWhilePaused: async (deadline) =>
      await (await desktop.ifOpened())?.pause.waitUntilOver(deadline) ?? false,
    onAction: (event) => options.onAction?.(formatAction(event)),
  });

  function stop(reason: string | AgentError = "Stopped."): void {
    stopper.abort(typeof reason === "string" ? new AgentError(reason, "stopped") : reason);
  }

  const hiddenEnv = [...options.hiddenEnv ?? []];
  if (options.model?.apiKeyEnv) hiddenEnv.push(options.model.apiKeyEnv);

  const holder = options.keptDesktop ?? new DesktopHolder(options.virtual);
  const { desktop } = holder;
  holder.user = {
    hiddenEnv: () => [...hiddenEnv, ...secrets.variables],
    stop,
    onNotice,
    waitForPerson: (wait) => gate.waitForPerson(wait),
    hotkeys: options.hotkeys,
    sight: options.sight,
  };

  async function childEnv(): Promise<Record<string, string>> {
    stopper.signal.throwIfAborted();
    return await holder.env();
  }

  let openedModel: Model | undefined;
  async function model(): Promise<Model> {
    const { Model } = await import("../model/client.ts");
    openedModel ??= new Model(options.model, { permissions, secrets, recorder });
    return openedModel;
  }

  const hub = new Lazy(async (): Promise<Hub> => {
    const { Hub } = await import("../plugins/hub.ts");
    const { confirm, limits, plugins } = options;
    const yes = approves(options.yes, "plugin");
    const deny = permissions.denied();
    return new Hub(session, { ...plugins, yes, confirm, limits, deny, protect, onNotice, childEnv });
  });

  let loadingOwnTools: Promise<Tool[]> | undefined;
  /** All tools but the plugins'. Every call awaits the same promise, so calls keep the order they came in. */
  function ownTools(): Promise<Tool[]> {
    loadingOwnTools ??= import("./tools.ts").then(({ sessionTools }) =>
      sessionTools({
        timeout,
        limits: options.limits,
        model,
        modelIsSet: Boolean(options.model?.name),
        hub: () => hub.get(),
      })
    );
    return loadingOwnTools;
  }

  async function tools(name?: string, signal?: AbortSignal): Promise<Tool[]> {
    if (name === undefined) {
      return (await Promise.all([ownTools(), hub.get().then((opened) => opened.allTools())])).flat();
    }
    return isPluginToolName(name) ? await (await hub.get()).toolsOfOwner(name, signal) : await ownTools();
  }

  const services: Services = {
    createdFiles,
    controls: new ControlPolicy(options.controls),
    trace: options.trace,
    onNotice: onNotice && withoutRepeats(onNotice),
    childEnv,
    desktop: () => desktop.get(),
    model,
  };
  const runningCalls = new Set<Promise<unknown>>();

  function hostFor(caller: Caller): ToolHost {
    async function passGate(name: string, input: object, options: CallOptions): Promise<unknown> {
      const tool = findTool(await tools(name, options.signal), name);
      const parts = partsOf(tool, input);
      if (parts) {
        const pause = { pauseMs: waits.effectOfEnter, signal: options.signal };
        return await callParts(parts, (args) => passGate(name, args, options), pause);
      }
      const isOnDesktop = tool.surface === "desktop";
      if (isOnDesktop && options.beforeDesktopCall) await options.beforeDesktopCall(tool, input);
      const failsFast = isOnDesktop && Boolean(options.readByModel) && !tool.asserts &&
        Object(input).timeout === undefined;
      const call = (): Promise<unknown> =>
        gate.call<FullCall>({
          tool,
          input,
          equip: (call) => equip(call, { host, services, options, failsFast }),
          givesUp: failsFast
            ? async (call) => await (await call.desktop()).givesUp(call.deadline)
            : undefined,
        }, options);
      try {
        return await (isOnDesktop ? caller.activity.follow(tool, input, call) : call());
      } catch (error) {
        // The call may have failed halfway through its input, or its caller may hold a key for it.
        if (isOnDesktop) await host.releaseInput();
        throw error;
      }
    }
    /** Runs work that ends when the session is stopped, and that the session waits for before it closes. */
    function track<T>(own: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
      const signal = own ? AbortSignal.any([stopper.signal, own]) : stopper.signal;
      const call = work(signal).finally(() => runningCalls.delete(call));
      runningCalls.add(call);
      return call;
    }
    function callByName(name: string, args: object, options: Partial<CallOptions> = {}): Promise<unknown> {
      return track(options.signal, (signal) => passGate(name, args, { ...options, signal }));
    }
    const host: ToolHost = {
      ...caller,
      cwd,
      runId,
      hasJournal: recorder !== undefined,
      dryRun,
      secrets,
      waits,
      signal: stopper.signal,
      call: callByName as ToolHost["call"],
      callByName,
      observe: (read, own) =>
        track(own, async (signal) => {
          signal.throwIfAborted();
          const view = desktopFor(await services.desktop(), host, services, { dryRun, failsFast: false });
          return await read(view, new Deadline(waits.observe, signal, waits));
        }),
      tools,
      withCaller: (changes) => hostFor({ ...caller, inputOwner: {}, ...changes }),
      releaseInput: async () => await (await desktop.ifOpened())?.releaseInput(caller.inputOwner),
    };
    return host;
  }

  async function shutDown(error: unknown): Promise<void> {
    stop(new AgentError({ goal: "go on", found: "the session is closed", code: "stopped" }));
    await Promise.allSettled(runningCalls);
    try {
      await hub.close();
    } finally {
      const leaving = options.keptDesktop ? session.releaseInput() : holder.close();
      await leaving.finally(() => recorder?.close(secrets.redactError(error)));
    }
  }

  let closing: Promise<void> | undefined;
  function close(error?: unknown): Promise<void> {
    closing ??= shutDown(error);
    return closing;
  }

  const session: Session = {
    ...hostFor({ permissions, inputOwner: {}, activity: new Activity() }),
    recorder,
    desktop: services.desktop,
    expectDesktop: () => holder.connectAhead(stopper.signal),
    desktopEnv: childEnv,
    async askOnDesktop(question, signal) {
      const { askPerson } = await import("../desktop/ask-person.ts");
      return await askPerson(question, { open: services.desktop, env: await childEnv(), signal });
    },
    model,
    stop,
    redact: (text) => secrets.redact(text),
    close,
    [Symbol.asyncDispose]: close,
  };
  return session;
}
