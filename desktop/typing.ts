/**
 * Types text with real keys. The focus is checked before each key, so that no key reaches a dialog or another
 * control that the text was not meant for.
 */

import { type Deadline, sleep } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import type { Element, Role } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { withKeysHeld } from "../core/keys.ts";
import { NotYet } from "../core/retry.ts";
import { quote } from "../core/text.ts";
import { describeWindow, type Desktop, findBlockingDialog } from "./desktop.ts";
import { type Focus, hasFocus, isTextField, keepsTabAndEnter, readFocus, TabTracker } from "./focus.ts";
import { type Recipient, withKeyboard } from "./keyboard.ts";
import { describeElement } from "./match.ts";
import type { Outcome } from "./outcome.ts";
import { describeContent, readShownText } from "./read-back.ts";
import { TypedText } from "./typed-text.ts";

export interface TypingOptions {
  /** No part of the text may be quoted in an error. */
  secret?: boolean;
  /** The text is the new content of one field, and the caller reads the field back. */
  fills?: boolean;
  /** Watches the focus of a field that is in no tree. */
  focusWatch?: { hasFocusLeft(): Promise<boolean> };
}

/** Typing in such a control moves the focus by design: to the item that it finds, or into a cell's editor. */
// deno-fmt-ignore
const ITEM_ROLES: ReadonlySet<Role> = new Set([
  "cell", "row", "table", "list", "listbox", "listitem", "option", "tree", "treeitem", "document",
]);
const FOCUS_POLL_MS = 15;
/** Without a tree, checks are slow, so all but the start of a watched text is checked word by word. */
const MAX_WATCHED_KEYS = 200;
const WORD = /^.[^ ]{0,15}/su;
const CHARACTER = /^./su;

/** The reason why no further key may be sent. */
class Interruption extends Error {}

class Typing {
  #window: WindowInfo;
  /** The control that has the focus, if the program tells. */
  #control?: Element;
  #hasTree = true;
  #typed = 0;
  /** Tab and Enter cannot be read back, and neither can the text of every control. */
  #allConfirmed = true;
  #focusWatch: TypingOptions["focusWatch"];
  readonly #tabs: TabTracker;

  constructor(
    private readonly desktop: Desktop,
    private readonly deadline: Deadline,
    private readonly recipient: Recipient,
    private readonly text: string,
    private readonly options: TypingOptions,
  ) {
    this.#window = recipient.window;
    // Pixels do not show where the focus is.
    this.#control = recipient.element?.foundBy ? undefined : recipient.element;
    this.#focusWatch = options.focusWatch;
    this.#tabs = new TabTracker(desktop, deadline);
  }

  async run(): Promise<Outcome> {
    const { desktop, deadline, text } = this;
    await desktop.driver.checkTypable?.(deadline, text);
    if (this.recipient.element?.foundBy || this.options.fills && !this.#control) this.#hasTree = false;
    else if (!this.#control) this.#adopt(await readFocus(desktop, deadline, this.#window));
    try {
      for (const [piece] of text.matchAll(/[\t\n]|[^\t\n]+/g)) {
        if (piece === "\t" || piece === "\n") await this.#typeTabOrEnter(piece);
        else await this.#typeLine(piece);
      }
    } catch (error) {
      if (!(error instanceof Interruption)) throw error;
      if (this.#typed === 0) return new NotYet(error.message);
      throw new AgentError({
        goal: "finish typing",
        found: `${error.message} after ${this.#typed} of ${text.length} characters`,
        details: await this.#describeField(),
      });
    }
    return { effect: this.#allConfirmed ? "confirmed" : "sent", route: "keyboard" };
  }

  async #typeLine(line: string): Promise<void> {
    const { desktop, deadline } = this;
    const field = this.#control;
    // A read-only text that was not named may take keys as commands, as a viewer does.
    const isReadable = field && isTextField(field) &&
      (field === this.recipient.element || !field.states.includes("readonly"));
    const typedText = isReadable ? await TypedText.start(desktop, deadline, field) : undefined;
    for (let rest = line; rest;) {
      await this.#checkFocus();
      const checksEachKey = this.#hasTree || this.#focusWatch && this.#typed < MAX_WATCHED_KEYS;
      const [chunk] = (checksEachKey ? CHARACTER : WORD).exec(rest)!;
      rest = rest.slice(await this.#send(chunk));
      if (field && isTextField(field)) {
        desktop.shared.suggestions.typedInto = { pid: this.#window.pid, field: field.id };
      }
      await typedText?.waitForKey(chunk);
    }
    if (this.options.fills) return;
    const isConfirmed = await typedText?.confirm(this.options.secret ?? false);
    if (!isConfirmed) this.#allConfirmed = false;
  }

  async #typeTabOrEnter(key: string): Promise<void> {
    const { desktop, deadline } = this;
    await this.#checkFocus();
    if (this.options.fills) return await this.#breakLine();
    this.#focusWatch = undefined;
    const before = this.#control;
    const staysInText = before !== undefined && keepsTabAndEnter(before);
    desktop.shared.suggestions.typedInto = undefined;
    if (key === "\t") await this.#tabs.sendAndWait(this.#window, () => this.#send(key));
    else await this.#send(key);
    if (!staysInText || this.#typed === this.text.length) this.#allConfirmed = false;
    if (this.#typed === this.text.length) return;
    if (staysInText && await hasFocus(desktop, deadline, before)) return;
    if (key === "\n") await this.#waitForEffectOfEnter();
    await this.#followFocus();
  }

  /** In a chat or a form, Enter may submit the text, where Shift+Enter does not. Swing knows only Enter. */
  async #breakLine(): Promise<void> {
    if (this.#hasTree) {
      await this.desktop.driver.input(this.deadline, withKeysHeld(["Shift", "Enter"]), this.#window.id);
      this.#typed++;
    } else await this.#send("\n");
  }

  /** Returns how much of the chunk was typed. */
  async #send(chunk: string): Promise<number> {
    const { desktop, deadline } = this;
    let sent: number;
    try {
      sent = await desktop.driver.type(deadline, chunk, this.#window.id);
    } catch (error) {
      if (this.#typed === 0 || !(error instanceof AgentError) || error.code === "stopped") throw error;
      throw error.with({ goal: `finish typing, after ${this.#typed} of ${this.text.length} characters` });
    }
    if (sent === 0) throw this.#windowLost();
    this.#typed += sent;
    // The timeout is for waiting. It does not cut off a long text while the program takes each key.
    deadline.extendTo(deadline.waits.nextKey);
    return sent;
  }

  #windowLost(): Interruption {
    const window = this.#window;
    const isRunning = this.desktop.driver.isRunning(window.pid);
    return new Interruption(
      isRunning ? `the focus left ${describeWindow(window)}` : `${window.names[0]} has exited`,
    );
  }

  /** Throws unless the next key would go where the last one went, or where the typing itself has led. */
  async #checkFocus(): Promise<void> {
    const { desktop, deadline } = this;
    await desktop.pause.waitUntilOver(deadline);

    const leftWatchedField = await this.#focusWatch?.hasFocusLeft();
    const control = this.#control;
    const isFocused = !control || await hasFocus(desktop, deadline, control);
    const windows = await desktop.windows(deadline);
    const window = windows.find(({ id }) => id === this.#window.id);
    const dialog = window && findBlockingDialog(window, windows);
    if (dialog) throw new Interruption(`the dialog ${quote(dialog.title, 80)} came up`);
    if (!window?.active) throw this.#windowLost();
    if (leftWatchedField) throw new Interruption("the field's pixels show that the focus left it");
    if (isFocused) return;

    const focus = await readFocus(desktop, deadline, window);
    // A field with a list of suggestions reports the highlighted suggestion as focused.
    if (isTextField(control) && (focus.control?.role === "option" || focus.control?.id === control.id)) {
      return;
    }
    // Keys that were sent to a window as a whole may be passed on to a field, as a calculator does.
    const wasNamed = control === this.recipient.element;
    const isPassedOn = !wasNamed && !isTextField(control) && focus.control && isTextField(focus.control);
    if (!ITEM_ROLES.has(control.role) && !isPassedOn) {
      const destination = focus.control ? ` for ${describeElement(focus.control)}` : "";
      throw new Interruption(`the focus left ${describeElement(control)}${destination}`);
    }
    await this.#moveTo(focus);
  }

  /** Enter may open a dialog or move the focus, which a program does a moment after it has taken the key. */
  async #waitForEffectOfEnter(): Promise<void> {
    const { desktop, deadline } = this;
    const wait = deadline.child(deadline.waits.effectOfEnter);
    while (!wait.expired) {
      const active = (await desktop.windows(deadline)).find((other) => other.active);
      if (active && active.id !== this.#window.id) return;
      if (active && this.#control && !await hasFocus(desktop, deadline, this.#control)) return;
      await sleep(FOCUS_POLL_MS, deadline.signal);
    }
  }

  /** Goes on wherever a typed Tab or Enter has put the focus. */
  async #followFocus(): Promise<void> {
    const { desktop, deadline } = this;
    const active = (await desktop.windows(deadline)).find((window) => window.active);
    if (active?.id !== this.#window.id) {
      if (!this.recipient.followsFocus || active?.pid !== this.#window.pid) throw this.#windowLost();
      this.#window = active;
    }
    await this.#moveTo(await readFocus(desktop, deadline, this.#window));
  }

  async #moveTo(focus: Focus): Promise<void> {
    const [keysUntilNextMove] = /^[^\t\n]*[\t\n]?/.exec(this.text.slice(this.#typed))!;
    this.#adopt(await this.recipient.onFocusMove?.(this.#window, focus, [...keysUntilNextMove]) ?? focus);
  }

  #adopt({ control, elements }: Focus): void {
    // An item of a menu is highlighted, and has no focus that could be watched.
    this.#control = control?.states.includes("focused") ? control : undefined;
    this.#hasTree = elements.length > 0;
  }

  /** Tells what the field holds now, if that can be read and told. */
  async #describeField(): Promise<string | undefined> {
    const field = this.#control;
    if (!field || !isTextField(field)) return undefined;
    const deadline = this.deadline.overtime(this.deadline.waits.evidence);
    const shown = await readShownText(this.desktop, deadline, field).catch(() => undefined);
    if (shown === undefined) return undefined;
    const content = describeContent(field, shown, {
      secret: this.options.secret ?? false,
      wanted: this.text,
    });
    return `The field now holds ${content}.`;
  }
}

/** Returns `NotYet` only if nothing was typed. A later failure throws, so that no text is typed twice. */
export function typeText(
  desktop: Desktop,
  deadline: Deadline,
  recipient: Recipient,
  text: string,
  options: TypingOptions = {},
): Promise<Outcome> {
  const { element } = recipient;
  if (element) checkKeepsCharacters(element, text, `type into ${describeElement(element)}`);
  return withKeyboard(
    desktop,
    deadline,
    recipient,
    () => new Typing(desktop, deadline, recipient, text, options).run(),
  );
}

/** Throws if the field would lose a character of the text. The character is not quoted, as it may be secret. */
export function checkKeepsCharacters({ losesAstral }: Element, text: string, goal: string): void {
  if (!losesAstral || !/[\u{10000}-\u{10ffff}]/u.test(text)) return;
  throw new AgentError({
    goal,
    found: "its toolkit loses characters beyond U+FFFF, such as emoji",
    hint: "Put the text on the clipboard, and paste it.",
  });
}
