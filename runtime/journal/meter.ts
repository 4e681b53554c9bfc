import process from "node:process";

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function peakBytes(): number {
  // Older runtimes report no high-water mark.
  return process.resourceUsage?.().maxRSS * 1024 || Deno.memoryUsage().rss;
}

/** Measures this process from the moment that the meter is made. */
export class Meter {
  readonly started = new Date().toISOString();
  readonly #clock = performance.now();
  readonly #cpu = cpuMs();

  read(): [durationMs: number, cpuMs: number, peakBytes: number] {
    const round = (ms: number): number => Math.round(ms * 10) / 10;
    return [round(performance.now() - this.#clock), round(cpuMs() - this.#cpu), peakBytes()];
  }
}
