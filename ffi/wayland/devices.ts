import type { Deadline } from "../../core/deadline.ts";
import type { Input } from "../../core/driver.ts";

/** One desktop's input devices. They release all keys when this process ends, however it ends. */
export interface Devices {
  /** False once the desktop has removed the devices. */
  readonly open: boolean;
  /** Says how keys are sent, for `agent doctor`. */
  describe(deadline: Deadline): Promise<string>;
  /** Throws if one of these keys would not arrive as it is meant. */
  check(deadline: Deadline, keys: Iterable<string>): Promise<void>;
  /** Ends once the compositor has taken the events. */
  send(deadline: Deadline, events: Input[]): Promise<void>;
  close(): void;
}
