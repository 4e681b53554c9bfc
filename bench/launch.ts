/** Launches a target program for the contenders, and measures the processor time that the program spends. */
import { messageOf } from "../core/errors.ts";
import { processStatus, procFile } from "../ffi/linux/processes.ts";
import type { App, LibraryAgent } from "../mod.ts";
import type { RunningContender } from "./contenders.ts";
import type { Attach, Request } from "./protocol.ts";
import type { Target } from "./targets.ts";

/** The time that a new program gets to finish drawing itself. */
const SETTLE_MS = 700;
const START_TIMEOUT_MS = 120_000;
const TURN_LIMIT_MS = 300_000;

export interface LaunchedTarget extends Attach, AsyncDisposable {
  view: App;
  /** The folder of the program's own files. */
  home: string;
  /** Returns the contender's result and time, and the processor time that the program spent meanwhile. */
  measure(
    contender: RunningContender,
    request: Request & { limitMs?: number },
  ): Promise<{ result: unknown; ms: number; cpu: number }>;
}

function processorMs(pid: number): number {
  const threads = [...Deno.readDirSync(`/proc/${pid}/task`)];
  return threads.reduce(
    (sum, { name }) => sum + (parseInt(procFile(pid, `task/${name}/schedstat`)) || 0),
    0,
  ) / 1e6;
}

export async function launchTarget(referee: LibraryAgent, target: Target): Promise<LaunchedTarget> {
  await using held = new AsyncDisposableStack();
  const home = await Deno.makeTempDir({ dir: Deno.env.get("XDG_CONFIG_HOME") });
  const [command, ...args] = target.command(home, held);
  const launched = await referee.call<Attach>("gui_launch", { command, args, timeout: START_TIMEOUT_MS });
  const { pid } = launched;
  const app = target.app ?? launched.app;
  const view = referee.app(launched.app);
  // A peer may have frozen the program, or made it crash.
  held.defer(async () => {
    if (processStatus(pid).running) await view.kill();
  });
  // Firefox starts to collect the bounds on a page when it is first asked for one, and gives none until then.
  await view.getByText(target.wanted[0].name!).first().info({ timeout: START_TIMEOUT_MS });
  await referee.sleep(SETTLE_MS);
  const running = held.move();
  return {
    home,
    app,
    pid,
    view,
    async measure(contender, { task, input, limitMs = TURN_LIMIT_MS }) {
      const before = processorMs(pid);
      const reply = await contender.request({ task, input: { ...input, app, pid } }, limitMs);
      if ("error" in reply) throw new Error(messageOf(reply.error));
      return { ...reply, cpu: processorMs(pid) - before };
    },
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}
