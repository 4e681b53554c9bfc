/** Waits for pixels to stop changing. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import { NotYet, until } from "../../core/retry.ts";
import type { Frame } from "../../vision/image.ts";

const STILL_MS = 300;
const POLL_MS = 30;
/** A change that fits in so few columns is a caret. */
const CARET_COLUMNS = 4;

/** Whether the frames differ by more than a blinking caret. */
export function framesDiffer(a: Frame, b: Frame): boolean {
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

export async function waitUntilStill(
  deadline: Deadline,
  goal: string,
  takeFrame: () => Promise<Frame>,
): Promise<void> {
  let reference = await takeFrame();
  let stillSince = performance.now();
  await until(deadline, { goal, wake: ({ signal }) => sleep(POLL_MS, signal) }, async () => {
    const frame = await takeFrame();
    if (framesDiffer(reference, frame)) {
      reference = frame;
      stillSince = performance.now();
    }
    if (performance.now() - stillSince < STILL_MS) return new NotYet("it keeps changing");
  });
}
