/** Merges the clicks that go through a menu or a drop-down into one `gui_menu` or `gui_select` action. */
import type { WindowInfo } from "../../../core/driver.ts";
import { type Element, MENU_ITEM_ROLES } from "../../../core/element.ts";
import { centre, contains, type Rect } from "../../../core/geometry.ts";
import type { Traits } from "../../../core/traits.ts";
import { menuItems } from "../../../desktop/menus.ts";
import { traitsOfMenuItem } from "../../../desktop/naming.ts";
import { SUBMENU_ARROW } from "../../../desktop/pick-item.ts";
import { chainOf } from "../../../desktop/rows.ts";
import type { ActionList, Entry } from "./action-list.ts";
import type { Hit } from "./hit.ts";
import { isInPopup, isOpenPopup, type Scene, scopeOf } from "./scene.ts";

/** One item of a path, with all the items of its menu. */
interface PathItem {
  item: Element;
  siblings: Element[];
}

function isMenuItem({ role }: Element): boolean {
  return MENU_ITEM_ROLES.has(role);
}

/** Returns the element that holds the item's menu: the item that opens it, or else the menu itself. */
function holderOf({ root }: Scene, item: Element): Element {
  const outer = chainOf(root, item.id).slice(1);
  return outer.find((link) => isMenuItem(link) || link.role === "menu" || link.role === "menubar") ?? root;
}

/** Returns the item, after the items whose submenus hold it in the tree. */
function pathInTree(scene: Scene, item: Element): PathItem[] {
  return chainOf(scene.root, item.id).filter(isMenuItem).reverse()
    .map((link) => ({ item: link, siblings: menuItems(holderOf(scene, link)) }));
}

/**
 * Some toolkits do not put an open submenu under its item, and a submenu opens under the pointer without a click.
 * Returns the items that are highlighted in the other open menus, which are the ones that have opened it.
 */
function detachedOpeners(scene: Scene, { siblings }: PathItem): PathItem[] {
  const ownItems = new Set(siblings);
  return [...scene.inPopup]
    .filter((item) => isMenuItem(item) && !chainOf(scene.root, item.id).some((link) => ownItems.has(link)))
    .filter(({ states }) => states.some((state) => ["expanded", "selected", "focused"].includes(state)))
    .map((item) => pathInTree(scene, item).at(-1)!);
}

/** Returns the popup that the element lies in, and the program's popups under that one, the lowest first. */
function popupsUpTo({ details, windows, window }: Scene, element: Element): WindowInfo[] {
  const popups = windows.filter((other) => isOpenPopup(other) && other.pid === window.pid);
  const middle = centre(details.get(element)!.visible!);
  return popups.slice(Math.max(0, popups.findIndex(({ bounds }) => contains(bounds, middle)))).reverse();
}

/**
 * Returns the path through menus that only OCR has read. A submenu starts on the line of the item that has opened
 * it. Returns `undefined` if there is no such item, as when a submenu has been pushed up by the screen's edge.
 */
function pathBySight(scene: Scene, item: Element): PathItem[] | undefined {
  const popups = popupsUpTo(scene, item);
  const areaOf = (element: Element): Rect | undefined => scene.details.get(element)?.visible;
  const path: PathItem[] = [];
  for (const [index, { bounds }] of popups.entries()) {
    const siblings = [...scene.inPopup].filter((each) =>
      areaOf(each) && contains(bounds, centre(areaOf(each)!))
    );
    const top = popups[index + 1]?.bounds.y;
    const startsSubmenu = (each: Element): boolean => {
      const { y, height } = areaOf(each)!;
      return y + height / 2 > top && y - top < height * 1.5;
    };
    const link = top === undefined ? item : siblings.find(startsSubmenu);
    if (!link) return undefined;
    path.push({ item: { ...link, name: link.name.replace(SUBMENU_ARROW, "") }, siblings });
  }
  return path.length ? path : [{ item, siblings: [...scene.inPopup] }];
}

export class MenuTracker {
  #menu?: { action: Entry; path: PathItem[]; startsInBar: boolean };
  /** The click that opened a drop-down. */
  #dropDown?: Entry;
  /** Escape was pressed in the menu, which may have closed only its innermost submenu. */
  #isEscaped = false;
  #hasOpened = false;

  constructor(private readonly actions: ActionList) {}

  /** The action that the next click may continue. */
  get pending(): Entry | undefined {
    return this.#menu?.action ?? this.#dropDown;
  }

  /** Whether a scene has shown the menu or the drop-down open. */
  get hasOpened(): boolean {
    return this.#hasOpened;
  }

  /** Whether an item of the menu bar was clicked, and no menu has shown since. */
  get awaitsOpening(): boolean {
    return this.#menu?.startsInBar === true && this.#menu.path.length === 1 && !this.#hasOpened;
  }

  noteOpen(): void {
    this.#hasOpened = this.pending !== undefined;
  }

  startDropDown(click: Entry): void {
    this.#dropDown = click;
  }

  /** Stops following the menu or drop-down. Its action stays, unless Escape has closed it. */
  finish(): void {
    if (this.#isEscaped) this.cancel();
    this.#menu = undefined;
    this.#dropDown = undefined;
    this.#hasOpened = false;
  }

  noteEscape(): void {
    this.#isEscaped = true;
  }

  /** Removes the action, because a menu or drop-down that was opened and left is no step of the script. */
  cancel(): void {
    const menu = this.#menu;
    // An earlier step has opened a context menu, so the script must close that menu too.
    if (menu && !menu.startsInBar) this.actions.change(menu.action, "gui_press", { keys: "Escape" });
    else this.actions.remove(this.pending);
    this.#isEscaped = false;
    this.finish();
  }

  /** Returns the action that the click became part of, or `undefined` for an ordinary click, which the caller records. */
  recordClick(hit: Hit, isOnPopup: boolean): Entry | undefined {
    const { scene, element } = hit;
    const dropDown = this.#dropDown;
    this.#isEscaped &&= !isOnPopup;
    if (isOnPopup && dropDown && element.name && element.role !== "textbox") {
      this.finish();
      return this.#select(dropDown, element);
    }
    if (isOnPopup && element.foundBy) return this.#recordBySight(hit);
    if (!isMenuItem(element) || !element.name) {
      // A control in a menu or in the list of a drop-down needs the step that has opened it.
      this.finish();
      return undefined;
    }
    const path = this.#pathTo(scene, element);
    const startsInBar = this.#menu?.startsInBar ?? !isOnPopup;
    const action = this.#menu?.action ?? this.actions.add("gui_menu", {}, scopeOf(scene), hit);
    this.#setPath({ action, path, startsInBar });
    return action;
  }

  #select(opener: Entry, { name }: Element): Entry {
    this.actions.change(opener, "gui_select", { value: name });
    this.actions.addRisk(opener, name);
    return opener;
  }

  #pathTo(scene: Scene, item: Element): PathItem[] {
    const inTree = pathInTree(scene, item);
    const [outermost] = inTree;
    if (!isInPopup(scene, outermost.item)) {
      // If keys have opened the menu, the path starts in that menu.
      const isOpenedByKeys = !this.#menu && inTree.length > 1;
      return isOpenedByKeys ? inTree.slice(1) : inTree;
    }
    const shown = [...detachedOpeners(scene, outermost), ...inTree];
    const replaced = new Set(shown.flatMap(({ siblings }) => siblings.map(({ id }) => id)));
    const earlier = this.#menu?.path ?? [];
    const end = earlier.findIndex((link) => replaced.has(link.item.id));
    return [...earlier.slice(0, end < 0 ? undefined : end), ...shown];
  }

  #setPath(menu: { action: Entry; path: PathItem[]; startsInBar: boolean }): void {
    const { action, path, startsInBar } = menu;
    this.#menu = menu;
    action.step.arguments = { path: path.map(({ item }) => item.name) };
    action.step.subjects![0].menuItems = path.map(({ item, siblings }): Traits =>
      traitsOfMenuItem(item, siblings)
    );
    action.step.risk = undefined;
    for (const { item } of path.slice(startsInBar ? 1 : 0)) this.actions.addRisk(action, item.name);
  }

  /** Vision cannot tell that a click opened a menu or a drop-down until an item in the popup is clicked. */
  #recordBySight({ scene, element }: Hit): Entry {
    const shown = pathBySight(scene, element);
    const action = this.#addBySight(scene, element, shown ?? [{ item: element, siblings: [] }]);
    if (!shown) this.actions.addDoubt(action, "the item that opened this submenu could not be told");
    return action;
  }

  #addBySight(scene: Scene, element: Element, shown: PathItem[]): Entry {
    if (this.#menu) {
      const { path, startsInBar, action } = this.#menu;
      // The only popup may be a submenu that has taken the place of its menu.
      const kept = shown.length === 1 && !path.at(-1)!.siblings.some(({ name }) => name === element.name);
      this.#setPath({
        ...this.#menu,
        path: [...path.slice(0, kept ? undefined : Number(startsInBar)), ...shown],
      });
      return action;
    }
    const opener = this.actions.last;
    const { scene: before, element: clicked } = opener?.origin ?? {};
    if (opener?.tool !== "gui_click" || opener.step.arguments!.button !== "left" || !clicked?.foundBy) {
      const action = this.actions.add("gui_menu", {}, scopeOf(scene), { scene, element });
      this.#setPath({ action, path: shown, startsInBar: false });
      return action;
    }
    const isDropDown = clicked.role === "button" && opener.step.subjects![0].traits!.between[0];
    if (isDropDown) return this.#select(opener, element);
    this.actions.change(opener, "gui_menu", {}, scopeOf(scene));
    const first = { item: clicked, siblings: [...before!.details.keys()] };
    this.#setPath({ action: opener, path: [first, ...shown], startsInBar: true });
    return opener;
  }
}
