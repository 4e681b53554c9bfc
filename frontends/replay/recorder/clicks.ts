/** Turns the presses and releases of the pointer's buttons into clicks and drags. */
import type { Deadline } from "../../../core/deadline.ts";
import type { WindowInfo } from "../../../core/driver.ts";
import { MENU_ITEM_ROLES } from "../../../core/element.ts";
import { contains, type Point } from "../../../core/geometry.ts";
import { isManaged } from "../../../desktop/desktop.ts";
import { describeElement } from "../../../desktop/match.ts";
import type { Entry } from "./action-list.ts";
import type { RecorderContext } from "./context.ts";
import { Drags } from "./drags.ts";
import { type Effect, effectOf, toggleBranch } from "./effects.ts";
import { type Hit, holdsText, isBareArea, isBranch, windowAt } from "./hit.ts";
import type { Arrival, ButtonInput } from "./input-feed.ts";
import type { MenuTracker } from "./menus.ts";
import { describePlace, needsPosition, Places } from "./places.ts";
import {
  findAgain,
  isInPopup,
  positionIn,
  type Scene,
  scopeOf,
  showsMenu,
  showsPopup,
  subjectIn,
} from "./scene.ts";
import type { Wheel } from "./wheel.ts";

/** A press whose action a second press, a drag or the program's reaction may still change. */
interface Press {
  arrival: Arrival<ButtonInput>;
  hit: Hit;
  action: Entry;
  /** The states in the hit's scene are those from just before the press. */
  isFresh: boolean;
}

/**
 * Two presses within this time are recorded as one double click. The value is GTK's default, our best guess
 * at what the program made of them. The longer time in desktop/pointer.ts has another job: it is a safe upper
 * bound, which keeps two clicks that we send from counting as a double click.
 */
const GTK_DEFAULT_DOUBLE_CLICK_MS = 400;
/** A pointer that has moved less than this counts as being in the same place. */
const MIN_DRAG_PIXELS = 12;
const MAX_CLICK_COUNT = 3;
/** A menu that is still open this long after a click was not closed by that click. */
const MENU_CLOSE_MS = 100;

function isSamePlace(a: Point, b: Point): boolean {
  return Math.hypot(a.x - b.x, a.y - b.y) < MIN_DRAG_PIXELS;
}

function isPlain({ input, modifiers }: Arrival<ButtonInput>): boolean {
  return input.button === "left" && modifiers.length === 0;
}

export class Clicks {
  readonly #places: Places;
  readonly #drags: Drags;
  #press?: Press;
  #lastReleaseAt = 0;

  constructor(
    private readonly context: RecorderContext,
    private readonly menus: MenuTracker,
    private readonly wheel: Wheel,
  ) {
    this.#places = new Places(context, wheel);
    this.#drags = new Drags(context, this.#places);
  }

  /** The action of the last press, if nothing has been recorded since. */
  get pending(): Entry | undefined {
    const action = this.#press?.action;
    return action && action === this.context.actions.last ? action : undefined;
  }

  /** Ends the watch for the last click's effect, because other input may have an effect of its own. */
  finish(): void {
    this.#press = undefined;
  }

  /** Counts the press into the last click if the two make a double click, and returns whether it did. */
  continuesClick({ input, at }: Arrival<ButtonInput>): boolean {
    const first = this.#press;
    if (!first || this.pending?.tool !== "gui_click") return false;
    const args = first.action.step.arguments!;
    const count = Number(args.count ?? 1);
    // These controls take a double click as two clicks.
    if (["button", "spinbutton", "combobox"].includes(first.hit.element.role)) return false;
    const isRepeat = input.button === first.arrival.input.button && isSamePlace(first.arrival.input, input);
    const interval = (input.time ?? at) - (first.arrival.input.time ?? first.arrival.at);
    if (!isRepeat || count === MAX_CLICK_COUNT || interval > GTK_DEFAULT_DOUBLE_CLICK_MS) return false;
    args.count = count + 1;
    first.arrival = { ...first.arrival, input, at };
    return true;
  }

  /** `surface` is the granted window or popup that got the press. `wasTyping` says that the press has ended typing. */
  async handlePress(
    deadline: Deadline,
    arrival: Arrival<ButtonInput>,
    { surface, wasTyping }: { surface: WindowInfo; wasTyping: boolean },
  ): Promise<void> {
    const { scenes, actions } = this.context;
    const { input, windows } = arrival;
    this.finish();
    const sceneBefore = scenes.current;
    const wasPopupOpen = sceneBefore !== undefined && showsPopup(sceneBefore, windows);
    const awaitsMenu = this.menus.awaitsOpening;
    if (!wasPopupOpen && !this.#mayHitUnseenPopup(surface)) this.menus.finish();
    const found = await scenes.find(deadline, surface, input, windows);
    const { hit } = found;
    const isOnPopup = !isManaged(surface) || hit !== undefined && isInPopup(hit.scene, hit.element);
    if (wasPopupOpen && !isOnPopup && !wasTyping && this.#dismissPopup(sceneBefore, hit)) return;
    if (!hit) {
      const rivals = found.rivals.map(describePlace).join(" or ");
      actions.addOmission(
        rivals
          ? `a click, perhaps on ${rivals}, that came before the changed window could be read`
          : "a click on nothing that has a name, or on a menu that closed before it could be read",
        scenes.current && { scene: scenes.current },
        { counts: true },
      );
      this.menus.finish();
      return;
    }
    const action = await this.#record(deadline, arrival, { hit, isFresh: found.isFresh, isOnPopup });
    if (!action) return;
    this.#press = { arrival, hit, action, isFresh: found.isFresh };
    const isOutdated = !isOnPopup && found.isUnconfirmed && hit.scene.startedAt < this.#lastReleaseAt;
    if (wasPopupOpen && !isOnPopup && wasTyping) {
      actions.addDoubt(action, "a list of suggestions was open, and this click may only have closed it");
    } else if (awaitsMenu && action.tool !== "gui_menu" && !isOnPopup) {
      actions.addDoubt(action, "the menu of the step before was not seen open, and may have got this click");
    } else if (isOutdated) {
      actions.addDoubt(
        action,
        "the window closed before it could be read again after the click before this one",
      );
    } else if (hit.rival) {
      actions.addDoubt(
        action,
        `${describeElement(hit.rival)} lies at the same place, and may have got the click`,
      );
    }
  }

  /** Handles a press on a window's frame, on the desktop or in another program, which closes an open menu. */
  handlePressOutside({ windows }: Arrival): void {
    const scene = this.context.scenes.current;
    this.finish();
    if (scene && showsPopup(scene, windows)) this.#dismissPopup(scene);
    this.menus.finish();
  }

  /** A menu that a program draws inside its window shows only in a scene, and the current one may be too old. */
  #mayHitUnseenPopup(surface: WindowInfo): boolean {
    return !isManaged(surface) || !this.context.scenes.fresh;
  }

  /** Records a press beside an open popup, which closes the popup. Returns whether the press did nothing else. */
  #dismissPopup(scene: Scene, hit?: Hit): boolean {
    const { actions } = this.context;
    const opener = this.menus.pending;
    const openedBy = (opener ?? actions.last)?.origin?.element;
    // A scene from before the last click shows the menu in which that click may have chosen a command.
    const isKnownOpen = scene.startedAt > this.#lastReleaseAt + MENU_CLOSE_MS;
    // Other popups, such as a bubble with a message, let clicks through.
    if (!isKnownOpen || !showsMenu(scene) && opener?.tool !== "gui_click") {
      this.menus.finish();
      return false;
    }
    if (opener) this.menus.cancel();
    else actions.add("gui_press", { keys: "Escape" }, scopeOf(scene), { scene });
    if (!hit || hit.element.id === openedBy?.id) return true;
    if (MENU_ITEM_ROLES.has(hit.element.role)) return false;
    // Most toolkits swallow the click that closes a menu, but Swing and some web pages pass it on.
    if (!isBareArea(hit.element)) {
      actions.addOmission(
        `a click on ${describePlace(hit)} that closed a menu, and may have done no more`,
        hit,
      );
    }
    return true;
  }

  async #record(
    deadline: Deadline,
    arrival: Arrival<ButtonInput>,
    { hit, isFresh, isOnPopup }: { hit: Hit; isFresh: boolean; isOnPopup: boolean },
  ): Promise<Entry | undefined> {
    const { actions } = this.context;
    const { input, modifiers } = arrival;
    const { element, onArrow } = hit;
    const { role, name, states } = element;
    if (role === "scrollbar") {
      this.wheel.noteScrolling(hit.scene.window);
      return undefined;
    }
    if (isOnPopup && (role === "separator" || role === "menu")) return undefined;
    if (isFresh && states.includes("disabled")) {
      actions.addOmission(`a click on ${describeElement(element)}, which was disabled`, hit);
      return undefined;
    }
    const menuAction = this.menus.recordClick(hit, isOnPopup);
    if (menuAction) return menuAction;

    const subject = await this.#places.subjectAt(deadline, hit, input);
    const action = actions.add("gui_click", { button: input.button, modifiers }, subject, hit);
    if (!holdsText(element)) actions.addRisk(action, name);
    if (subject.position) this.#places.warnOfPosition(action, hit);
    if (!isPlain(arrival)) return action;
    if (role === "combobox") this.menus.startDropDown(action);
    if (onArrow) await this.#apply(deadline, action, hit, toggleBranch(element));
    const isToggle = role === "radio" || role === "checkbox" && isFresh && !states.includes("mixed");
    if (isToggle) {
      actions.change(action, "gui_fill", { value: role === "radio" || !states.includes("checked") });
    }
    return action;
  }

  async #apply(deadline: Deadline, action: Entry, { scene }: Hit, effect: Effect): Promise<void> {
    const { desktop, actions } = this.context;
    const isRepeat = action.tool === effect.tool && action.origin?.element === effect.element;
    const subject = isRepeat ? undefined : await subjectIn(desktop, deadline, scene, effect.element);
    const origin = { scene, element: effect.element };
    if (effect.followsClick) {
      actions.add(effect.tool, effect.args, subject!, origin);
      return;
    }
    actions.change(action, effect.tool, effect.args, subject);
    action.origin = origin;
  }

  /** Lets a scene from after the last click tell what that click did. */
  async observe(deadline: Deadline, after: Scene): Promise<void> {
    const press = this.#press;
    if (!press || !this.pending || after.window.id !== press.hit.scene.window.id) return;
    const { action, hit, arrival, isFresh } = press;
    const { scene, element } = hit;
    const isNumber = element.role === "slider" || element.role === "spinbutton";
    const isOneClick = action.tool === "gui_click" && !action.step.arguments!.count && isPlain(arrival);
    if (!isNumber && !isOneClick) return;
    const effect = effectOf(hit, after, arrival.input);
    if (effect && (isFresh || isNumber)) return await this.#apply(deadline, action, hit, effect);
    // The button that closes a tab, and the arrow at the end of a button, may have no element.
    const area = scene.details.get(element)?.bounds;
    const isAtEnd = area !== undefined && arrival.input.x > area.x + area.width * 2 / 3;
    const hitPart = effect !== undefined || element.role === "tab" && !findAgain(after, element) ||
      element.role === "button" && !isBranch(element) && isAtEnd && showsPopup(after);
    if (hitPart) action.step.subjects![0].position = positionIn(scene, element, arrival.input);
  }

  /** If the pointer has moved since the press, turns the click into a drag or into a choice in a menu. */
  async handleRelease(deadline: Deadline, release: Arrival<ButtonInput>): Promise<void> {
    const { scenes } = this.context;
    const press = this.#press;
    this.#lastReleaseAt = release.at;
    if (!press || !this.pending || isSamePlace(press.arrival.input, release.input)) return;
    const { action, hit, arrival } = press;
    const { role } = hit.element;
    const surface = windowAt(release.windows, release.input);
    const opensPopup = this.menus.pending !== undefined || arrival.input.button === "right";
    if (opensPopup && surface && !isManaged(surface) && scenes.isWatched(surface, release.windows)) {
      return await this.handlePress(deadline, release, { surface, wasTyping: false });
    }
    if (opensPopup && arrival.input.button === "left" || role === "slider") return;
    const area = hit.scene.details.get(hit.element)?.visible;
    const staysInside = area !== undefined && contains(area, release.input);
    if (staysInside && !needsPosition(hit.element) && role !== "columnheader") return;

    this.finish();
    const isSimple = isPlain(arrival) && isPlain(release) && !action.step.arguments!.count;
    await this.#drags.record(deadline, { action, hit, start: arrival.input, isSimple }, release);
  }
}
