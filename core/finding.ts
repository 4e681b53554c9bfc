import { messageOf } from "./errors.ts";

/** One line of `agent doctor`. */
export interface Finding {
  subject: string;
  ok: boolean;
  detail: string;
}

/** `check` says what it saw, or throws the cause and the mend. */
export async function finding(subject: string, check: () => string | Promise<string>): Promise<Finding> {
  try {
    return { subject, ok: true, detail: await check() };
  } catch (error) {
    return { subject, ok: false, detail: messageOf(error) };
  }
}
