/** Enters a text into a cell of a sheet. Select-all is never sent there, as it would select every cell. */
import { type Deadline, sleep } from "../core/deadline.ts";
import { descendants, type Element } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { toTypableText, withKeysHeld } from "../core/keys.ts";
import { NotYet, until } from "../core/retry.ts";
import { type Desktop, findBlockingDialog } from "./desktop.ts";
import { hasFocus, isTextField, readFocus } from "./focus.ts";
import { sendKeys } from "./keyboard.ts";
import { describeElement, type Match } from "./match.ts";
import type { Outcome } from "./outcome.ts";
import { clickEvents, withPointer } from "./pointer.ts";
import { describeContent, readShownText } from "./read-back.ts";
import { showsLine } from "./text-match.ts";
import { requireTree } from "./tree.ts";
import { typeText } from "./typing.ts";

const DIALOG_POLL_MS = 25;
const NUMBER = /^[-+]?[\d.,]+$/;

/** A sheet edits a cell in a text field that it opens at the first key. */
async function findEditor(
  desktop: Desktop,
  deadline: Deadline,
  { window }: Match,
): Promise<Element | undefined> {
  const { control } = await readFocus(desktop, deadline, window);
  return control && isTextField(control) ? control : undefined;
}

/**
 * Whether the editor may hold a suggestion that Enter would accept. It completes a text from other cells, and
 * shows that. It completes a name in a formula without showing it. The sign that it puts behind a number in a
 * percent cell is no suggestion: without it, the cell would get a hundred times the number.
 */
function mayHaveSuggestion(typed: string, shown: string): boolean {
  if (NUMBER.test(typed) && shown === `${typed}%`) return false;
  return shown.length > typed.length || /^[=+-]/.test(typed);
}

/** An editor that stays open would take the next click on a cell as a reference in its formula. */
async function waitForEditorToClose(
  desktop: Desktop,
  deadline: Deadline,
  cell: Match,
  editor: Element,
  goal: string,
): Promise<void> {
  await desktop.waitFor(deadline.child(deadline.waits.readBack), goal, async () => {
    const current = await findEditor(desktop, deadline, cell);
    if (current?.id !== editor.id) return undefined;
    return new NotYet("the sheet is still editing it after Enter", {
      hint: "Press Escape to give up the edit, and check the text.",
    });
  });
}

/** A sheet asks about a formula that it cannot parse, a moment after it has taken the Enter. */
async function throwIfDialogComesUp(
  desktop: Desktop,
  deadline: Deadline,
  { window }: Match,
  goal: string,
): Promise<void> {
  const wait = deadline.child(deadline.waits.effectOfEnter);
  do {
    await sleep(DIALOG_POLL_MS, deadline.signal);
    if (findBlockingDialog(window, await desktop.windows(deadline))) {
      throw new AgentError({
        goal,
        found: "a dialog came up about the formula, and is still open",
        hint: "Read the dialog, and answer it.",
        code: "blocked",
      });
    }
  } while (!wait.expired);
}

/** A sheet replaces the object of a cell that was edited, so the cell is also looked up by its name. */
async function rereadCell(
  desktop: Desktop,
  deadline: Deadline,
  { element, window }: Match,
): Promise<string | undefined> {
  const tree = await requireTree(desktop, deadline, window);
  const cells = tree instanceof NotYet ? [] : descendants(tree).filter(({ role }) => role === "cell");
  const cell = cells.find(({ id }) => id === element.id) ?? cells.find(({ name }) => name === element.name);
  return cell ? await readShownText(desktop, deadline, cell) : undefined;
}

export async function fillCell(
  desktop: Desktop,
  deadline: Deadline,
  cell: Match,
  text: string,
  { secret }: { secret: boolean },
): Promise<Outcome> {
  const { element, window } = cell;
  const goal = `fill ${describeElement(element)}`;
  if (text.includes("\t")) throw new AgentError({ goal, found: "a tab would leave the cell" });
  if (await readShownText(desktop, deadline, element) === undefined) {
    throw new AgentError({
      goal,
      found: "its program does not tell the text of its cells",
      hint: "Double-click the cell, and type.",
    });
  }
  const typable = toTypableText(text);
  async function press(key: string): Promise<void> {
    await until(deadline, { goal }, () => sendKeys(desktop, deadline, { window }, withKeysHeld([key])));
  }

  return await desktop.exclusive(deadline, async (): Promise<Outcome> => {
    const notClicked = await withPointer(desktop, deadline, cell, (point) => clickEvents(point, {}));
    if (notClicked) return notClicked;
    await until(deadline.child(deadline.waits.takeFocus), { goal }, async () => {
      if (!await hasFocus(desktop, deadline, element)) return new NotYet("it does not take the focus");
    });
    let editor: Element | undefined;
    if (typable) {
      const recipient = { ...cell, mustHaveFocus: true };
      const typed = await typeText(desktop, deadline, recipient, typable, { fills: true, secret });
      if (typed instanceof NotYet) return typed;
      editor = await findEditor(desktop, deadline, cell);
      const shown = editor && await readShownText(desktop, deadline, editor);
      if (shown !== undefined && mayHaveSuggestion(typable, shown)) await press("Delete");
    }
    // LibreOffice reports a cell's old text until the cursor has left the cell.
    for (const key of typable ? ["Enter"] : ["Delete", "ArrowDown"]) await press(key);
    if (editor) await waitForEditorToClose(desktop, deadline, cell, editor, goal);
    if (text.startsWith("=")) {
      await throwIfDialogComesUp(desktop, deadline, cell, goal);
      // A cell shows the result of a formula, and not the formula.
      return { effect: "sent", route: "keyboard" };
    }
    await desktop.waitFor(deadline.child(deadline.waits.readBack), goal, async () => {
      const value = await rereadCell(desktop, deadline, cell);
      if (value === undefined) return new NotYet("it has gone since");
      if (showsLine(text, value)) return undefined;
      return new NotYet(`it shows ${describeContent(element, value, { secret, wanted: text })} instead`, {
        hint: "The sheet corrected the text, or shows it in the cell's format.",
      });
    });
    return { effect: "confirmed", route: "keyboard" };
  });
}
