/**
 * Kills one process at a seeded moment of a call, and checks the response, the keys, the journal and the
 * recovery.
 */
import { isDeepStrictEqual } from "node:util";
import { Deadline, sleep } from "../../core/deadline.ts";
import { NotYet, until } from "../../core/retry.ts";
import { procFile } from "../../ffi/linux/processes.ts";
import { print } from "../../frontends/cli/output.ts";
import { childrenOf, PATIENCE_MS } from "../../test/support/processes.ts";
import { callBus, checkJournal, inputState } from "./gauges.ts";
import { describe, Rig } from "./rig.ts";
import { type AppName, APPS, type Call, Workload } from "./workload.ts";

export const VICTIMS = ["target", "plugin", "script", "bus", "agent"] as const;
export type Victim = typeof VICTIMS[number];

const TIMEOUT_MS = 5000;
const LATEST_KILL_MS = 900;
/**
 * A clear error names what could not be done and why. Of a dead server, a client knows only that it has gone.
 */
const CLEAR_ERROR = /^Cannot .+: .+|Connection closed/m;

/** Picks a call during which keys are down, or remapped to other symbols, for much of the time. */
function callToInterrupt(workload: Workload, victim: Victim, app: AppName, round: number): Call {
  const hold = (ms: number): Call => ({ tool: "soak__hold", args: { ms }, actions: 0, logs: [] });
  const code =
    `await agent.keyboard.down("Shift"); await agent.mouse.down(); await agent.sleep(${LATEST_KILL_MS});
    await agent.mouse.up(); await agent.keyboard.up("Shift");`;
  const holding: Call = { tool: "run_script", args: { code }, actions: 0, logs: [] };
  if (victim === "plugin") return hold(LATEST_KILL_MS);
  const scripts = [holding, workload.script(40)];
  const calls = victim === "script" ? scripts : [workload.line(app, 600), ...scripts];
  return calls[round % calls.length];
}

async function pidsOf(rig: Rig, victim: Victim): Promise<number[]> {
  if (victim === "agent") return [rig.pid];
  if (victim === "bus") {
    const reply = await callBus(rig, "GetConnectionUnixProcessID", "string:org.freedesktop.DBus");
    return [Number(/\d+$/.exec(reply.trim()))];
  }
  return childrenOf(rig.pid).filter((pid) => procFile(pid, "cmdline").includes("guest"));
}

async function kill(rig: Rig, victim: Victim, app: AppName): Promise<void> {
  if (victim === "target") return await rig.targets.get(app)!.kill();
  const pids = await pidsOf(rig, victim);
  // A sandbox may have ended by itself meanwhile.
  for (const pid of pids) if (pid > 1) await Promise.try(() => Deno.kill(pid, "SIGKILL")).catch(() => {});
}

async function runKillRound(rig: Rig, workload: Workload, victim: Victim, round: number): Promise<void> {
  const app = workload.pick(APPS);
  const idle = await inputState(rig);
  // The pointer rests where a press does nothing.
  await rig.callAndCheck({
    tool: "gui_click",
    args: { app, label: "Line", via: "pointer" },
    actions: 1,
    logs: [],
  });
  const call = callToInterrupt(workload, victim, app, round);
  const ms = workload.randomBelow(LATEST_KILL_MS);
  const [{ failed, text }] = await Promise.all([
    rig.call(call),
    sleep(ms).then(() => kill(rig, victim, app)),
  ]);
  print(
    `${victim} killed ${ms} ms into ${call.tool}: ${failed ? CLEAR_ERROR.exec(text)?.[0] : "it succeeded"}`,
  );
  if (failed && !CLEAR_ERROR.test(text)) throw new Error(`${describe(call)} gave no clear error: ${text}`);
  // A program that is killed with its last input unread looks as if that input had closed it.
  await rig.checkLogs(call, { partly: failed || victim === "target" });
  await until(new Deadline(PATIENCE_MS), { goal: "find the keyboard and pointer as they were" }, async () => {
    const current = await inputState(rig);
    const changed = Object.keys(idle).filter((name) => !isDeepStrictEqual(current[name], idle[name]));
    if (changed.length === 0) return;
    return new NotYet(`the X server has other ${changed.join(" and ")}`);
  });
  await checkJournal(rig, victim === "agent" ? "killed" : "running");

  if (victim === "agent") await rig.serve(TIMEOUT_MS);
  if (victim === "target" || victim === "bus") {
    // Without the program this call must fail. Without the bus it may succeed by vision.
    const [probe] = workload.actions(app, 40);
    const answer = await rig.call(probe);
    if (answer.failed && !CLEAR_ERROR.test(answer.text)) {
      throw new Error(`no clear error afterwards: ${answer.text}`);
    }
    await rig.checkLogs(probe, { partly: answer.failed });
  }
  // A call that was cut short leaves half a line or an open dialog, and no toolkit joins a new bus.
  await rig.startTargets();
  if (victim === "plugin") {
    await rig.callAndCheck({
      tool: "gui_click",
      args: { app, label: "Line", via: "pointer" },
      actions: 1,
      logs: [],
    });
  }
  await rig.callAndCheck(victim === "plugin" ? { ...call, args: { ms: 0 } } : workload.script(5));
}

export async function faults(victim: Victim, rounds: number, seed: number): Promise<void> {
  await using rig = await Rig.open(TIMEOUT_MS);
  const workload = new Workload(`${seed} ${victim}`);
  for (let round = 0; round < rounds; round++) await runKillRound(rig, workload, victim, round);
}
