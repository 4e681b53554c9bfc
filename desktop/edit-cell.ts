/** Enters a text into a cell of an ordinary table, through the editor that the table opens over the cell. */
import type { Deadline } from "../core/deadline.ts";
import type { Element } from "../core/element.ts";
import { AgentError, hasCode } from "../core/errors.ts";
import { parseChord, toTypableText, withKeysHeld } from "../core/keys.ts";
import { NotYet } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import { rereadCell } from "./fill-cell.ts";
import { isTextField, readFocus } from "./focus.ts";
import { sendKeys } from "./keyboard.ts";
import { describeElement, type Match } from "./match.ts";
import type { Outcome } from "./outcome.ts";
import { supports } from "./perform.ts";
import { clickEvents, withPointer } from "./pointer.ts";
import { closeSuggestions } from "./popups.ts";
import { describeContent } from "./read-back.ts";
import { chainOf } from "./rows.ts";
import { showsLine } from "./text-match.ts";
import { typeText } from "./typing.ts";

interface EditOptions {
  secret: boolean;
  fillEditor(editor: Match): Promise<Outcome>;
}

/** GTK 3 keeps its editor out of the tree. That editor shows only in that no element has the focus. */
type Editor = Element | "undescribed";

class CellEditing {
  readonly #goal: string;

  constructor(
    private readonly desktop: Desktop,
    private readonly deadline: Deadline,
    private readonly cell: Match,
  ) {
    this.#goal = `fill ${describeElement(cell.element)}`;
  }

  async #press(chord: string): Promise<void> {
    const { desktop, deadline, cell: { window } } = this;
    const events = withKeysHeld(parseChord(chord));
    await desktop.waitFor(
      deadline,
      this.#goal,
      () => sendKeys(desktop, deadline, { window, mustHaveFocus: true }, events),
    );
  }

  async #findEditor(mayBeUndescribed: boolean): Promise<Editor | NotYet> {
    const { desktop, deadline, cell: { window, element } } = this;
    const { control, elements } = await readFocus(desktop, deadline, window);
    const root = desktop.shared.trees.get(window.id)!;
    const table = chainOf(root, element.id).find(({ role }) => ["table", "tree", "list"].includes(role));
    // A field elsewhere in the window, such as a search field, is no editor of this cell.
    const isInTable = control && table && chainOf(root, control.id).includes(table);
    if (isInTable && isTextField(control)) return control;
    const hasNoFocus = !elements.some(({ role, states }) => role !== "cell" && states.includes("focused"));
    return mayBeUndescribed && hasNoFocus ? "undescribed" : new NotYet("it opens no editor");
  }

  async #openEditor(): Promise<Editor> {
    const { desktop, deadline, cell } = this;
    const hasAction = await supports(desktop, deadline, cell, "edit");
    // The click may have opened the editor already.
    const open = await this.#findEditor(false);
    if (!(open instanceof NotYet)) return open;
    // GTK opens the editor at a second click, and closes one at once that its action has opened.
    if (hasAction) {
      await desktop.waitFor(
        deadline,
        this.#goal,
        () => withPointer(desktop, deadline, cell, (point) => clickEvents(point, {})),
      );
    } else await this.#press("F2");
    try {
      return await desktop.waitFor(
        deadline.child(deadline.waits.takeFocus),
        this.#goal,
        () => this.#findEditor(hasAction),
      );
    } catch (error) {
      if (!hasCode(error, "timeout")) throw error;
      throw new AgentError({
        goal: this.#goal,
        found: "it was clicked, but opens no editor for a text",
        hint: "The cell may be read-only. Otherwise use check or select, or double-click it.",
      });
    }
  }

  async enter(text: string, { secret, fillEditor }: EditOptions): Promise<Outcome> {
    const { desktop, deadline, cell } = this;
    const { window, element } = cell;
    const notClicked = await withPointer(desktop, deadline, cell, (point) => clickEvents(point, {}));
    if (notClicked) return notClicked;
    const editor = await this.#openEditor();
    if (editor === "undescribed") {
      for (const chord of ["Mod+A", "Backspace"]) await this.#press(chord);
      const recipient = { window, mustHaveFocus: true };
      const type = (): Promise<Outcome> =>
        typeText(desktop, deadline, recipient, toTypableText(text), { fills: true, secret });
      await desktop.waitFor(deadline, this.#goal, type);
    } else {
      await desktop.waitFor(deadline, this.#goal, () => fillEditor({ window, element: editor }));
      await closeSuggestions(desktop, deadline, window);
    }
    await this.#press("Enter");
    await desktop.waitFor(deadline.child(deadline.waits.readBack), this.#goal, async () => {
      if (!(await this.#findEditor(false) instanceof NotYet)) {
        return new NotYet("its editor does not take the text");
      }
      const { value } = await rereadCell(desktop, deadline, cell) ?? {};
      if (value === undefined) return new NotYet("it has gone since");
      if (showsLine(text, value)) return undefined;
      return new NotYet(`it shows ${describeContent(element, value, { secret, wanted: text })} instead`, {
        hint: "The table refused or changed the text, or has sorted its rows anew.",
      });
    });
    return { effect: "confirmed", route: "keyboard" };
  }
}

export function editCell(
  desktop: Desktop,
  deadline: Deadline,
  cell: Match,
  text: string,
  options: EditOptions,
): Promise<Outcome> {
  if (text.includes("\t")) {
    throw new AgentError({
      goal: `fill ${describeElement(cell.element)}`,
      found: "a tab would leave the cell",
    });
  }
  return desktop.exclusive(deadline, () => new CellEditing(desktop, deadline, cell).enter(text, options));
}
