/** Enforces a script's limits on memory, output and busy time. */
import type { Reason } from "../core/errors.ts";
import type { ScriptLimits } from "../runtime/config/config.ts";
import { HEARTBEAT_MS } from "./protocol.ts";
import { residentBytes } from "./resident.ts";
import { DEFAULT_MEMORY_MB } from "./spawn.ts";

const MB = 1024 * 1024;
const TICK_MS = 50;
/** What the host spends on an open call, besides its arguments and its result. */
export const OPEN_CALL_BYTES = 64 * 1024;

export function withDefaults(limits: ScriptLimits = {}): Required<ScriptLimits> {
  const { memoryMb = DEFAULT_MEMORY_MB, busySeconds = 30, outputMb = 64 } = limits;
  return { memoryMb, busySeconds, outputMb };
}

/** Measures one guest from outside, and tells `onExceeded` which limit was exceeded and how to fix that. */
export class GuestMonitor implements Disposable {
  readonly #timer = setInterval(() => this.#tick(), TICK_MS);
  /**
   * The time since the guest's last heartbeat or call. It is counted in ticks and not by the clock, so that
   * a suspended or blocked host does not blame its guest.
   */
  #silentMs?: number;
  #outputBytes = 0;
  #heldBytes = 0;
  #measuring = false;

  constructor(
    private readonly pid: number,
    private readonly limits: Required<ScriptLimits>,
    private readonly onExceeded: (reason: Reason) => void,
  ) {}

  /** Notes that the guest has yielded or made a call. The guest's start-up, before that, is not timed. */
  markAlive(): void {
    this.#silentMs = 0;
  }

  checkResidentSize(bytes: number): void {
    const { memoryMb } = this.limits;
    if (bytes <= memoryMb * MB) return;
    this.onExceeded({
      found: `it used more than the memory limit of ${memoryMb} MB`,
      hint: "Hold less data at once, or raise script_limits.memory_mb in the config.",
    });
  }

  countOutput(text: string): void {
    const { outputMb } = this.limits;
    this.#outputBytes += new TextEncoder().encode(text).length + 1;
    if (this.#outputBytes <= outputMb * MB) return;
    this.onExceeded({
      found: `it printed more than the output limit of ${outputMb} MB`,
      hint: "Write the data to a file, or raise script_limits.output_mb in the config.",
    });
  }

  resetOutput(): void {
    this.#outputBytes = 0;
  }

  /** Counts bytes that the host holds for open calls; a negative number gives them back. */
  hold(bytes: number): void {
    const { memoryMb } = this.limits;
    this.#heldBytes += bytes;
    if (this.#heldBytes <= memoryMb * MB) return;
    this.onExceeded({
      found: `its open calls need more than the memory limit of ${memoryMb} MB`,
      hint: "Await each call before making more, or raise script_limits.memory_mb in the config.",
    });
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }

  #tick(): void {
    if (this.#silentMs === undefined) return;
    this.#silentMs += TICK_MS;
    const { busySeconds } = this.limits;
    if (this.#silentMs > busySeconds * 1000 + HEARTBEAT_MS) {
      this.onExceeded({
        found: `it was busy for more than the limit of ${busySeconds} s without waiting or making a call`,
        hint: "Look for an endless loop, or raise script_limits.busy_seconds in the config.",
      });
      return;
    }
    // Outside Linux a measurement starts a program, so it is skipped while the guest reports its own size.
    if (this.#measuring || Deno.build.os !== "linux" && this.#silentMs <= 2 * HEARTBEAT_MS) return;
    this.#measuring = true;
    residentBytes(this.pid).then((bytes) => {
      this.#measuring = false;
      this.checkResidentSize(bytes);
    });
  }
}
