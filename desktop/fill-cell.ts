/** Enters a text into a cell of a sheet. Select-all is never sent there, as it would select every cell. */
import type { Deadline } from "../core/deadline.ts";
import { descendants } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { toTypableText, withKeysHeld } from "../core/keys.ts";
import { NotYet, until } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import { hasFocus, isTextField, readFocus } from "./focus.ts";
import { sendKeys } from "./keyboard.ts";
import { describeElement, type Match } from "./match.ts";
import type { Outcome } from "./outcome.ts";
import { clickEvents, withPointer } from "./pointer.ts";
import { describeContent, readShownText } from "./read-back.ts";
import { showsLine } from "./text-match.ts";
import { requireTree } from "./tree.ts";
import { typeText } from "./typing.ts";

/** Whether the cell's editor has completed the typed text from another cell. */
async function hasSuggestion(
  desktop: Desktop,
  deadline: Deadline,
  cell: Match,
  text: string,
): Promise<boolean> {
  const { control } = await readFocus(desktop, deadline, cell.window);
  if (!control || !isTextField(control)) return false;
  const shown = await readShownText(desktop, deadline, control) ?? "";
  return shown.length > text.length;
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
    if (typable) {
      const recipient = { ...cell, mustHaveFocus: true };
      const typed = await typeText(desktop, deadline, recipient, typable, { fills: true, secret });
      if (typed instanceof NotYet) return typed;
      if (await hasSuggestion(desktop, deadline, cell, typable)) await press("Delete");
    }
    // LibreOffice reports a cell's old text until the cursor has left the cell.
    for (const key of typable ? ["Enter"] : ["Delete", "ArrowDown"]) await press(key);
    // A cell shows the result of a formula, and not the formula.
    if (text.startsWith("=")) return { effect: "sent", route: "keyboard" };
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
