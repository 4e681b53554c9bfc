/** The right to send input is a named mutex: every run in the session sees it, and it ends with its holder. */
import { WIN } from "./constants.ts";
import { owned, wide } from "./memory.ts";
import { kernel32 } from "./symbols.ts";

const NAME = "Local\\DeskhandInput";

let held: ReturnType<typeof owned>;

export function claimInput(): boolean {
  if (held) return true;
  // The mutex of a run with more rights cannot be opened. It exists only while that run has the turn.
  const mutex = owned(kernel32().CreateMutexW(null, 0, wide(NAME)));
  const outcome = mutex && kernel32().WaitForSingleObject(mutex.handle, 0);
  if (outcome === WIN.WAIT_OBJECT_0 || outcome === WIN.WAIT_ABANDONED) held = mutex;
  else mutex?.[Symbol.dispose]();
  return !!held;
}

export function yieldInput(): void {
  using mutex = held;
  held = undefined;
  if (mutex) kernel32().ReleaseMutex(mutex.handle);
}
