/** Turns a person's clicks and keys in the granted programs into the steps of a script. */
import { Deadline, sleep } from "../../core/deadline.ts";
import type { ObservedInput, WindowInfo } from "../../core/driver.ts";
import { descendants, type Element } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import { contains, type Point } from "../../core/geometry.ts";
import { isModifier } from "../../core/keys.ts";
import { type Desktop, isManaged } from "../../desktop/desktop.ts";
import { locatorAndTraitsFor, windowTargetFor } from "../../desktop/naming.ts";
import type { ControlPolicy } from "../../runtime/control-policy.ts";
import type { Subject } from "../../runtime/journal/steps.ts";
import { chainOf } from "../../desktop/rows.ts";
import { ActionList } from "./action-list.ts";
import { MenuTracker } from "./menus.ts";
import { branchWithArrowAt, controlAt, readScene, type Scene, windowAt } from "./scene.ts";
import type { RecordedAction } from "./script.ts";
import { callForTyping, isEditingKey, type Typing } from "./typing.ts";

type ButtonInput = Extract<ObservedInput, { kind: "button" }>;
type KeyInput = Extract<ObservedInput, { kind: "key" }>;

interface QueuedInput {
  input: ObservedInput;
  /** The time of arrival, on the clock of `performance.now()` like all times in this file. */
  at: number;
}

/** Input is polled this often, so that a click gets its position before the pointer moves on. */
const POLL_MS = 10;
/** For this long after an input, the scene is read at every poll. */
const ACTIVE_PERIOD_MS = 1000;
/** The pause between two reads of the scene while there is no input. */
const IDLE_READ_INTERVAL_MS = 150;
/** The time that a program gets to react to an input, before we rely on what it shows. */
const REACTION_MS = 250;
/**
 * Two presses within this time are recorded as one double click. The value is GTK's default, our best guess
 * at what the program made of them. The longer time in desktop/pointer.ts has another job: it is a safe upper
 * bound, which keeps two clicks that we send from counting as a double click.
 */
const GTK_DEFAULT_DOUBLE_CLICK_MS = 400;
/** A pointer that has moved less than this counts as being in the same place. */
const MIN_DRAG_PIXELS = 12;

function isSamePlace(a: Point, b: Point): boolean {
  return Math.hypot(a.x - b.x, a.y - b.y) < MIN_DRAG_PIXELS;
}

function subjectByTitle({ names, pid, title }: WindowInfo): Subject {
  return { target: { app: names[0], pid, window: title, steps: [] } };
}

export class Recording {
  readonly #actions: ActionList;
  readonly #menus: MenuTracker;
  readonly #reported = new WeakSet<RecordedAction>();
  readonly #queue: QueuedInput[] = [];
  readonly #heldModifiers = new Set<string>();
  #scene?: Scene;
  /** The subject for the scene's window. It is made with the scene, since a click may close the window. */
  #scope?: Subject;
  #lastInputAt = 0;
  #typing?: Typing;
  /** The last press on a control. A second press, a drag or typing may still change its action. */
  #lastPress?: Point & { action: RecordedAction; element: Element; at: number };
  /** Set if the last press was on a window's frame. If that window then goes, the press has closed it. */
  #frameClick?: { window: WindowInfo; scope: Subject };

  constructor(
    private readonly desktop: Desktop,
    private readonly options: {
      controls: ControlPolicy;
      /** Milliseconds for reading the scene, or for naming one input. Both may need OCR, which is slow under load. */
      timeout: number;
      onAction(action: RecordedAction): void;
      onNotice(line: string): void;
    },
  ) {
    this.#actions = new ActionList(options.controls);
    this.#menus = new MenuTracker(this.#actions);
  }

  /** The actions that have been recorded so far. */
  get actions(): RecordedAction[] {
    return this.#actions.items;
  }

  /** Records until the signal aborts. `onReady` is called once the first scene has been read. */
  async run(signal: AbortSignal, onReady: () => void): Promise<void> {
    const listener = (input: ObservedInput): void => {
      if (input.kind !== "pointer") this.#queue.push({ input, at: performance.now() });
    };
    const polling = this.#pollInput(signal);
    await this.#updateScene(new Deadline(this.options.timeout));
    this.desktop.shared.inputListeners.add(listener);
    onReady();
    let lastReadAt = 0;
    let isLastRound = false;
    while (!isLastRound) {
      isLastRound = signal.aborted;
      // The race passes on an error of the polling.
      await Promise.race([polling, sleep(POLL_MS)]);
      while (this.#queue.length) {
        await this.#handleInput(new Deadline(this.options.timeout), this.#queue.shift()!);
      }
      const interval = lastReadAt < this.#lastInputAt + ACTIVE_PERIOD_MS ? POLL_MS : IDLE_READ_INTERVAL_MS;
      if (!isLastRound && performance.now() - lastReadAt < interval) continue;
      await this.#updateScene(new Deadline(this.options.timeout));
      lastReadAt = performance.now();
      if (isLastRound) this.#endTyping();
      this.#reportActions(isLastRound);
    }
    this.desktop.shared.inputListeners.delete(listener);
  }

  /** The position is not used. The call makes the driver read its pending input events and report them. */
  async #pollInput(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await this.desktop.driver.pointer(new Deadline(this.options.timeout));
      await sleep(POLL_MS);
    }
  }

  /** Reports each action once. The newest action is held back while more input may still change it. */
  #reportActions(isLastRound: boolean): void {
    const newestMayChange = this.#menus.isActive || performance.now() - this.#lastInputAt < REACTION_MS;
    for (const action of this.#actions.items.slice(0, newestMayChange && !isLastRound ? -1 : undefined)) {
      if (!this.#reported.has(action)) this.options.onAction(action);
      this.#reported.add(action);
    }
  }

  /**
   * Reads the scene of `wanted`, or else of the active window. The old scene stays if the window goes during
   * the read. Without `wanted`, it also stays if input has arrived meanwhile, because that input refers to
   * it.
   */
  async #updateScene(deadline: Deadline, wanted?: WindowInfo): Promise<void> {
    const { desktop } = this;
    try {
      const granted = (await desktop.windows(deadline)).filter(({ names }) =>
        desktop.grants.allowsApp(names)
      );
      const window = wanted ?? granted.find((candidate) => candidate.active && isManaged(candidate));
      let scene: Scene | undefined;
      let scope: Subject | undefined;
      if (window) {
        scene = await readScene(desktop, deadline, window);
        scope = { target: await windowTargetFor(desktop, deadline, { window }) };
      }
      if (this.#queue.length && !wanted && this.#scene) return;
      const previous = this.#scene?.window;
      if (previous?.id !== window?.id) this.#recordWindowChange(granted, previous, window);
      const field = this.#typing?.field;
      if (field) {
        const stillExists = scene !== undefined && descendants(scene.root).some(({ id }) => id === field.id);
        if (!stillExists) this.#endTyping();
      }
      this.#scene = scene;
      this.#scope = scope;
    } catch (error) {
      if (!(error instanceof AgentError) || error.code === "failed") throw error;
    }
  }

  /** Records that a window was closed, or a wait for a window that went or for a dialog that came. */
  #recordWindowChange(windows: WindowInfo[], previous?: WindowInfo, current?: WindowInfo): void {
    this.#endTyping();
    if (previous && !windows.some(({ id }) => id === previous.id)) {
      if (this.#frameClick?.window.id === previous.id) {
        this.#actions.add("gui_window", { action: "close" }, this.#frameClick.scope);
      } else if (previous.title) {
        this.#actions.add("gui_wait", { state: "hidden" }, subjectByTitle(previous));
      }
    } else if (current?.kind === "dialog" && current.title && this.#actions.last) {
      this.#actions.add("gui_wait", {}, subjectByTitle(current));
    }
  }

  async #handleInput(deadline: Deadline, { input, at }: QueuedInput): Promise<void> {
    if (input.kind === "key" && isModifier(input.key)) {
      if (input.down) this.#heldModifiers.add(input.key);
      else this.#heldModifiers.delete(input.key);
    } else if (input.kind === "key" && input.down) {
      await this.#handleKey(deadline, input, at);
      this.#lastInputAt = at;
    } else if (input.kind === "button") {
      if (input.down) await this.#handlePress(deadline, input, at);
      else await this.#handleRelease(deadline, input);
      this.#lastInputAt = at;
    }
  }

  async #subjectFor(deadline: Deadline, { window, root }: Scene, element: Element): Promise<Subject> {
    const { target, traits } = await locatorAndTraitsFor(this.desktop, deadline, { window, element }, root);
    // The window is named by the saved scope, because the click may already have opened or closed a window.
    return { target: { ...this.#scope!.target, steps: target.steps }, traits };
  }

  /** Returns the element of the last press, if no other action has been recorded since. */
  #justClicked(): Element | undefined {
    const press = this.#lastPress;
    return press && press.action === this.#actions.last ? press.element : undefined;
  }

  #completesDoubleClick(press: ButtonInput, at: number): boolean {
    const first = this.#lastPress;
    if (!first || !this.#justClicked()) return false;
    // A button takes a double click as two clicks.
    if (first.action.tool !== "gui_click" || first.element.role === "button") return false;
    return isSamePlace(first, press) && at - first.at < GTK_DEFAULT_DOUBLE_CLICK_MS;
  }

  async #handlePress(deadline: Deadline, press: ButtonInput, at: number): Promise<void> {
    const { desktop } = this;
    if (this.#completesDoubleClick(press, at)) {
      this.#lastPress!.action.step.arguments!.count = 2;
      return;
    }
    this.#lastPress = undefined;
    this.#frameClick = undefined;
    // A scene from before the last input may lack the menu that was pressed. A new read is still in time,
    // because controls act only when the button is released.
    const oldScene = this.#scene;
    const isFresh = oldScene !== undefined && oldScene.startedAt > this.#lastInputAt;
    const windows = isFresh ? oldScene.windows : await desktop.windows(deadline);
    const pressedWindow = windowAt({ windows }, press);
    if (!pressedWindow || !desktop.grants.allowsApp(pressedWindow.names)) {
      this.#endTyping();
      return;
    }
    const window = isManaged(pressedWindow) ? pressedWindow : oldScene?.window;
    if (window && (windows !== oldScene?.windows || window.id !== oldScene.window.id)) {
      await this.#updateScene(deadline, window);
    }
    this.#endTyping();
    if (!contains(pressedWindow.bounds, press)) {
      if (this.#scope) this.#frameClick = { window: pressedWindow, scope: this.#scope };
      return;
    }
    const scene = [this.#scene, oldScene].find((candidate) => candidate && controlAt(candidate, press));
    if (scene) {
      const element = controlAt(scene, press)!;
      const action = await this.#recordClick(deadline, scene, element, press);
      if (action) this.#lastPress = { ...press, action, element, at };
    } else if (this.#menus.isActive) {
      this.#menus.cancel();
    } else {
      this.options.onNotice(
        "That click is left out: nothing there has a name. Use the keyboard, or add a getByImage by hand.",
      );
    }
  }

  async #recordClick(
    deadline: Deadline,
    scene: Scene,
    element: Element,
    { button, x, y }: ButtonInput,
  ): Promise<RecordedAction | undefined> {
    const { role, name, states } = element;
    const branch = role === "tree" && button === "left" && branchWithArrowAt(scene, element, { x, y });
    if (branch) {
      const action = branch.states.includes("expanded") ? "collapse" : "expand";
      return this.#actions.add(
        "gui_element",
        { action },
        await this.#subjectFor(deadline, scene, branch),
        branch.name,
      );
    }
    if (states.includes("disabled")) return undefined;
    const parents = chainOf(scene.root, element.id)
      .filter((link) => link.id !== element.id && link.role === "menuitem").map((link) => link.name)
      .reverse();
    const menuAction = this.#menus.recordClick(
      element,
      { inPopup: scene.inPopup.has(element), parents },
      this.#scope!,
    );
    if (menuAction) return menuAction;
    const subject = await this.#subjectFor(deadline, scene, element);
    const isPlainClick = button === "left" && this.#heldModifiers.size === 0;
    if (isPlainClick && (role === "checkbox" || role === "radio")) {
      const value = role === "radio" || !states.includes("checked");
      return this.#actions.add("gui_fill", { value }, subject, name);
    }
    const args = { button, modifiers: [...this.#heldModifiers] };
    const action = this.#actions.add("gui_click", args, subject, role === "textbox" ? "" : name);
    if (isPlainClick && role === "combobox") this.#menus.startDropDown(action);
    return action;
  }

  /** If the pointer has moved since the press, turns the click into a drag or into a slider's new value. */
  async #handleRelease(deadline: Deadline, release: ButtonInput): Promise<void> {
    const press = this.#lastPress;
    const scene = this.#scene;
    if (!press || !scene || press.action.tool !== "gui_click" || isSamePlace(press, release)) return;
    const { action, element } = press;
    if (element.role === "slider") {
      await sleep(REACTION_MS);
      const [details] = await this.desktop.driver.inspect(deadline, [element.id], { value: 100 });
      if (!details?.range) return;
      action.tool = "gui_fill";
      action.step.arguments = { value: details.range.now };
      return;
    }
    const destination = controlAt(scene, release);
    if (!destination || destination.id === element.id) return;
    if (["button", "textbox", "combobox"].includes(element.role)) return;
    action.tool = "gui_drag";
    action.step.subjects!.push(await this.#subjectFor(deadline, scene, destination));
  }

  /** Returns the character that the key types, or `undefined` for a shortcut or a key such as Tab. */
  #characterOf({ key, text }: KeyInput): string | undefined {
    if (!text || !/^\P{C}+$/u.test(text)) return undefined;
    const held = this.#heldModifiers;
    // AltGr may arrive as Control and Alt, and then types another character than the key's own.
    const isAltGr = held.has("Control") && held.has("Alt") && text !== key.toUpperCase() && text !== key;
    const isShortcut = ["Control", "Alt", "Meta"].some((modifier) => held.has(modifier)) && !isAltGr;
    return isShortcut ? undefined : text;
  }

  /** Returns the field that gets the keys, if it is known. */
  #focusedField(scene: Scene): Element | undefined {
    if (this.#typing?.field) return this.#typing.field;
    const focused = descendants(scene.root).findLast(({ role, states }) =>
      states.includes("focused") && (role === "textbox" || role === "spinbutton")
    );
    if (focused) return focused;
    // Vision does not see the focus, so a text box that was just clicked is taken to have it.
    const clicked = this.#justClicked();
    return clicked?.foundBy && clicked.role === "textbox" ? clicked : undefined;
  }

  async #handleKey(deadline: Deadline, input: KeyInput, at: number): Promise<void> {
    const { key } = input;
    const character = this.#characterOf(input);
    const chord = [...this.#heldModifiers, key === " " ? "Space" : key].join("+");
    const active = (await this.desktop.windows(deadline)).find((window) => window.active);
    // A click or a Tab may have moved the focus since the scene was read, so the first key reads it again.
    if (!this.#typing && active && this.desktop.grants.allowsApp(active.names)) {
      const old = this.#scene;
      const isOutdated = old !== undefined && old.window.id !== active.id &&
        old.startedAt < this.#lastInputAt;
      if (character || isOutdated) await this.#updateScene(deadline, active);
    }
    const scene = this.#scene;
    if (!scene || !key || this.#heldModifiers.size > 2) return;
    // The focus may have just moved to a program that is not granted.
    if (character && active?.id !== scene.window.id) return;

    const field = this.#focusedField(scene);
    if (character) {
      const typing = await this.#continueTyping(deadline, scene, field);
      typing.characters.push({ text: character, at });
      return;
    }
    if (field && !field.foundBy && isEditingKey(chord, field.states.includes("multiline"))) {
      await this.#continueTyping(deadline, scene, field);
      // Only a new read of the field shows what an editing key did.
      await sleep(POLL_MS * 3);
      await this.#updateScene(deadline, scene.window);
      return;
    }
    if (key === "Backspace" && this.#typing?.characters.length) {
      this.#typing.characters.pop();
      return;
    }
    this.#endTyping();
    if (key === "Escape" && this.#menus.awaitsChoice) {
      this.#menus.cancel();
      return;
    }
    this.#menus.finish();
    this.#lastPress = undefined;
    this.#actions.add("gui_press", { keys: chord }, this.#scope!);
  }

  /** Returns the run of typing that is under way, and starts one if there is none. */
  async #continueTyping(deadline: Deadline, scene: Scene, field?: Element): Promise<Typing> {
    // The script's call focuses the field by itself, so the click into the field is not needed.
    if (field && this.#justClicked()?.id === field.id) this.#actions.remove(this.#actions.last);
    if (!this.#typing) {
      const subject = field ? await this.#subjectFor(deadline, scene, field) : this.#scope!;
      this.#typing = { field, characters: [], subject };
    }
    return this.#typing;
  }

  #endTyping(): void {
    const typing = this.#typing;
    if (!typing) return;
    this.#typing = undefined;
    const call = callForTyping(typing, this.#scene!);
    if (call) this.#actions.add(call.tool, { value: call.value }, typing.subject);
  }
}
