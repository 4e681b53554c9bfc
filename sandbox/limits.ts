import type { Reason } from "../core/errors.ts";
import type { ScriptLimits } from "../runtime/config/config.ts";
import { BEAT_MS } from "./protocol.ts";
import { residentBytes } from "./resident.ts";

const MB = 1024 * 1024;
const TICK_MS = 50;
/** What the host spends on an open call, besides its arguments and its result. */
export const OPEN_CALL_BYTES = 64 * 1024;

export function withDefaults(limits: ScriptLimits = {}): Required<ScriptLimits> {
  const { memoryMb = 1024, busySeconds = 30, outputMb = 64 } = limits;
  return { memoryMb, busySeconds, outputMb };
}

/** Measures one guest from outside, and tells `onExceeded` what was found and the mend. */
export class Meter implements Disposable {
  readonly #timer = setInterval(() => this.#tick(), TICK_MS);
  /** Counted in ticks, not by the clock, so that a suspended or blocked host does not blame its guest. */
  #silentMs?: number;
  #printed = 0;
  #held = 0;
  #measuring = false;

  constructor(
    private readonly pid: number,
    private readonly limits: Required<ScriptLimits>,
    private readonly onExceeded: (reason: Reason) => void,
  ) {}

  /** The guest has yielded or made a call. Its start-up, before the first of these, is not counted. */
  alive(): void {
    this.#silentMs = 0;
  }

  resident(bytes: number): void {
    const { memoryMb } = this.limits;
    if (bytes <= memoryMb * MB) return;
    this.onExceeded({
      found: `it used more than the memory limit of ${memoryMb} MB`,
      hint: "Hold less data at once, or raise script_limits.memory_mb in the config.",
    });
  }

  printed(text: string): void {
    const { outputMb } = this.limits;
    this.#printed += new TextEncoder().encode(text).length + 1;
    if (this.#printed <= outputMb * MB) return;
    this.onExceeded({
      found: `it printed more than the output limit of ${outputMb} MB`,
      hint: "Write the data to a file, or raise script_limits.output_mb in the config.",
    });
  }

  resetOutput(): void {
    this.#printed = 0;
  }

  /** Counts bytes that the host holds for open calls; a negative number gives them back. */
  hold(bytes: number): void {
    const { memoryMb } = this.limits;
    this.#held += bytes;
    if (this.#held <= memoryMb * MB) return;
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
    if (this.#silentMs > busySeconds * 1000 + BEAT_MS) {
      return this.onExceeded({
        found: `it was busy for more than the limit of ${busySeconds} s without waiting or making a call`,
        hint: "Look for an endless loop, or raise script_limits.busy_seconds in the config.",
      });
    }
    // Outside Linux a measurement starts a program, so a guest that still reports its own size is spared it.
    if (this.#measuring || Deno.build.os !== "linux" && this.#silentMs <= 2 * BEAT_MS) return;
    this.#measuring = true;
    residentBytes(this.pid).then((bytes) => {
      this.#measuring = false;
      this.resident(bytes);
    });
  }
}
