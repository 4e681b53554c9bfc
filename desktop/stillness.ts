/** Tells whether windows have stopped changing, so that waiting for a missing element would be in vain. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants } from "../core/element.ts";
import { hasCode } from "../core/errors.ts";
import type { Frame } from "../vision/image.ts";
import type { Desktop } from "./desktop.ts";
import { captureRegion } from "./vision/capture-region.ts";
import { framesDiffer } from "./vision/still.ts";

const MAX_CAPTURED_WINDOWS = 4;

interface Look {
  /** The windows and the elements that were last read of them. */
  outline: string;
  frames: (Frame | undefined)[];
  at: number;
}

/** Follows the windows during one call. */
export class Stillness {
  #reference?: Look;

  constructor(private readonly desktop: Desktop) {}

  /** Whether the windows have looked the same for `waits.miss`, and their programs are idle. */
  async isStill(deadline: Deadline, windows: WindowInfo[]): Promise<boolean> {
    const look = await this.#look(deadline, windows);
    const reference = this.#reference;
    const hasChanged = !reference || reference.outline !== look.outline ||
      look.frames.some((frame, index) => {
        const before = reference.frames[index];
        return frame && before && framesDiffer(before, frame);
      });
    if (hasChanged || this.desktop.pause.active) {
      this.#reference = look;
      return false;
    }
    return look.at - reference.at >= deadline.waits.miss &&
      !windows.some((window) => this.#isAtWork(window, deadline));
  }

  #isAtWork({ id, pid, kind, splash }: WindowInfo, { waits }: Deadline): boolean {
    const { driver, shared: { trees }, vision } = this.desktop;
    const tree = trees.get(id);
    const elements = tree ? [tree, ...descendants(tree)] : [];
    const isLoading = elements.some(({ busy, role }) => busy || kind === "dialog" && role === "progressbar");
    const withoutTreeMs = performance.now() - (vision.noTreeSince.get(id) ?? -Infinity);
    const mayGetTree = withoutTreeMs < waits.treeBeforeOcr + waits.miss;
    return Boolean(splash || isLoading || mayGetTree || driver.isBusy?.(pid));
  }

  async #look(deadline: Deadline, windows: WindowInfo[]): Promise<Look> {
    const at = performance.now();
    const outline = windows.map(({ id, title, bounds }) => {
      const tree = this.desktop.shared.trees.get(id);
      const elements = tree && descendants(tree).map(({ role, name, states }) => [role, name, states]);
      return [id, title, bounds, elements];
    });
    const frames = [];
    for (const surface of windows.slice(0, MAX_CAPTURED_WINDOWS)) {
      try {
        frames.push((await captureRegion(this.desktop, deadline, { surface }))?.frame);
      } catch (error) {
        // Where no picture can be taken, the elements decide alone.
        if (hasCode(error, "stopped")) throw error;
        frames.push(undefined);
      }
    }
    return { outline: JSON.stringify(outline), frames, at };
  }
}
