/** Kills one party at a seeded moment of a call, and checks the answer, the keys, the journal and the recovery. */
import { isDeepStrictEqual } from "node:util";
import { Deadline, sleep } from "../../core/deadline.ts";
import { NotYet, until } from "../../core/retry.ts";
import { procFile } from "../../ffi/linux/processes.ts";
import { print } from "../../frontends/cli/output.ts";
import { childrenOf, PATIENCE_MS } from "../../test/support/processes.ts";
import { askBus, checkJournal, inputState } from "./gauges.ts";
import { describe, Rig } from "./rig.ts";
import { type AppName, APPS, type Call, Work } from "./work.ts";

export const VICTIMS = ["target", "plugin", "script", "bus", "agent"] as const;
export type Victim = typeof VICTIMS[number];

const TIMEOUT_MS = 5000;
const LATEST_KILL_MS = 900;
/** An error names what could not be done and why. A client can tell of a dead server only that it has gone. */
const CLEAR = /^Cannot .+: .+|Connection closed/m;

/** Calls during which keys are down, or lent to other symbols, for much of the time. */
function exposed(work: Work, victim: Victim, app: AppName, round: number): Call {
  const hold = (ms: number): Call => ({ tool: "soak__hold", args: { ms }, actions: 0, logs: [] });
  const code =
    `await agent.keyboard.down("Shift"); await agent.mouse.down(); await agent.sleep(${LATEST_KILL_MS});
    await agent.mouse.up(); await agent.keyboard.up("Shift");`;
  const holding: Call = { tool: "run_script", args: { code }, actions: 0, logs: [] };
  if (victim === "plugin") return hold(LATEST_KILL_MS);
  const scripts = [holding, work.script(40)];
  const calls = victim === "script" ? scripts : [work.line(app, 600), ...scripts];
  return calls[round % calls.length];
}

async function kill(rig: Rig, victim: Victim, app: AppName): Promise<void> {
  if (victim === "target") return await rig.targets.get(app)!.kill();
  const pids = victim === "agent" ? [rig.pid] : victim === "bus"
    ? [
      Number(
        /\d+$/.exec((await askBus(rig, "GetConnectionUnixProcessID", "string:org.freedesktop.DBus")).trim()),
      ),
    ]
    : childrenOf(rig.pid).filter((pid) => procFile(pid, "cmdline").includes("guest"));
  // A sandbox may have ended by itself meanwhile.
  for (const pid of pids) if (pid > 1) await Promise.try(() => Deno.kill(pid, "SIGKILL")).catch(() => {});
}

async function strike(rig: Rig, work: Work, victim: Victim, round: number): Promise<void> {
  const app = work.pick(APPS);
  const idle = await inputState(rig);
  // The pointer rests where a press does nothing.
  await rig.demand({ tool: "gui_click", args: { app, label: "Line", via: "pointer" }, actions: 1, logs: [] });
  const call = exposed(work, victim, app, round);
  const ms = work.below(LATEST_KILL_MS);
  const [{ failed, text }] = await Promise.all([rig.ask(call), sleep(ms).then(() => kill(rig, victim, app))]);
  print(`${victim} killed ${ms} ms into ${call.tool}: ${failed ? CLEAR.exec(text)?.[0] : "it succeeded"}`);
  if (failed && !CLEAR.test(text)) throw new Error(`${describe(call)} gave no clear error: ${text}`);
  // A program that dies with its last input unread looks like one which that input ended.
  await rig.received(call, { partly: failed || victim === "target" });
  await until(new Deadline(PATIENCE_MS), { goal: "find the keyboard and pointer as they were" }, async () => {
    const now = await inputState(rig);
    const changed = Object.keys(idle).filter((name) => !isDeepStrictEqual(now[name], idle[name]));
    return !changed.length || new NotYet(`the X server has other ${changed.join(" and ")}`);
  });
  await checkJournal(rig, victim === "agent" ? "killed" : "running");

  if (victim === "agent") await rig.serve(TIMEOUT_MS);
  if (victim === "target" || victim === "bus") {
    // Without the program this must fail. Without the bus it may go by sight.
    const [probe] = work.actions(app, 40);
    const answer = await rig.ask(probe);
    if (answer.failed && !CLEAR.test(answer.text)) {
      throw new Error(`no clear error afterwards: ${answer.text}`);
    }
    await rig.received(probe, { partly: answer.failed });
  }
  // A call that was cut short leaves half a line or an open dialog, and no toolkit joins a new bus.
  await rig.startTargets();
  if (victim === "plugin") {
    await rig.demand({
      tool: "gui_click",
      args: { app, label: "Line", via: "pointer" },
      actions: 1,
      logs: [],
    });
  }
  await rig.demand(victim === "plugin" ? { ...call, args: { ms: 0 } } : work.script(5));
}

export async function faults(victim: Victim, rounds: number, seed: number): Promise<void> {
  await using rig = await Rig.open(TIMEOUT_MS);
  const work = new Work(`${seed} ${victim}`);
  for (let round = 0; round < rounds; round++) await strike(rig, work, victim, round);
}
