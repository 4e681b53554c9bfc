/** Keeps the console of a double-clicked program open, since it would close before anybody could read it. */
import { library } from "../library.ts";

const kernel32 = library("kernel32.dll", {
  GetConsoleProcessList: { parameters: ["buffer", "u32"], result: "u32" },
}, "Repair Windows.");

/**
 * Waits for Enter only in a run without arguments. A run with arguments may be a scheduled task, which must
 * end.
 */
export function keepOwnConsoleOpen(): void {
  if (Deno.args.length || !Deno.stdin.isTerminal()) return;
  if (kernel32().GetConsoleProcessList(new Uint32Array(2), 2) !== 1) return;
  alert('Run agent from a terminal, where "agent --help" lists its commands. To close this window, press');
}
