/** Tools that send real keys. */
import { z } from "zod";
import type { ActionResult } from "../../core/action.ts";
import type { Input, WindowInfo } from "../../core/driver.ts";
import { descendants, type Element } from "../../core/element.ts";
import { parseChord, parseKey, splitChords, toTypableText, withKeysHeld } from "../../core/keys.ts";
import { NotYet } from "../../core/retry.ts";
import type { Risk } from "../../core/risk.ts";
import { quote } from "../../core/text.ts";
import { describeWindow, type Desktop } from "../../desktop/desktop.ts";
import { type Focus, readFocus } from "../../desktop/focus.ts";
import { type Recipient, sendEscape, sendKeys } from "../../desktop/keyboard.ts";
import { describeMatch } from "../../desktop/match.ts";
import { outcomeOf } from "../../desktop/outcome.ts";
import { typeText } from "../../desktop/typing.ts";
import { timeout } from "../timeout.ts";
import { type GuiCall, guiTool } from "../tool.ts";
import { findFocusedControl, type FocusedControl, refuseUnannouncedRisk } from "./control-checks.ts";
import { checkKeys, checkSystemChords, type Keys, pressesFocusedControl } from "./key-checks.ts";
import {
  findOperableElement,
  findOperableWindow,
  queueKey,
  target,
  type TargetArguments,
  targetOf,
} from "./target.ts";

const KEYBOARD: ActionResult = { effect: "sent", route: "keyboard" };
const MAX_TYPED_LENGTH = 100_000;
const MAX_KEYS_LENGTH = 2000;
/** The chords that may be commands, as opposed to keys that move the cursor or type. */
const MAY_OPEN_WINDOW =
  /^(Control|Alt|Meta)\+|\+(Control|Alt|Meta)\+|(Enter|Escape|ContextMenu|Delete|F\d+| )$/;

interface PlannedRecipient extends Recipient {
  /** Names the control or the window in the summary of the plan. */
  where: string;
  /** The keys go to a password field, or may reach one. */
  secret: boolean;
  risk?: Risk;
}

function isEscape({ keys }: Keys): boolean {
  return keys.length === 1 && keys[0] === "Escape";
}

function isValidChord(chord: string): boolean {
  try {
    parseChord(chord);
    return true;
  } catch {
    return false;
  }
}

function isPassword(element: Element | undefined): boolean {
  return Boolean(element?.states.includes("password"));
}

/**
 * Finds where the keys will go, and applies the rules about controls to the control that has the focus there.
 */
async function planRecipient(
  desktop: Desktop,
  call: GuiCall,
  args: TargetArguments,
  verb: string,
  input: Keys,
): Promise<PlannedRecipient> {
  const { keys } = input;
  await checkSystemChords(desktop, call, input);
  const wanted = targetOf(args);
  const match = wanted.steps.length ? await findOperableElement(desktop, call, wanted, verb) : undefined;
  const window = match?.window ?? await findOperableWindow(desktop, call, wanted, verb);
  const recipient = { window, element: match?.element, followsFocus: !match && wanted.window === undefined };
  // Escape presses nothing, and must get through whatever has the focus.
  if (isEscape(input)) {
    return { ...recipient, where: match ? describeMatch(match) : describeWindow(window), secret: false };
  }

  const focus: FocusedControl = match
    ? {
      control: match.element,
      elements: match.root ? descendants(match.root) : [],
      hasGuardedControl: false,
    }
    : await findFocusedControl(
      desktop,
      call,
      window,
      pressesFocusedControl(input),
      await readFocus(desktop, call.deadline, window),
    );
  const replanWhenActive = focus.unknown && !window.active;
  const risky = await checkKeys(
    desktop,
    call,
    { ...focus, window, unknown: focus.unknown && !replanWhenActive },
    input,
  );

  // Text that goes on after a Tab may reach any field, and so may text for an inactive window that
  // names no focus.
  const mayReachAnyField = keys.slice(0, -1).includes("\t") || !focus.control && !window.active;
  const secret = mayReachAnyField ? focus.elements.some(isPassword) : isPassword(focus.control);

  // Another call may move the focus between this plan and its keys, while this call waits for the input lock.
  async function recheck(): Promise<NotYet | undefined> {
    const mayMoveToPassword = !secret && focus.elements.some(isPassword);
    if (match || !focus.hasGuardedControl && !mayMoveToPassword) return undefined;
    const current = await readFocus(desktop, call.deadline, window);
    return current.control?.id === focus.control?.id ? undefined : new NotYet("the focus has moved");
  }

  async function onFocusMove(currentWindow: WindowInfo, reported: Focus, nextKeys: string[]): Promise<Focus> {
    const next = { keys: nextKeys, isChord: false };
    const current = await findFocusedControl(
      desktop,
      call,
      currentWindow,
      pressesFocusedControl(next),
      reported,
    );
    const found = await checkKeys(desktop, call, { ...current, window: currentWindow }, next);
    if (found && found.control.id !== risky?.control.id) {
      refuseUnannouncedRisk(undefined, found.risk, found.control);
    }
    return current;
  }

  const control = match?.element ?? (risky ? focus.control : undefined);
  return {
    ...recipient,
    replanWhenActive,
    recheck,
    onFocusMove,
    where: control ? describeMatch({ window, element: control }) : describeWindow(window),
    secret,
    risk: risky?.risk,
  };
}

const type = guiTool.change({
  name: "gui_type",
  inputKind: ({ value }, isUnconfirmed) => isUnconfirmed || /[\r\n]/.test(value) ? "keys" : "value",
  listedArgs: ["name"],
  secretArgs: ["value"],
  description: "Type text into an element, or where the focus is.",
  input: z.strictObject({ ...target, value: z.string().max(MAX_TYPED_LENGTH).describe("the text") }),
  queueKey,
  async plan({ value, ...args }, call) {
    const text = toTypableText(value);
    const desktop = await call.desktop();
    const recipient = await planRecipient(desktop, call, args, "type into", {
      keys: [...text],
      isChord: false,
    });
    if (recipient.secret) call.secrets.add(text);
    return {
      summary: `type ${recipient.secret ? "a password" : quote(text)} into ${recipient.where}`,
      risk: recipient.risk,
      async run() {
        const { element } = recipient;
        const options = { secret: call.secrets.redact(text) !== text };
        if (!element?.foundBy) return await typeText(desktop, call.deadline, recipient, text, options);
        const { typeVisually } = await import("../../desktop/vision/visual-actions.ts");
        return await typeVisually(desktop, call.deadline, { ...recipient, element }, text, options);
      },
    };
  },
});

const press = guiTool.change({
  name: "gui_press",
  inputKind: () => "keys",
  argsForSmallModels: ["app"],
  description: "Press keys, one after the other. Mod is Ctrl, or Cmd on macOS.",
  input: z.strictObject({
    ...target,
    keys: z.string().min(1).max(MAX_KEYS_LENGTH).describe('such as "Mod+A Delete"'),
  }),
  split({ keys, ...args }) {
    const chords = splitChords(keys);
    // A wrong name fails the whole call in its plan, before any key is pressed.
    if (chords.length === 1 || !chords.every(isValidChord)) return undefined;
    const { app, pid, timeout } = args;
    return chords.map((chord, index) => ({
      label: `key ${index + 1} of ${chords.length}`,
      // A key may move the focus, so the later ones go to where it is then.
      args: { ...index === 0 ? args : { app, pid, timeout }, keys: chord },
      waitsFirst: index > 0 && MAY_OPEN_WINDOW.test(parseChord(chords[index - 1]).join("+")),
    }));
  },
  queueKey,
  async plan({ keys, ...args }, call) {
    const [chord] = splitChords(keys).map(parseChord);
    const input = { keys: chord, isChord: true };
    const desktop = await call.desktop();
    const recipient = await planRecipient(desktop, call, args, `press ${quote(keys)} in`, input);
    return {
      summary: `press ${quote(chord.join("+"))} in ${recipient.where}`,
      risk: recipient.risk,
      async run() {
        const notYet = isEscape(input)
          ? await sendEscape(desktop, call.deadline, recipient)
          : await sendKeys(desktop, call.deadline, recipient, withKeysHeld(chord));
        return outcomeOf("keyboard", notYet);
      },
    };
  },
});

const key = guiTool.change({
  name: "gui_key",
  inputKind: () => "keys",
  description: "Hold a key down in the active window, or let it go.",
  unlisted: true,
  input: z.strictObject({ key: z.string().min(1), down: z.boolean(), timeout }),
  queueKey: () => queueKey({}),
  async plan({ key, down, ...args }, call) {
    const keyName = parseKey(key);
    const events: Input[] = [{ kind: "key", key: keyName, down }];
    if (!down && !call.permissions.grantsAny("app")) await call.permissions.require("app");
    const desktop = await call.desktop();
    const { heldKeys } = desktop.shared;
    // A release is safe wherever the focus has gone.
    if (!down) {
      return {
        summary: `release ${quote(key)}`,
        async run() {
          await desktop.exclusive(call.deadline, () => desktop.driver.input(call.deadline, events));
          heldKeys.delete(keyName);
          return KEYBOARD;
        },
      };
    }
    const recipient = await planRecipient(desktop, call, args, `hold ${quote(key)} in`, {
      keys: [...heldKeys.keys(), keyName],
      isChord: true,
    });
    return {
      summary: `hold ${quote(key)} in ${recipient.where}`,
      risk: recipient.risk,
      async run() {
        const notYet = await sendKeys(desktop, call.deadline, recipient, events);
        if (notYet) return notYet;
        heldKeys.set(keyName, desktop.access.caller);
        return KEYBOARD;
      },
    };
  },
});

export const keyboardTools = [type, press, key];
