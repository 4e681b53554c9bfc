import { messageOf } from "./errors.ts";

/** One line of `agent doctor`. */
export interface Finding {
  subject: string;
  ok: boolean;
  detail: string;
  /** The step of a self-test did not run, for the reason in `detail`. It counts as `ok`. */
  skipped?: boolean;
  /** How long a step of a self-test took. */
  ms?: number;
  /** What that step called and waited for, in order. */
  log?: string[];
}

/** Runs one check. `check` returns what it found, or throws an error with the cause and the fix. */
export async function runCheck(subject: string, check: () => string | Promise<string>): Promise<Finding> {
  try {
    return { subject, ok: true, detail: await check() };
  } catch (error) {
    return { subject, ok: false, detail: messageOf(error) };
  }
}
