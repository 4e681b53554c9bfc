/** Waits for pixels to stop changing. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import { NotYet, until } from "../../core/retry.ts";
import type { Frame } from "../../vision/image.ts";

const STILL_MS = 300;
const LOOK_MS = 30;
/** A change that fits in so few columns is a caret. */
const CARET_COLUMNS = 4;

/** In more than a caret. */
export function differs(a: Frame, b: Frame): boolean {
  if (a.width !== b.width || a.height !== b.height) return true;
  const [before, after] = [a, b].map(({ data }) =>
    new Uint32Array(data.buffer, data.byteOffset, data.length / 4)
  );
  const columns = new Set<number>();
  for (let pixel = 0; pixel < before.length && columns.size <= CARET_COLUMNS; pixel++) {
    if (before[pixel] !== after[pixel]) columns.add(pixel % a.width);
  }
  return columns.size > CARET_COLUMNS;
}

export async function untilStill(
  deadline: Deadline,
  goal: string,
  look: () => Promise<Frame>,
): Promise<void> {
  let [last, since] = [await look(), performance.now()];
  await until(deadline, { goal, wake: ({ signal }) => sleep(LOOK_MS, signal) }, async () => {
    const now = await look();
    if (differs(last, now)) [last, since] = [now, performance.now()];
    return performance.now() - since >= STILL_MS || new NotYet("it keeps changing");
  });
}
