import { BoundedMap } from "../core/bounded-map.ts";
import type { Driver } from "../core/driver.ts";
import type { Element } from "../core/element.ts";

const MAX_WINDOWS = 32;

/**
 * The tree that was read last of each window. `Driver.inspect` compares an element with that tree, which may
 * be newer than the one in which the element was found.
 */
export class LastTrees {
  readonly #roots = new BoundedMap<string, Element>(MAX_WINDOWS);

  /** The window that was sent input last, with the tree that it had then. */
  #atLastInput?: { window?: string; root?: Element; at: number };

  /** `at` is on the clock of `performance.now()`. */
  getAtLastInput(window: string): { root?: Element; at: number } | undefined {
    return this.#atLastInput?.window === window ? this.#atLastInput : undefined;
  }

  get(window: string): Element | undefined {
    return this.#roots.get(window);
  }

  /** Returns a driver whose trees are kept here. */
  wrapDriver(driver: Driver): Driver {
    const noteInput = (window?: string): void => {
      const root = window === undefined ? undefined : this.get(window);
      this.#atLastInput = { window, root, at: performance.now() };
    };
    return {
      ...driver,
      input(deadline, events, window) {
        if (events.some(({ kind }) => kind !== "move")) noteInput(window);
        return driver.input(deadline, events, window);
      },
      type(deadline, text, window) {
        noteInput(window);
        return driver.type(deadline, text, window);
      },
      tree: async (deadline, window, options) => {
        const tree = await driver.tree(deadline, window, options);
        if (!("noTree" in tree)) this.#roots.set(window.id, tree);
        return tree;
      },
    };
  }
}
