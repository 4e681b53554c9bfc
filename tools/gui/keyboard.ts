/** Tools that send real keys. */
import { z } from "zod";
import type { ActionResult } from "../../core/action.ts";
import type { Input, WindowInfo } from "../../core/driver.ts";
import { descendants, type Element } from "../../core/element.ts";
import { parseChord, parseKey, toTypableText, withKeysHeld } from "../../core/keys.ts";
import { NotYet } from "../../core/retry.ts";
import { quote } from "../../core/text.ts";
import { describeWindow, type Desktop } from "../../desktop/desktop.ts";
import { readFocus } from "../../desktop/focus.ts";
import { type Recipient, sendKeys, typeText } from "../../desktop/keyboard.ts";
import { describeMatch, type Match } from "../../desktop/match.ts";
import { timeout } from "../timeout.ts";
import { type GuiCall, guiTool } from "../tool.ts";
import {
  checkControl,
  findFocusedControl,
  type FocusedControl,
  refuseUnannouncedRisk,
} from "./control-checks.ts";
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

interface PlannedRecipient extends Recipient {
  /** Names the control or the window in the summary of the plan. */
  where: string;
  /** The keys go to a password field, or may reach one. */
  secret: boolean;
  risk?: string;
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
  keys: string[],
): Promise<PlannedRecipient> {
  const wanted = targetOf(args);
  // Enter and Space press the control that has the focus.
  const presses = keys.some((key) => key === "Enter" || key === "\n" || key === " ");
  const controlMatters = presses || call.controls.hasRestrictions;
  const isText = keys.every((key) => [...key].length === 1);

  /** Throws for a forbidden control, and returns the risk of pressing the control if the keys do press it. */
  function checkRisk(control: Element): string | undefined {
    const risk = checkControl(desktop, call, control);
    return presses ? risk : undefined;
  }

  let match: Match | undefined;
  let window: WindowInfo;
  let focus: FocusedControl | undefined;
  if (wanted.steps.length) {
    match = await findOperableElement(desktop, call, wanted, verb);
    window = match.window;
  } else {
    window = await findOperableWindow(desktop, call, wanted, verb);
    // For text, the focus tells whether the text is a password.
    if (controlMatters || isText) focus = await findFocusedControl(desktop, call, window, presses);
  }
  let control = match?.element ?? focus?.control;
  const risk = control ? checkRisk(control) : undefined;

  // Text that goes on after a Tab may reach any field, and so may text for an inactive window that
  // names no focus.
  const mayReachAnyField = keys.slice(0, -1).includes("\t") || !control && !window.active;
  let secret = isPassword(control);
  if (mayReachAnyField) {
    const elements = match?.root ? descendants(match.root) : focus?.elements ?? [];
    secret = elements.some(isPassword);
  }

  // Another call may move the focus between this plan and its keys, while this call waits for the input lock.
  async function recheck(): Promise<NotYet | undefined> {
    if (!focus) return undefined;
    const mayMoveToPassword = !secret && focus.elements.some(isPassword);
    if (!focus.hasGuardedControl && !mayMoveToPassword) return undefined;
    const current = await readFocus(desktop, call.deadline, window);
    return current.control?.id === focus.control?.id ? undefined : new NotYet("the focus has moved");
  }

  async function onFocusMove(currentWindow: WindowInfo, key: string): Promise<void> {
    const staysInTextArea = key === "\n" && control?.states.includes("multiline");
    if (!controlMatters || staysInTextArea) return;
    control = (await findFocusedControl(desktop, call, currentWindow, presses)).control;
    if (control) refuseUnannouncedRisk(undefined, checkRisk(control), control);
  }

  return {
    window,
    element: match?.element,
    followsFocus: !match && wanted.window === undefined,
    replanWhenActive: focus?.unknown && !window.active,
    recheck,
    onFocusMove,
    where: control && (match || risk) ? describeMatch({ window, element: control }) : describeWindow(window),
    secret,
    risk,
  };
}

const type = guiTool.change({
  name: "gui_type",
  secretArgs: ["value"],
  description: "Type text with real keys into an element, or wherever the focus is in an app or window.",
  input: z.strictObject({ ...target, value: z.string().max(MAX_TYPED_LENGTH) }),
  queueKey,
  async plan({ value, ...args }, call) {
    const text = toTypableText(value);
    const desktop = await call.desktop();
    const recipient = await planRecipient(desktop, call, args, "type into", [...text]);
    if (recipient.secret) call.secrets.add(text);
    return {
      summary: `type ${recipient.secret ? "a password" : quote(text)} into ${recipient.where}`,
      risk: recipient.risk,
      async run() {
        const notYet = await typeText(desktop, call.deadline, recipient, text);
        return notYet ?? KEYBOARD;
      },
    };
  },
});

const press = guiTool.change({
  name: "gui_press",
  description: 'Press a key or chord, such as "Enter" or "Mod+S" (Mod is Ctrl, or Cmd on macOS).',
  input: z.strictObject({ ...target, keys: z.string().min(1) }),
  queueKey,
  async plan({ keys, ...args }, call) {
    const chord = parseChord(keys);
    const desktop = await call.desktop();
    const recipient = await planRecipient(desktop, call, args, `press ${quote(keys)} in`, chord);
    return {
      summary: `press ${quote(chord.join("+"))} in ${recipient.where}`,
      risk: recipient.risk,
      async run() {
        const notYet = await sendKeys(desktop, call.deadline, recipient, withKeysHeld(chord));
        return notYet ?? KEYBOARD;
      },
    };
  },
});

const key = guiTool.change({
  name: "gui_key",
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
    const recipient = await planRecipient(desktop, call, args, `hold ${quote(key)} in`, [keyName]);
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
