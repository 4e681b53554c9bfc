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

  get(window: string): Element | undefined {
    return this.#roots.get(window);
  }

  /** Returns a driver whose trees are kept here. */
  wrapDriver(driver: Driver): Driver {
    return {
      ...driver,
      tree: async (deadline, window, options) => {
        const tree = await driver.tree(deadline, window, options);
        if (!("noTree" in tree)) this.#roots.set(window.id, tree);
        return tree;
      },
    };
  }
}
