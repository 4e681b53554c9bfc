/**
 * Replaces a field's text as a person would: the field takes the focus, its text is selected, and the new text
 * is typed or pasted. The program's edit signals and validators therefore run.
 */
import type { Route } from "../core/action.ts";
import type { Deadline } from "../core/deadline.ts";
import { descendants, type Element, FIELD_ROLES } from "../core/element.ts";
import { AgentError, factsOf, succeedsInTime } from "../core/errors.ts";
import { parseChord, toTypableText, withKeysHeld } from "../core/keys.ts";
import { NotYet } from "../core/retry.ts";
import { fillDate } from "./date-field.ts";
import type { Desktop } from "./desktop.ts";
import { editCell } from "./edit-cell.ts";
import { fillCell, isInSheet } from "./fill-cell.ts";
import { hasFocus, isTextField } from "./focus.ts";
import { focus, sendKeys } from "./keyboard.ts";
import { describeElement, type Match } from "./match.ts";
import { confirmed, type Outcome, outcomeOf } from "./outcome.ts";
import { inspectActions, perform } from "./perform.ts";
import { clickEvents, withPointer } from "./pointer.ts";
import { describeContent, readBack, readShownText } from "./read-back.ts";
import { lengthsAsDots, showsLine, showsLines } from "./text-match.ts";
import { checkKeepsCharacters, typeText } from "./typing.ts";

export interface FillOptions {
  /** "accessibility" sets the text behind the program's back, without the focus and without keys. */
  via?: Route;
  /** The text must not be offered to other programs, nor be quoted in part. */
  secret?: boolean;
}

/** A longer text is entered at once, where that is possible. */
const MAX_TYPED_LENGTH = 200;
/** Stands after a text that was set through the accessibility API, until a real Backspace removes it. */
const PLACEHOLDER = "x";

/** The text field inside an editable drop-down, a spin button or a cell, or else the match itself. */
function fieldOf(match: Match): Match {
  const { role, states } = match.element;
  const hasInnerField = role === "combobox" || role === "cell" ||
    role === "spinbutton" && !states.includes("editable");
  const fields = hasInnerField ? descendants(match.element).filter(isTextField) : [];
  if (!fields.length || role === "cell" && fields.length > 1) return match;
  return { ...match, element: fields.find((field) => field.role === "textbox") ?? fields[0] };
}

function shows({ states }: Element, text: string, shown: string): boolean {
  if (states.includes("password")) return lengthsAsDots(text).includes(shown.length);
  return states.includes("multiline") ? showsLines(text, shown) : showsLine(text, shown);
}

/** One text on its way into one field. */
class Filling {
  /** The length of the old and of the new text together. */
  #changedLength = 0;

  constructor(
    private readonly desktop: Desktop,
    private readonly deadline: Deadline,
    private readonly field: Match,
    private readonly text: string,
    private readonly options: { goal: string; secret: boolean; canSetText: boolean; isPlainText: boolean },
  ) {}

  /** The caller must hold the input lock. */
  async enter(): Promise<Outcome> {
    const { desktop, deadline, field, text } = this;
    const { goal, secret, canSetText } = this.options;
    const { states } = field.element;
    // In some fields Enter submits the text and Tab leaves the field, so neither is typed if it can be helped.
    const atOnce = text.length > MAX_TYPED_LENGTH || /[\t\n]/.test(text);
    const canPaste = desktop.driver.offerPrimarySelection !== undefined && !secret &&
      !states.includes("password");
    if (text.includes("\t") && !canSetText && !canPaste) {
      throw new AgentError({
        goal,
        found: "it can only be typed into, and a tab would leave it",
        hint: "Paste the text.",
      });
    }
    const notFocused = await focus(desktop, deadline, field, { keepsCaret: true });
    if (notFocused) return notFocused;
    this.#changedLength = (await this.#read()).length + text.length;

    // One-line fields have validators, which do not run for a text that is set.
    if (atOnce && canSetText && states.includes("multiline")) return await this.#setAndEdit();
    if (atOnce && canPaste) {
      const pasted = await this.#paste();
      if (pasted) return pasted;
    }
    if (canSetText && (text.includes("\t") || !await this.#isTypable())) return await this.#setAndEdit();
    if (text.includes("\t")) {
      throw new AgentError({ goal, found: "it takes no pasted text, and a tab would leave it" });
    }
    return await this.#type();
  }

  /** Waits until the field shows the text. Returns false for a password field that hides even its length. */
  async confirm(route: Route | undefined): Promise<boolean> {
    const { desktop, deadline, field, text } = this;
    const { goal, secret } = this.options;
    let mayHaveSuggestion = route === "keyboard" && text !== "";
    let isHidden = false;
    await readBack(desktop, deadline, field, goal, async (details) => {
      isHidden = details.value === undefined && field.element.states.includes("password");
      const { value = "" } = details;
      // A field that cuts "10.100" to "10.10" holds the same number, but another version or code.
      const isCut = this.options.isPlainText && value.length < text.length && text.startsWith(value);
      if (isHidden || !isCut && shows(field.element, text, value)) return undefined;
      // A field may complete what is typed. The suggestion is selected, and a person would delete it.
      if (
        mayHaveSuggestion && value.toLowerCase().startsWith(text.toLowerCase()) && value.length > text.length
      ) {
        mayHaveSuggestion = false;
        if (await hasFocus(desktop, deadline, field.element)) await this.#press("Delete");
      }
      return new NotYet(
        `it holds ${describeContent(field.element, value, { secret, wanted: text })} instead`,
        {
          hint: "The field dropped or changed characters. Give it a text that it takes.",
        },
      );
    }, this.#changedLength);
    return !isHidden;
  }

  async #isTypable(): Promise<boolean> {
    try {
      await this.desktop.driver.checkTypable?.(this.deadline, this.text);
      return true;
    } catch (error) {
      if (factsOf(error).sent !== false) throw error;
      return false;
    }
  }

  #press(chord: string): Promise<NotYet | undefined> {
    const recipient = { ...this.field, mustHaveFocus: true };
    return sendKeys(this.desktop, this.deadline, recipient, withKeysHeld(parseChord(chord)));
  }

  async #read(): Promise<string> {
    return await readShownText(this.desktop, this.deadline, this.field.element) ?? "";
  }

  /** Returns whether the field's text met the condition in time. */
  async #comesTo(condition: (shown: string) => boolean): Promise<boolean> {
    return await succeedsInTime(readBack(
      this.desktop,
      this.deadline,
      this.field,
      this.options.goal,
      ({ value = "" }) => condition(value) ? undefined : new NotYet("its text is not yet as expected"),
      this.#changedLength,
    ));
  }

  /**
   * Selects the field's own text. The accessibility API is tried first, because a program may have bound the
   * shortcut to something else. In a paragraph the shortcut would select the whole document.
   */
  async #selectAll(): Promise<NotYet | undefined> {
    const { desktop, deadline, field } = this;
    const { actions } = await inspectActions(desktop, deadline, field);
    if (actions?.includes("selectAll")) {
      if (await desktop.driver.perform(deadline, field.element.id, { kind: "selectAll" })) return undefined;
    }
    if (FIELD_ROLES.has(field.element.role)) return await this.#press("Mod+A");
    throw new AgentError({
      goal: this.options.goal,
      found: "its text cannot be selected apart from the rest of the document",
      hint: "Select it with the pointer or keys, and type.",
    });
  }

  async #clear(): Promise<NotYet | undefined> {
    // In an empty paragraph, Backspace would join the paragraph to the one before it.
    const isParagraph = !FIELD_ROLES.has(this.field.element.role);
    if (isParagraph && await this.#read() === "") return undefined;
    const notSelected = await this.#selectAll();
    return notSelected ?? await this.#press("Backspace");
  }

  async #type(): Promise<Outcome> {
    const { desktop, deadline, field, text } = this;
    if (!text) return outcomeOf("keyboard", await this.#clear());
    const typable = toTypableText(text);
    const notSelected = await this.#selectAll();
    if (notSelected) return notSelected;
    const recipient = { ...field, mustHaveFocus: true };
    return await typeText(desktop, deadline, recipient, typable, {
      fills: true,
      secret: this.options.secret,
    });
  }

  /**
   * Pastes with the middle button, which leaves the clipboard as it is. Returns `undefined` if the program
   * does not paste that way.
   */
  async #paste(): Promise<Outcome | undefined> {
    const { desktop, deadline, field, text } = this;
    const notCleared = await this.#clear();
    if (notCleared) return notCleared;
    // A program claims the selection for itself while its old text is selected, so that text must be gone first.
    await this.#comesTo((shown) => shows(field.element, "", shown));
    const empty = await this.#read();
    await desktop.driver.offerPrimarySelection!(deadline, text);
    try {
      const notClicked = await desktop.waitFor(
        deadline,
        this.options.goal,
        () => withPointer(desktop, deadline, field, (point) => clickEvents(point, { button: "middle" })),
      );
      const arrived = await this.#comesTo((shown) => shown !== empty);
      if (!arrived) return undefined;
      // Some programs take a field's text only after a key, as they would after a paste with the keyboard.
      const keepsFocus = await hasFocus(desktop, deadline, field.element);
      return outcomeOf("pointer", notClicked ?? (keepsFocus ? await this.#press("End") : undefined));
    } finally {
      await desktop.driver.offerPrimarySelection!(deadline.overtime(deadline.waits.evidence), undefined);
    }
  }

  /** Sets the text through the accessibility API, and ends with a real key, which the program takes as an edit. */
  async #setAndEdit(): Promise<Outcome> {
    const { desktop, deadline, field, text } = this;
    const outcome = await perform(desktop, deadline, field, { kind: "setText", text: text + PLACEHOLDER });
    if (outcome instanceof NotYet) return outcome;
    // A field that has cut or changed the text gets no Backspace, which would remove a character of the text.
    if (!await this.#comesTo((shown) => shows(field.element, text + PLACEHOLDER, shown))) return outcome;
    await desktop.driver.perform(deadline, field.element.id, { kind: "caretToEnd" });
    return outcomeOf("keyboard", await this.#press("Backspace"));
  }
}

/** Throws if the text cannot go into the field at all. */
function checkFits({ states }: Element, text: string, goal: string): void {
  if (text.includes("\n") && !states.includes("multiline")) {
    throw new AgentError({
      goal,
      found: "it holds one line, and the text has more",
      hint: "To submit it, press Enter.",
    });
  }
  if (text.includes("\0") || !text.isWellFormed()) {
    throw new AgentError({ goal, found: "the text holds a NUL or half of a surrogate pair" });
  }
}

export async function fill(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  value: string,
  { via, secret = false }: FillOptions = {},
): Promise<Outcome> {
  const field = fieldOf(match);
  const { role, states, foundBy } = field.element;
  const goal = `fill ${describeElement(match.element)}`;
  const text = value.replace(/\r\n?/g, "\n");
  const { actions } = foundBy ? { actions: [] } : await inspectActions(desktop, deadline, field);
  const canSetText = actions?.some((kind) => kind === "setText") ?? false;
  if (via === "accessibility" && !canSetText) {
    throw new AgentError({
      goal: `${goal} via accessibility`,
      found: "its program offers no way to set its text",
      hint: "Leave out via.",
    });
  }
  if (foundBy) {
    const { fillVisually } = await import("./vision/visual-actions.ts");
    return await fillVisually(desktop, deadline, field, text, { secret });
  }
  if (field.element.isDateField) return await fillDate(desktop, deadline, field, text);
  const isCell = role === "cell" || role === "listitem" && field.element.position !== undefined;
  if (!isTextField(field.element) && !isCell && via !== "accessibility") {
    throw new AgentError({
      goal,
      found: "it takes no text",
      hint: "Use select, check or setValue, or find its field with getByLabel.",
      toolHint: 'Use gui_select or gui_click, or name its field by "label".',
    });
  }
  if (states.includes("readonly")) {
    return new NotYet("it is read-only", { hint: "Fill another field, or first do what unlocks this one." });
  }
  checkFits(field.element, text, goal);
  checkKeepsCharacters(field.element, text, goal);
  if (isCell && via !== "accessibility") {
    if (isInSheet(desktop, field)) return await fillCell(desktop, deadline, field, text, { secret });
    const fillEditor = (editor: Match): Promise<Outcome> => fill(desktop, deadline, editor, text, { secret });
    return await editCell(desktop, deadline, field, text, { secret, fillEditor });
  }

  const isPlainText = match.element.role === "textbox" && !states.includes("multiline") &&
    !states.includes("password");
  const filling = new Filling(desktop, deadline, field, text, { goal, secret, canSetText, isPlainText });
  async function enterAndConfirm(enter: () => Promise<Outcome>): Promise<Outcome> {
    const outcome = await enter();
    if (outcome instanceof NotYet) return outcome;
    return await filling.confirm(outcome.route) ? confirmed(outcome) : { ...outcome, effect: "sent" };
  }
  if (via === "accessibility") {
    return await enterAndConfirm(() => perform(desktop, deadline, field, { kind: "setText", text }));
  }
  return await desktop.exclusive(deadline, () => enterAndConfirm(() => filling.enter()));
}
