export const WARM_UP_ROUNDS = 2;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Formats the median, the minimum and the maximum. */
export function formatTimes(times: number[]): string {
  const [middle, min, max] = [median(times), Math.min(...times), Math.max(...times)].map((ms) =>
    ms.toFixed(1)
  );
  return `${middle.padStart(8)} ms  (${min} to ${max})`;
}
