/**
 * Applies the rules about controls to all that a key may press: the focused control, the window's default
 * button, and a control that has the key as its shortcut.
 */
import type { WindowInfo } from "../../core/driver.ts";
import { descendants, type Element, MENU_ITEM_ROLES } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import { isModifier, spellChord } from "../../core/keys.ts";
import { combineRisks, type Risk } from "../../core/risk.ts";
import { systemProgramFor } from "../../core/system-chords.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { isTextField, keepsTabAndEnter } from "../../desktop/focus.ts";
import type { GuiCall } from "../tool.ts";
import { checkControl, type FocusedControl } from "./control-checks.ts";

/** The keys of one chord, or the characters of a text. */
export interface Keys {
  keys: string[];
  isChord: boolean;
}

/** A control that the keys may press, and why that needs a yes. */
export interface RiskyControl {
  control: Element;
  risk: Risk;
}

function isEnter(key: string): boolean {
  return key === "Enter" || key === "\n";
}

/** Enter and Space press the control that has the focus. */
export function pressesFocusedControl({ keys }: Keys): boolean {
  return keys.some((key) => isEnter(key) || key === " ");
}

function isCommand({ role, states }: Element): boolean {
  return (role === "button" || role === "link" || MENU_ITEM_ROLES.has(role)) && !states.includes("disabled");
}

function defaultButtons({ control, elements }: FocusedControl, { keys, isChord }: Keys): Element[] {
  if (!keys.some(isEnter) || control && isCommand(control)) return [];
  // A text area keeps a plain Enter, and may pass one with a modifier on.
  if (control && keepsTabAndEnter(control) && !(isChord && keys.length > 1)) return [];
  const buttons = elements.filter((element) => element.isDefault && isCommand(element));
  if (!buttons.length || !control) return buttons;
  // On a web page each form has its own default button.
  const formOf = ({ id }: Element): Element | undefined =>
    elements.findLast((form) => form.role === "form" && descendants(form).some((inner) => inner.id === id));
  return buttons.filter((button) => formOf(button) === formOf(control));
}

/** The chords that the keys stand for. Outside a text field, a bare letter may work as a mnemonic. */
function possibleShortcuts(control: Element | undefined, { keys, isChord }: Keys): string[][] {
  if (isChord && keys.length > 1) return [keys];
  const takesLetters = control !== undefined && (isTextField(control) || control.role === "terminal");
  const tabIndex = keys.indexOf("\t");
  const ownKeys = new Set(tabIndex < 0 ? keys : keys.slice(0, tabIndex));
  if (takesLetters) return [...ownKeys].filter((key) => /^F\d+$/.test(key)).map((key) => [key]);
  return [...ownKeys].flatMap((key) => [[key], ["Alt", key]]);
}

async function controlsWithShortcut(
  desktop: Desktop,
  call: GuiCall,
  { control, elements }: FocusedControl,
  keys: Keys,
): Promise<Element[]> {
  const chords = new Set(possibleShortcuts(control, keys).map(spellChord));
  const candidates = elements.filter((element) =>
    isCommand(element) && (call.controls.hasRestrictions || call.controls.risk(element.name))
  );
  if (!chords.size || !candidates.length) return [];
  const details = await desktop.driver.inspect(call.deadline, candidates.map(({ id }) => id), {
    shortcuts: true,
  });
  return candidates.filter((_, index) =>
    details[index]?.shortcuts?.some((chord) => chords.has(spellChord(chord)))
  );
}

/** The items of closed menus are in no tree, so each is given as a button of its name. */
async function closedItemsWithShortcut(
  { driver }: Desktop,
  call: GuiCall,
  window: WindowInfo,
  { keys, isChord }: Keys,
): Promise<Element[]> {
  const mayBeShortcut = isChord && !keys.every(isModifier) &&
    keys.some((key) => /^(Meta|Control|Alt|F\d+)$/.test(key));
  const names = mayBeShortcut
    ? await driver.menuItemsWithShortcut?.(call.deadline, window.id, keys) ?? []
    : [];
  return names.map((name) => ({ id: `menu item ${name}`, role: "button", name, states: [], children: [] }));
}

/** A chord that the system takes for itself needs a grant for the program that it opens. Held keys count too. */
export async function checkSystemChords(
  desktop: Desktop,
  call: GuiCall,
  { keys, isChord }: Keys,
): Promise<void> {
  const held = [...desktop.shared.heldKeys.keys()];
  const chords = isChord ? [keys] : [...new Set(keys)].map((key) => [key === "\t" ? "Tab" : key]);
  for (const program of new Set(chords.flatMap((chord) => systemProgramFor([...held, ...chord]) ?? []))) {
    try {
      await call.permissions.app([program]);
    } catch (error) {
      if (!(error instanceof AgentError)) throw error;
      throw error.with({ details: `The system gives these keys to ${program}, and not to the window.` });
    }
  }
}

/** Throws if the keys may reach a forbidden control. Returns a control that they may press only with a yes. */
export async function checkKeys(
  desktop: Desktop,
  call: GuiCall,
  focus: FocusedControl & { window: WindowInfo },
  keys: Keys,
): Promise<RiskyControl | undefined> {
  const pressed = [
    ...defaultButtons(focus, keys),
    ...await controlsWithShortcut(desktop, call, focus, keys),
    ...await closedItemsWithShortcut(desktop, call, focus.window, keys),
  ];
  if (focus.control) call.controls.permit(focus.control.name);
  if (pressesFocusedControl(keys)) {
    if (focus.control) pressed.unshift(focus.control);
    // A program that does not tell where its focus is may have it on any control.
    if (focus.unknown) {
      pressed.push(
        ...focus.elements.filter((element) => isCommand(element) && call.controls.risk(element.name)),
      );
    }
  }
  const judged = pressed.map((control) => ({ control, risk: checkControl(desktop, call, control) }));
  const first = judged.find(({ risk }) => risk);
  return first && { control: first.control, risk: combineRisks(...judged.map(({ risk }) => risk))! };
}
