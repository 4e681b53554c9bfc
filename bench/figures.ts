export const WARM_UP_ROUNDS = 2;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The median, the least and the most. */
export function spread(times: number[]): string {
  const [middle, least, most] = [median(times), Math.min(...times), Math.max(...times)].map((ms) =>
    ms.toFixed(1)
  );
  return `${middle.padStart(8)} ms  (${least} to ${most})`;
}
