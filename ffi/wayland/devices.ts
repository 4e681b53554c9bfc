import type { Deadline } from "../../core/deadline.ts";
import type { Input } from "../../core/driver.ts";

/** One desktop's means of input. They let go of all keys when our process ends, however it does. */
export interface Devices {
  /** False once the desktop has taken them back. */
  readonly open: boolean;
  /** How keys are sent, for `agent doctor`. */
  describe(deadline: Deadline): Promise<string>;
  /** Throws if one of these keys would not arrive as it is meant. */
  check(deadline: Deadline, keys: Iterable<string>): Promise<void>;
  /** Ends once the compositor has taken the events. */
  send(deadline: Deadline, events: Input[]): Promise<void>;
  close(): void;
}
