/**
 * Finds the Qt objects that no other object lists as a child: context menus, and the widgets and editors in
 * the cells of a view. Qt numbers its objects in sequence, so they are found by trying the new numbers.
 */
import type { Deadline } from "../../core/deadline.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, IFACE, ROLE } from "./constants.ts";

const PATH_PREFIX = "/org/a11y/atspi/accessible/";
const FIRST_NUMBER = 2 ** 31;
/** Objects that have been deleted leave gaps. This many unused numbers in a row are taken for the end. */
const BATCH = 64;
/** Of more new numbers than this, only the newest are tried. */
const MAX_NUMBERS = 6000;
const MAX_MENUS = 200;
const ITEM_ROLES = new Set([
  "cell",
  "listitem",
  "treeitem",
  "columnheader",
  "rowheader",
  "menuitem",
  "separator",
]);

export class QtUnlisted {
  /** The paths of the menus that have been found, open or closed, the newest last. */
  menus: string[] = [];
  /** By the path of a view, the paths of its parts that hold widgets: its viewport, and perhaps its headers. */
  readonly widgetHolders = new Map<string, Set<string>>();
  #next = FIRST_NUMBER;
  #highest = FIRST_NUMBER;
  #running?: Promise<void>;

  constructor(private readonly app: App) {}

  /** Records that an object with this path exists. */
  notice(path: string): void {
    this.#highest = Math.max(this.#highest, Number(path.slice(PATH_PREFIX.length)) || 0);
  }

  /** Looks at the objects that have been made since the last search. */
  search(deadline: Deadline): Promise<void> {
    this.#running ??= this.#searchNewNumbers(deadline).finally(() => this.#running = undefined);
    return this.#running;
  }

  async #searchNewNumbers(deadline: Deadline): Promise<void> {
    let from = Math.max(this.#next, this.#highest - MAX_NUMBERS);
    do {
      const to = Math.max(from, this.#highest) + BATCH;
      await Promise.all(
        Array.from(
          { length: to - from },
          (_, index) => this.#examine(deadline, PATH_PREFIX + (from + index)),
        ),
      );
      from = to;
    } while (this.#highest + BATCH > from);
    // Qt 5 gives the newest number out again once its object is deleted.
    this.#next = this.#highest;
  }

  async #examine(deadline: Deadline, path: string): Promise<void> {
    const role = await this.app.call<number>(deadline, path, CALL.role);
    if (role === undefined) return;
    this.notice(path);
    if (role === ROLE.popupMenu) {
      this.menus = [...this.menus.filter((other) => other !== path), path].slice(-MAX_MENUS);
    } else if (!ITEM_ROLES.has(ariaRole(role))) {
      const parent = await this.#parentOf(deadline, path);
      const view = parent && await this.#parentOf(deadline, parent);
      const viewRole = view && await this.app.call<number>(deadline, view, CALL.role);
      const isView = viewRole && ["table", "tree", "list"].includes(ariaRole(viewRole));
      // Beside the viewport, a view has containers for its scroll bars, and headers that hold one empty widget.
      if (!isView || role === ROLE.scrollBar) return;
      const isEmpty = ariaRole(role) === "generic" &&
        !await this.app.getProperty<number>(deadline, path, IFACE.accessible, "ChildCount");
      if (!isEmpty) this.widgetHolders.set(view, new Set(this.widgetHolders.get(view)).add(parent));
    }
  }

  async #parentOf(deadline: Deadline, path: string): Promise<string | undefined> {
    return (await this.app.getProperty<Reference>(deadline, path, IFACE.accessible, "Parent"))?.[1];
  }
}
