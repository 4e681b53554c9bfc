/** What the self-test asks Windows besides what a driver tells. None of these calls blocks. */
import { AgentError } from "../../core/errors.ts";
import { readWide } from "./memory.ts";
import { programNames } from "./processes.ts";
import { kernel32 } from "./symbols.ts";

const MAX_PROCESSES = 65_536;
const MAX_LOCALE_NAME_LENGTH = 85;

/** The names of all processes, in lower case and by id. */
export function listProcesses(): Map<number, string> {
  const [pids, bytes] = [new Uint32Array(MAX_PROCESSES), new Uint32Array(1)];
  if (!kernel32().K32EnumProcesses(pids, pids.byteLength, bytes)) {
    throw new AgentError({ goal: "list the processes", found: "Windows refuses that" });
  }
  const running = [...pids.subarray(0, bytes[0] / pids.BYTES_PER_ELEMENT)];
  return new Map(running.map((pid) => [pid, programNames(pid)[0].toLowerCase()]));
}

/** The user's display language, such as "de-DE". */
export function displayLanguage(): string {
  const { GetUserDefaultUILanguage, LCIDToLocaleName } = kernel32();
  return readWide(
    MAX_LOCALE_NAME_LENGTH,
    (bytes, capacity) => LCIDToLocaleName(GetUserDefaultUILanguage(), bytes, capacity, 0),
  );
}
