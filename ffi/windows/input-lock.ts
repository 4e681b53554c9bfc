/**
 * The right to send input is a named mutex: every run in the session shares it, and it ends with its holder.
 */
import { WIN } from "./constants.ts";
import { ownHandle, wide } from "./memory.ts";
import { kernel32 } from "./symbols.ts";

const NAME = "Local\\DeskhandInput";

let held: ReturnType<typeof ownHandle>;

export function acquireInputLock(): boolean {
  if (held) return true;
  // The mutex of a run with more rights cannot be opened, but it exists only while that run holds the lock.
  const mutex = ownHandle(kernel32().CreateMutexW(null, 0, wide(NAME)));
  const outcome = mutex && kernel32().WaitForSingleObject(mutex.handle, 0);
  if (outcome === WIN.WAIT_OBJECT_0 || outcome === WIN.WAIT_ABANDONED) held = mutex;
  else mutex?.[Symbol.dispose]();
  return !!held;
}

export function releaseInputLock(): void {
  using mutex = held;
  held = undefined;
  if (mutex) kernel32().ReleaseMutex(mutex.handle);
}
