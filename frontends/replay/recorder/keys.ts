/** Follows the keyboard: collects the keys that go into one field, and records other keys as they are. */
import type { Deadline } from "../../../core/deadline.ts";
import { descendants, type Element } from "../../../core/element.ts";
import { AgentError } from "../../../core/errors.ts";
import { chainOf } from "../../../desktop/rows.ts";
import type { Subject } from "../../../runtime/journal/steps.ts";
import { HIDDEN } from "../../../runtime/masks.ts";
import type { Entry } from "./action-list.ts";
import type { RecorderContext } from "./context.ts";
import type { Arrival, KeyInput } from "./input-feed.ts";
import type { MenuTracker } from "./menus.ts";
import {
  findAgain,
  isInPopup,
  isOpenPopup,
  MAX_VALUE_CHARS,
  type Scene,
  scopeOf,
  showsMenu,
  showsPopup,
  subjectIn,
} from "./scene.ts";
import { callsForTyping, isEditingKey, showsWholeText, type Typing } from "./typing.ts";

const UNNAMED_KEY = "the repeats of a key that was held, or a key without a name, such as an accent";

interface TypingInScene extends Typing {
  scene: Scene;
  /** The field's subject, if a call may name the field. */
  subject?: Subject;
}

/** Returns the character that the key types, or `undefined` for a shortcut or a key such as Tab. */
function characterOf({ input: { key, text }, modifiers }: Arrival<KeyInput>): string | undefined {
  if (!text || !/^\P{C}+$/u.test(text)) return undefined;
  // AltGr may arrive as Control and Alt, and then types another character than the key's own.
  const isAltGr = modifiers.includes("Control") && modifiers.includes("Alt") && text !== key.toUpperCase() &&
    text !== key;
  return modifiers.some((modifier) => modifier !== "Shift") && !isAltGr ? undefined : text;
}

export function chordOf({ input: { key }, modifiers }: Arrival<KeyInput>): string | undefined {
  return key ? [...modifiers, key === " " ? "Space" : key].join("+") : undefined;
}

function focusedField({ root }: Scene): Element | undefined {
  return descendants(root).findLast(({ role, states }) =>
    states.includes("focused") &&
    (role === "textbox" || role === "spinbutton" || role === "combobox" && states.includes("editable"))
  );
}

function isPassword(element?: Element): boolean {
  return element?.states.includes("password") === true;
}

/** A `fill` would replace a whole document, where the person has changed only a part of it. */
function isDocument(scene: Scene, field: Element, typed: string): boolean {
  const { value = "", valueCut } = scene.details.get(field) ?? {};
  return field.states.includes("multiline") && (valueCut === true || !typed.startsWith(value.trim()));
}

export class Keys {
  #typing?: TypingInScene;
  /** A step may have filled the clipboard, so that a paste in the script has the same text. */
  #hasCopied = false;
  /** A text that did not show while it was typed. The editor of a cell may have no element, and the cell has one. */
  #unseen?: { action: Entry; text: string };

  constructor(private readonly context: RecorderContext, private readonly menus: MenuTracker) {}

  get isTyping(): boolean {
    return this.#typing !== undefined;
  }

  /** Whether keys go into a field whose text has been read. */
  get hasReading(): boolean {
    return this.#typing?.reading !== undefined;
  }

  /** Handles a key that the active window of a granted program got. */
  async handle(deadline: Deadline, arrival: Arrival<KeyInput>): Promise<void> {
    const { scenes, actions } = this.context;
    const { at, windows } = arrival;
    const text = characterOf(arrival);
    const chord = chordOf(arrival);
    if (!arrival.input.down) return this.#noteRepeats(at);
    const active = windows.find((window) => window.active);
    const hasPopup = windows.some((window) => isOpenPopup(window) && window.pid === active?.pid);
    const mayOpenMenu = hasPopup && text !== undefined && !this.#typing && !scenes.fresh;
    if (active && (active.id !== scenes.current?.window.id || mayOpenMenu)) {
      await scenes.readNow(deadline, active);
    }
    const scene = scenes.current;
    if (!scene || active && active.id !== scene.window.id) {
      this.endTyping();
      actions.addOmission("keys in a window that closed before it could be read");
      return;
    }
    const isInMenu = this.menus.pending !== undefined && showsPopup(scene, windows);
    if (isInMenu && chord === "Escape") return this.menus.noteEscape();
    this.menus.finish();

    const field = this.#typing ? this.#typing.field : focusedField(scene);
    const edits = field !== undefined && !field.foundBy && !isInMenu &&
      (chord === undefined || isEditingKey(chord, field.states.includes("multiline")));
    // In an open menu, a letter chooses an item.
    const isForMenu = !this.#typing && showsPopup(scene, windows) && showsMenu(scene) &&
      !(field && isInPopup(scene, field));
    if ((text !== undefined || edits) && !isForMenu) {
      this.#typing ??= await this.#startTyping(deadline, scene, text ?? "");
      this.#typing.keys.push({ text, chord: text === undefined ? chord : undefined, at });
    } else if (chord === "Backspace" && field?.foundBy && this.#typing?.keys.length) {
      this.#typing.keys.pop();
    } else {
      this.endTyping();
      this.#addPress(scene, chord);
    }
  }

  /** A `fill` holds what the repeats of a key have done. Other steps do not. */
  #noteRepeats(at: number): void {
    if (this.#typing) this.#typing.keys.push({ at });
    else this.context.actions.addOmission(UNNAMED_KEY);
  }

  #addPress(scene: Scene, chord?: string): void {
    const { actions } = this.context;
    if (chord === undefined) {
      actions.addOmission(UNNAMED_KEY, { scene });
      return;
    }
    const action = actions.add("gui_press", { keys: chord }, scopeOf(scene), { scene });
    this.#hasCopied ||= /^(Control|Meta)\+(Shift\+)?[cx]$/.test(chord);
    if (/^(Control|Meta)\+(Shift\+)?v$|^Shift\+Insert$/.test(chord) && !this.#hasCopied) {
      actions.addDoubt(action, "it pastes whatever the clipboard holds when the script runs");
    }
  }

  async #startTyping(deadline: Deadline, old: Scene, firstText: string): Promise<TypingInScene> {
    const { desktop, scenes, actions, feed } = this.context;
    // A click or a Tab may have moved the focus since the scene was read.
    const isCurrent = scenes.fresh === old && await this.#hasFocus(deadline, focusedField(old));
    const reread = isCurrent ? undefined : await scenes.readNow(deadline, old.window);
    const scene = reread ?? old;
    // Later keys may have moved the focus on, before the scene was read.
    const isUnsure = !isCurrent && (!reread || await feed.hasCommand(deadline));
    // Vision does not see the focus, and a late scene does not tell it. A text box that was just clicked has it.
    const clicked = actions.last?.tool === "gui_click" ? actions.last.origin?.element : undefined;
    const clickedField = clicked?.role === "textbox" && (isUnsure || clicked.foundBy) ? clicked : undefined;
    const field = (isUnsure ? undefined : focusedField(scene)) ?? clickedField;
    const mayBeSecret = isUnsure && !field &&
      [old, scene].some(({ root }) => descendants(root).some(isPassword));
    // A field that the first key has opened, such as the editor of a cell, is not there for a `fill`.
    const isNew = field !== undefined && old.startedAt > scenes.lastInputAt && !findAgain(old, field);
    const source = field === clickedField ? actions.last?.origin?.scene ?? scene : scene;
    const isNamed = field !== undefined &&
      (isPassword(field) || !isNew && !isDocument(source, field, firstText));
    const subject = isNamed ? await subjectIn(desktop, deadline, source, field!) : undefined;
    return { scene, field, subject, mayBeSecret, keys: [] };
  }

  /** Without a field, the scene is trusted that no field has the focus. */
  async #hasFocus(deadline: Deadline, field?: Element): Promise<boolean> {
    if (!field) return true;
    const [details] = await this.context.desktop.driver.inspect(deadline, [field.id], { states: true });
    return details?.states?.includes("focused") !== false;
  }

  /** Reads the text of the field that is being typed into, which is much faster than reading a scene. */
  async readField(deadline: Deadline): Promise<void> {
    const { desktop, feed } = this.context;
    const typing = this.#typing;
    if (!typing?.subject || typing.field!.foundBy || isPassword(typing.field)) return;
    const at = performance.now();
    try {
      const [details] = await desktop.driver.inspect(deadline, [typing.field!.id], {
        value: MAX_VALUE_CHARS,
      });
      if (details?.value === undefined || details.valueCut || await feed.hasInput(deadline)) return;
      typing.reading = { value: details.value, at };
    } catch (error) {
      if (!(error instanceof AgentError) || error.code === "failed") throw error;
    }
  }

  /** Ends the typing if the new scene lacks its field. `scene` is missing if no granted window is active. */
  observe(scene?: Scene): void {
    if (scene) this.#keepIfShown(scene);
    const typing = this.#typing;
    if (!typing) return;
    const { field } = typing;
    const isInSameWindow = scene?.window.id === typing.scene.window.id;
    // The program may have reported the focus late.
    if (isInSameWindow && isPassword(focusedField(scene)) && !isPassword(field)) {
      Object.assign(typing, { mayBeSecret: true, subject: undefined, reading: undefined });
    }
    if (!isInSameWindow || field && !field.foundBy && !findAgain(scene, field)) this.endTyping();
  }

  /** Stores the unseen text if it shows after the key that has ended the typing. A click may have uncovered a password. */
  #keepIfShown(scene: Scene): void {
    const { actions } = this.context;
    if (!this.#unseen) return;
    const { action, text } = this.#unseen;
    const later = actions.items.slice(actions.items.indexOf(action) + 1).filter(({ step }) => !step.check);
    const isOver = later.length > 1;
    const isShown = !isOver && later[0]?.tool === "gui_press" && showsWholeText(scene, text);
    if (isShown) actions.change(action, "gui_type", { value: text });
    if (isShown || isOver) this.#unseen = undefined;
  }

  endTyping(): void {
    const { actions, scenes } = this.context;
    const typing = this.#typing;
    if (!typing) return;
    this.#typing = undefined;
    const { scene, field, subject } = typing;
    for (const [index, call] of callsForTyping(typing, scenes.current ?? scene).entries()) {
      if (!call.tool || call.tool === "gui_press") {
        this.#addPress(scene, call.tool && call.keys);
        continue;
      }
      const namesField = subject !== undefined && (call.tool === "gui_fill" || field!.foundBy !== undefined);
      // The script's call focuses the field by itself, so the click into the field is not needed.
      if (namesField && index === 0 && this.#isClickInto(actions.last, typing)) actions.remove(actions.last);
      const value = call.isUnseen ? HIDDEN : call.value;
      const action = actions.add(call.tool, { value }, namesField ? subject : scopeOf(scene), {
        scene,
        element: field,
      });
      if (call.isUnseen) this.#unseen = { action, text: call.value };
      if (call.tool === "gui_type" && value === HIDDEN) {
        actions.addDoubt(action, "the text may be a password, so the script reads it from a variable");
      }
    }
  }

  #isClickInto(action: Entry | undefined, { scene, field }: TypingInScene): boolean {
    const clicked = action?.origin?.element;
    const isLeft = action?.tool === "gui_drag" ||
      action?.tool === "gui_click" && action.step.arguments!.button === "left";
    if (!clicked || !isLeft) return false;
    const [, parent] = chainOf(scene.root, field!.id);
    return clicked.id === field!.id || clicked.id === parent?.id && parent.role === "spinbutton";
  }
}
