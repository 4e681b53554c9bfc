/** Measures what `agent` holds and leaves behind, by asking the kernel, the X server, the bus and SQLite. */
import { DatabaseSync } from "node:sqlite";
import { procFile } from "../../ffi/linux/processes.ts";
import { childrenOf } from "../../test/support/processes.ts";
import { AGENT, type Rig } from "./rig.ts";
import { soakPath } from "./target.ts";

export function residentMb(pid: number): number {
  return Number(/VmRSS:\s+(\d+)/.exec(procFile(pid, "status"))![1]) * 1024 / 1e6;
}

/** Calls a method of the accessibility bus itself. */
export async function callBus(rig: Rig, method: string, ...args: string[]): Promise<string> {
  const send = (...words: string[]): Promise<string> =>
    rig.run("dbus-send", "--print-reply=literal", ...words);
  const address = await send("--dest=org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress");
  const daemon = "org.freedesktop.DBus";
  const path = "/org/freedesktop/DBus";
  return await send(`--bus=${address.trim()}`, `--dest=${daemon}`, path, `${daemon}.${method}`, ...args);
}

export async function countResources(rig: Rig): Promise<Record<string, number>> {
  const { pid } = rig;
  const resources = Number(await rig.run(soakPath("programs/x-resources"), String(pid)));
  const stats = await callBus(rig, "Debug.Stats.GetStats");
  const stat = (name: string): number =>
    Number(new RegExp(`\\b${name}\\s+variant\\s+uint32 (\\d+)`).exec(stats)![1]);
  const segments = Deno.readTextFileSync("/proc/sysvipc/shm").split("\n");
  return {
    "descriptors": [...Deno.readDirSync(`/proc/${pid}/fd`)].length,
    "threads": [...Deno.readDirSync(`/proc/${pid}/task`)].length,
    "processes": childrenOf(pid).length,
    "X resources": resources,
    "shared segments": segments.filter((line) => line.trim().split(/\s+/)[4] === String(pid)).length,
    "bus connections": stat("ActiveConnections"),
    "match rules": stat("MatchRules"),
  };
}

/** Returns the keys and buttons that are down, the lock keys' state and the keyboard's map. */
export async function inputState(rig: Rig): Promise<Record<string, unknown>> {
  return JSON.parse(await rig.run("/usr/bin/python3", soakPath("../../test/fixtures/input-state")));
}

/** Throws unless the file is sound, and the last run has the status and a row for each action reported. */
export async function checkJournal(rig: Rig, status: string): Promise<void> {
  const db = new DatabaseSync(`${rig.env.AGENT_HOME}/data/journal.db`, { readOnly: true });
  const { integrity_check: found } = db.prepare("PRAGMA integrity_check").get()!;
  db.close();
  if (found !== "ok") throw new Error(`the journal is damaged: ${found}`);
  const lines = (await rig.run(...AGENT, "history", "last", "--json")).trim().split("\n");
  const [run, ...calls] = lines.map((line) => JSON.parse(line));
  if (run.status !== status) throw new Error(`the journal calls the run ${run.status}, not ${status}`);
  const open = calls.find((call) => call.status === "running");
  if (open) throw new Error(`the journal has no end for a call of ${open.tool}`);
  const done = calls.filter((call) =>
    call.status === "done" && /^gui_(click|fill|type|press|menu)$/.test(call.tool)
  );
  if (done.length < rig.actionCount) {
    throw new Error(`the journal has ${done.length} of ${rig.actionCount} actions`);
  }
}
