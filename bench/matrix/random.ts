import { createHash } from "node:crypto";

/** Random choices that depend only on the seed. */
export class Random {
  #drawCount = 0;

  constructor(private readonly seed: string) {}

  /** Returns a whole number from `min` to `max`, both included. */
  between(min: number, max: number): number {
    const drawn = createHash("sha256").update(`${this.seed} ${this.#drawCount++}`).digest().readUInt32BE();
    return min + drawn % (max - min + 1);
  }

  chance(percent: number): boolean {
    return this.between(1, 100) <= percent;
  }

  pick<T>(options: readonly T[]): T {
    return options[this.between(0, options.length - 1)];
  }
}
