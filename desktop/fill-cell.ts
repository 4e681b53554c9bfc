/** Enters a text into a cell of a sheet. Select-all is never sent there, as it would select every cell. */
import { type Deadline, sleep } from "../core/deadline.ts";
import { descendants, type Details, type Element } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { toTypableText, withKeysHeld } from "../core/keys.ts";
import { NotYet, until } from "../core/retry.ts";
import { type Desktop, findBlockingDialog } from "./desktop.ts";
import { hasFocus, isTextField, readFocus } from "./focus.ts";
import { isSheet } from "./gaps.ts";
import { rootOf } from "./identity.ts";
import { sendKeys } from "./keyboard.ts";
import { describeElement, type Match } from "./match.ts";
import type { Outcome } from "./outcome.ts";
import { clickEvents, withPointer } from "./pointer.ts";
import { describeContent, MAX_TEXT, readShownText } from "./read-back.ts";
import { chainOf, tableAround } from "./rows.ts";
import { showsLine } from "./text-match.ts";
import { readWholeTree } from "./tree.ts";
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

export function isInSheet(desktop: Desktop, cell: Match): boolean {
  const root = rootOf(desktop, cell);
  return Boolean(root && chainOf(root, cell.element.id).some(isSheet));
}

/** A table may replace the object of a cell that was edited, or scroll, so the cell is looked up anew. */
export async function rereadCell(
  desktop: Desktop,
  deadline: Deadline,
  cell: Match,
): Promise<Details & { element: Element } | undefined> {
  const { element: { id, name, position }, window } = cell;
  const table = tableAround(rootOf(desktop, cell)!, id);
  const tree = await readWholeTree(desktop, deadline, window, {
    cell: position && table && { ...position, table: table.id },
  });
  const elements = descendants(tree);
  const current = elements.find((element) => element.id === id) ??
    (isInSheet(desktop, cell)
      ? elements.find((element) => element.role === "cell" && element.name === name)
      : undefined);
  if (!current) return undefined;
  const [details] = await desktop.driver.inspect(deadline, [current.id], { value: MAX_TEXT, formula: true });
  return details && { ...details, element: current, value: details.value ?? current.name };
}

/** A sheet writes a formula in its own case, and without spaces. */
function isSameFormula(typed: string, stored = ""): boolean {
  const fold = (formula: string): string => formula.replace(/\s/g, "").replaceAll(";", ",").toUpperCase();
  return fold(typed) === fold(stored);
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
      // A sheet may also have corrected the formula in a way that does no harm, such as by closing a bracket.
      const { formula } = await rereadCell(desktop, deadline, cell) ?? {};
      return { effect: isSameFormula(text, formula) ? "confirmed" : "sent", route: "keyboard" };
    }
    await desktop.waitFor(deadline.child(deadline.waits.readBack), goal, async () => {
      const { value } = await rereadCell(desktop, deadline, cell) ?? {};
      if (value === undefined) return new NotYet("it has gone since");
      if (showsLine(text, value)) return undefined;
      return new NotYet(`it shows ${describeContent(element, value, { secret, wanted: text })} instead`, {
        hint: "The sheet corrected the text, or shows it in the cell's format.",
      });
    });
    return { effect: "confirmed", route: "keyboard" };
  });
}
