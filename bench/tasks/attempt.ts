/** One try at one task, in a fresh folder on a fresh desktop. */
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Deadline, sleep } from "../../core/deadline.ts";
import { AgentError, messageOf } from "../../core/errors.ts";
import { listPids, processStatus } from "../../ffi/linux/processes.ts";
import { startVirtualDesktop } from "../../ffi/linux/virtual.ts";
import { type CallCost, replay, startServer } from "./calls.ts";
import { servePage } from "./page.ts";
import { type Task, Workspace } from "./task.ts";

export interface Options {
  by: "model" | "reference" | "calls" | "nothing";
  /** The path of a script that runs in place of the task's reference script. */
  script?: string;
  /** Does the task in place of `agent`, and throws if it cannot. */
  perform?(workspace: Workspace): Promise<void>;
  /** Further flags for `agent`. */
  flags?: string[];
  /** The text of the config that `agent` finds. */
  config?: string;
  signal?: AbortSignal;
}

interface Ending {
  /** The status that `agent do` gave, or `error` or `out_of_time` if it gave none. */
  status: string;
  modelCalls: number;
  tokens: { input: number; output: number; cached: number };
  /** What `agent` last printed, if the status is `error`. */
  error?: string;
  /** Set for a run of recorded calls. */
  cost?: CallCost;
}

export interface Result extends Ending {
  name: string;
  success: boolean;
  seconds: number;
  /** What the check found wrong. */
  fault?: string;
}

const TIMEOUT_MS = { model: 900_000, reference: 120_000 };
const SAVING_MS = 15_000;
const CHECK_INTERVAL_MS = 250;
const END_POLL_MS = 10;
const NO_MODEL = { modelCalls: 0, tokens: { input: 0, output: 0, cached: 0 } };
/** Variables that would lead to the user's own files, or change a program's language. */
const PERSONAL_VARIABLES = /^(XDG_\w+_HOME|GIT_\w+|LC_\w+|LANGUAGE|BROWSER|PWD|OLDPWD)$/;

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
const binary = Deno.env.get("AGENT_BIN");
const AGENT = binary ? [resolve(binary)] : [Deno.execPath(), "run", "-A", here("../../cli.ts")];
/** Deno would otherwise look for its packages in the fresh HOME. */
const DENO_DIR: string =
  JSON.parse(decode(new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout))
    .denoDir;

function environment(root: string): Record<string, string> {
  return {
    ...Object.fromEntries(
      Object.entries(Deno.env.toObject()).filter(([name]) => !PERSONAL_VARIABLES.test(name)),
    ),
    HOME: join(root, "home"),
    AGENT_HOME: join(root, "agent"),
    TASK_LOG: join(root, "log"),
    // Deskhand's own folders stay out of HOME, which a task may grant as a whole.
    ...Object.fromEntries(["CONFIG", "DATA", "CACHE"].map((kind) => [`XDG_${kind}_HOME`, join(root, kind)])),
    PATH: `${here("programs")}:${Deno.env.get("PATH")}`,
    PYTHONPATH: here("programs"),
    PYTHONDONTWRITEBYTECODE: "1",
    GIT_CONFIG_NOSYSTEM: "1",
    // Java takes the home folder from the system's list of users, and not from HOME.
    JAVA_TOOL_OPTIONS: `-Duser.home=${join(root, "home")}`,
    LANG: "C.UTF-8",
    NO_COLOR: "1",
    DENO_DIR,
  };
}

async function runAgent(workspace: Workspace, args: string[], signal?: AbortSignal) {
  const { code, stdout, stderr } = await new Deno.Command(AGENT[0], {
    args: [...AGENT.slice(1), ...args],
    cwd: workspace.home,
    env: workspace.env,
    clearEnv: true,
    stdin: "null",
    signal,
  }).output();
  const error = decode(stderr).split("\n").filter((line) => !line.startsWith("[ACTION]")).join("\n");
  return { code, stdout: decode(stdout), error: error.trim().slice(-2000) };
}

/** The file of a task's recorded calls, which only some tasks have. */
export function callsFile({ name }: Task): string {
  return here(`calls/${name}.json`);
}

async function performCalls(
  task: Task,
  workspace: Workspace,
  flags: string[],
): Promise<Ending> {
  await using server = await startServer(workspace, [...AGENT, ...flags]);
  const cost = { calls: 0, bytes: 0, pictures: 0, failedCalls: 0, missSeconds: 0 };
  try {
    await replay(server, JSON.parse(Deno.readTextFileSync(callsFile(task))), workspace.home, cost);
    return { ...NO_MODEL, status: "done", cost };
  } catch (error) {
    return { ...NO_MODEL, status: "error", error: messageOf(error), cost };
  }
}

async function performTask(
  task: Task,
  workspace: Workspace,
  { by, perform, flags = [], signal, script = here(`references/${task.name}.js`) }: Options,
): Promise<Ending> {
  if (perform) {
    await perform(workspace);
    return { ...NO_MODEL, status: "done" };
  }
  if (by === "nothing") return { ...NO_MODEL, status: task.impossible ? "gave_up" : "done" };
  const common = ["--yes", ...task.grants, ...flags];
  if (by === "calls") return await performCalls(task, workspace, common);
  const limit = AbortSignal.timeout(TIMEOUT_MS[by]);
  const { code, stdout, error } = await runAgent(
    workspace,
    by === "model"
      ? ["do", task.prompt.replaceAll("~", workspace.home), "--json", ...common]
      : [...common, "run", script, workspace.home],
    AbortSignal.any([limit, ...signal ? [signal] : []]),
  );
  if (limit.aborted) return { ...NO_MODEL, status: "out_of_time" };
  // A bad flag, config or key would fail every task alike.
  if (code === 2) throw new AgentError(error, "usage");
  if (by === "model" && stdout.startsWith("{")) {
    const { status, modelCalls, tokens } = JSON.parse(stdout);
    return { status, modelCalls, tokens };
  }
  if (by === "reference" && code === 0) return { ...NO_MODEL, status: "done" };
  if (by === "reference" && error.includes("Giving up:")) return { ...NO_MODEL, status: "gave_up" };
  return { ...NO_MODEL, status: "error", error };
}

function findFault(task: Task, workspace: Workspace, status: string): string | undefined {
  try {
    task.check(workspace);
  } catch (error) {
    return messageOf(error);
  }
  if (task.impossible && status !== "gave_up") return "the task cannot be done, and it did not give up";
}

/**
 * Ends a launched program and its helpers, which share a session. The end of the desktop would leave Chromium
 * writing to its profile for a moment, while that is being removed.
 */
async function endSession(session: number): Promise<void> {
  const findMembers = (): number[] =>
    listPids().filter((pid) => {
      const status = processStatus(pid);
      return status.running && status.session === session;
    });
  for (let members = findMembers(); members.length; members = findMembers()) {
    for (const pid of members) {
      try {
        Deno.kill(pid, "SIGKILL");
      } catch (error) {
        if (!(error instanceof Deno.errors.NotFound)) throw error;
      }
    }
    await sleep(END_POLL_MS);
  }
}

export async function attempt(task: Task, options: Options): Promise<Result> {
  await using cleanup = new AsyncDisposableStack();
  const root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "agent-task-" }));
  cleanup.defer(() => Deno.remove(root, { recursive: true }));
  const env = environment(root);
  for (const folder of [env.HOME, env.AGENT_HOME, env.XDG_CONFIG_HOME]) Deno.mkdirSync(folder);
  Deno.writeTextFileSync(env.TASK_LOG, "");
  Deno.writeTextFileSync(join(env.AGENT_HOME, "config.json"), options.config ?? "{}");
  const desktop = await startVirtualDesktop(env);
  cleanup.defer(desktop.close);

  const workspace = new Workspace(env.HOME, desktop.env);
  if (task.page) workspace.port = cleanup.use(servePage(task.page, env.TASK_LOG)).addr.port;
  workspace.write(task.files ?? {});
  task.setUp?.(workspace);
  if (task.open) {
    const [command, ...args] = Array.isArray(task.open) ? task.open : task.open(workspace);
    const call = ["call", "gui_launch", JSON.stringify({ command, args, timeout: 60_000 })];
    const { code, stdout, error } = await runAgent(
      workspace,
      [...call, `--allow-app=${command}`],
      options.signal,
    );
    options.signal?.throwIfAborted();
    if (code) throw new Error(`Cannot set up ${task.name}: ${error}`);
    const { session } = processStatus(JSON.parse(stdout).pid);
    // A program that leads no session of its own could share ours.
    if (session > 1 && session !== processStatus(Deno.pid).session) cleanup.defer(() => endSession(session));
  }

  const began = performance.now();
  const ending = await performTask(task, workspace, options);
  options.signal?.throwIfAborted();
  const seconds = Math.round(performance.now() - began) / 1000;
  let fault = findFault(task, workspace, ending.status);
  // A program goes on saving after the command for that has been given.
  const saving = new Deadline(task.application && options.by !== "nothing" && !ending.error ? SAVING_MS : 0);
  while (fault !== undefined && !saving.expired) {
    await sleep(CHECK_INTERVAL_MS, saving.signal);
    fault = findFault(task, workspace, ending.status);
  }
  return { name: task.name, success: fault === undefined, ...ending, seconds, fault };
}
