import { type Element, MENU_ITEM_ROLES } from "../../core/element.ts";
import type { Subject } from "../../runtime/journal/steps.ts";
import type { ActionList } from "./action-list.ts";
import type { RecordedAction } from "./script.ts";

/** Merges the clicks that go through a menu or a drop-down into one `gui_menu` or `gui_select` action. */
export class MenuTracker {
  /** The action holds this same `path` array, so the action grows with it. */
  #menu?: { action: RecordedAction; path: string[] };
  /** The click that opened a drop-down. */
  #dropDown?: RecordedAction;

  constructor(private readonly actions: ActionList) {}

  /** Whether the next click may continue a menu or a drop-down. */
  get isActive(): boolean {
    return this.#menu !== undefined || this.#dropDown !== undefined;
  }

  /** Whether a menu or a drop-down was opened, and nothing in it has been chosen yet. */
  get awaitsChoice(): boolean {
    return this.#dropDown !== undefined || this.#menu?.path.length === 1;
  }

  startDropDown(click: RecordedAction): void {
    this.#dropDown = click;
  }

  /** Stops following the menu or drop-down, and keeps its action. */
  finish(): void {
    this.#menu = undefined;
    this.#dropDown = undefined;
  }

  /** Removes the action, because a menu or drop-down that was opened and left is no step of the script. */
  cancel(): void {
    this.actions.remove(this.#menu?.action);
    this.actions.remove(this.#dropDown);
    this.finish();
  }

  /**
   * Returns the action that the click became part of, or `undefined` for an ordinary click, which the caller
   * records. `scope` names the window, and `parents` are the items whose submenus hold the element, the outermost first.
   */
  recordClick(
    element: Element,
    { inPopup, parents }: { inPopup: boolean; parents: string[] },
    scope: Subject,
  ): RecordedAction | undefined {
    const { role, name } = element;
    const dropDown = this.#dropDown;
    if (inPopup && dropDown) {
      this.actions.remove(dropDown);
      this.#dropDown = undefined;
      return this.actions.add("gui_select", { value: name }, dropDown.step.subjects![0], name);
    }
    if (inPopup && this.#menu) {
      const { path } = this.#menu;
      // A submenu opens under the pointer too, without a click.
      if (parents[0] === path[0]) path.splice(0, Infinity, ...parents);
      path.push(name);
      this.actions.addRisk(this.#menu.action, name);
      return this.#menu.action;
    }
    const opener = this.actions.last;
    const followsLeftClick = opener?.tool === "gui_click" && opener.step.arguments!.button === "left";
    if (inPopup && element.foundBy && followsLeftClick) return this.#replaceOpener(opener, name, scope);
    if (dropDown || (this.#menu?.path.length === 1 && !inPopup)) this.cancel();
    this.#menu = undefined;
    if (MENU_ITEM_ROLES.has(role)) return this.#startMenu([name], scope, inPopup ? name : "");
    return undefined;
  }

  /** Vision cannot tell that a click opened a menu or a drop-down until an item in the popup is clicked. */
  #replaceOpener(opener: RecordedAction, item: string, scope: Subject): RecordedAction {
    const [subject] = opener.step.subjects!;
    const { role, name, between } = subject.traits!;
    this.actions.remove(opener);
    const isDropDown = role === "button" && between[0];
    if (isDropDown) return this.actions.add("gui_select", { value: item }, subject, item);
    return this.#startMenu([name, item], scope, item);
  }

  #startMenu(path: string[], scope: Subject, controlName: string): RecordedAction {
    const action = this.actions.add("gui_menu", { path }, scope, controlName);
    this.#menu = { path, action };
    return action;
  }
}
