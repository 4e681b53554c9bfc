/** Changes a cell of an ordinary table, through the editor that the table opens over the cell. */
import type { Route } from "../core/action.ts";
import type { Deadline } from "../core/deadline.ts";
import { descendants, type Element, FIELD_ROLES } from "../core/element.ts";
import { AgentError, hasCode, succeedsInTime } from "../core/errors.ts";
import { parseChord, toTypableText, withKeysHeld } from "../core/keys.ts";
import { NotYet } from "../core/retry.ts";
import { describeWindow, type Desktop, findBlockingDialog } from "./desktop.ts";
import { rereadCell } from "./fill-cell.ts";
import { isTextField, readFocus } from "./focus.ts";
import { sendKeys } from "./keyboard.ts";
import { describeElement, type Match } from "./match.ts";
import type { Outcome } from "./outcome.ts";
import { supports } from "./perform.ts";
import { type ItemQuery, openDropDown, pickItem } from "./pick-item.ts";
import { clickEvents, withPointer } from "./pointer.ts";
import { closeSuggestions, closingMenusOnFailure } from "./popups.ts";
import { describeContent } from "./read-back.ts";
import { chainOf, tableAround } from "./rows.ts";
import { showsLine } from "./text-match.ts";
import { readWholeTree } from "./tree.ts";
import { typeText } from "./typing.ts";

interface EditOptions {
  secret: boolean;
  fillEditor(editor: Match): Promise<Outcome>;
}

/** GTK 3 keeps its editor out of the tree. That editor shows only in that no element has the focus. */
type Editor = Element | "undescribed";

/** Swing puts the editor in place of the cell, and Qt puts it inside. */
function showsEditor(cell: Element): boolean {
  return [cell, ...cell.children].some(({ role }) => FIELD_ROLES.has(role));
}

class CellEditing {
  constructor(
    private readonly desktop: Desktop,
    private readonly deadline: Deadline,
    private readonly cell: Match,
    private readonly goal: string,
  ) {}

  #click(): Promise<NotYet | undefined> {
    return withPointer(this.desktop, this.deadline, this.cell, (point) => clickEvents(point, {}));
  }

  /** GTK opens an editor at a second click, and closes one at once that its action has opened. */
  async #askForEditor(): Promise<void> {
    const { desktop, deadline, cell, goal } = this;
    if (await supports(desktop, deadline, cell, "edit")) {
      await desktop.waitFor(deadline, goal, async () => {
        const notClicked = await this.#click();
        // In a row that was selected before, Windows opens the editor a moment after the first click.
        return notClicked && await this.#findEditor(false) instanceof NotYet ? notClicked : undefined;
      });
    } else await this.#press("F2");
  }

  #hasNoEditor(kind: string): AgentError {
    return new AgentError({
      goal: this.goal,
      found: `it was clicked, but opens no ${kind}`,
      hint: "The cell may be read-only. Otherwise use another of fill, check and select, or double-click it.",
      toolHint: 'The cell may be read-only. Otherwise use gui_select, or gui_click with "count": 2.',
    });
  }

  async #press(chord: string): Promise<void> {
    const { desktop, deadline, cell: { window } } = this;
    const events = withKeysHeld(parseChord(chord));
    await desktop.waitFor(
      deadline,
      this.goal,
      () => sendKeys(desktop, deadline, { window, mustHaveFocus: true }, events),
    );
  }

  async #findEditor(mayBeUndescribed: boolean): Promise<Editor | NotYet> {
    const { desktop, deadline, cell: { window, element } } = this;
    const { control, elements } = await readFocus(desktop, deadline, window);
    const root = desktop.shared.trees.get(window.id)!;
    const table = tableAround(root, element.id);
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
    await this.#askForEditor();
    try {
      return await desktop.waitFor(
        deadline.child(deadline.waits.takeFocus),
        this.goal,
        () => this.#findEditor(hasAction),
      );
    } catch (error) {
      if (!hasCode(error, "timeout")) throw error;
      throw this.#hasNoEditor("editor for a text");
    }
  }

  /** A list view of Windows edits its first column, whichever cell of the row was clicked. */
  async #refuseEditorOfOtherCell(editor: Element): Promise<void> {
    const { desktop, deadline, cell, goal } = this;
    const [own, opened] = await desktop.driver.inspect(deadline, [cell.element.id, editor.id], {
      bounds: true,
    });
    if (!own?.bounds || !opened?.bounds || !cell.element.position?.column) return;
    // An editor may be wider than its cell, so only its start counts.
    if (opened.bounds.x >= own.bounds.x - own.bounds.height) return;
    await this.#press("Escape");
    throw new AgentError({
      goal,
      found: "its table opens the editor of another cell",
      hint: "The cell may be read-only.",
    });
  }

  async enter(text: string, { secret, fillEditor }: EditOptions): Promise<Outcome> {
    const { desktop, deadline, cell } = this;
    const { window } = cell;
    const notClicked = await this.#click();
    if (notClicked) return notClicked;
    const editor = await this.#openEditor();
    if (editor === "undescribed") {
      for (const chord of ["Mod+A", "Backspace"]) await this.#press(chord);
      const recipient = { window, mustHaveFocus: true };
      const type = (): Promise<Outcome> =>
        typeText(desktop, deadline, recipient, toTypableText(text), { fills: true, secret });
      await desktop.waitFor(deadline, this.goal, type);
    } else {
      await this.#refuseEditorOfOtherCell(editor);
      await desktop.waitFor(deadline, this.goal, () => fillEditor({ window, element: editor }));
      await closeSuggestions(desktop, deadline, window);
    }
    await this.#press("Enter");
    return await this.#confirm(text, secret, "keyboard");
  }

  async choose(query: Omit<ItemQuery, "itemsInTree">): Promise<Outcome> {
    const { desktop, deadline, cell } = this;
    const { window } = cell;
    const findDropDown = (root: Element): Element | undefined => {
      const current = descendants(root).find(({ id }) => id === cell.element.id);
      return current && [current, ...descendants(current)].find(({ role }) => role === "combobox");
    };
    const itemsInTree = (root: Element): Element[] =>
      descendants(root).filter(({ id, role }) =>
        (role === "option" || role === "menuitem") && desktop.driver.inPopup(id)
      );
    const notClicked = await this.#click();
    if (notClicked) return notClicked;
    // A click opens the list itself in Swing, and a second one does in GTK. Qt opens a closed drop-down at F2.
    const opensList = async (): Promise<boolean> => {
      const opened = await succeedsInTime(
        desktop.waitFor(deadline.child(deadline.waits.closePopup), this.goal, async () => {
          const isOpen = await desktop.driver.inputGrabbed(deadline);
          if (!isOpen && !findDropDown(await readWholeTree(desktop, deadline, window))) {
            return new NotYet("it opens no list");
          }
        }),
      );
      const root = await readWholeTree(desktop, deadline, window);
      const element = findDropDown(root);
      if (element && !itemsInTree(root).length) {
        await desktop.waitFor(
          deadline,
          this.goal,
          () => openDropDown(desktop, deadline, { window, element, root }),
        );
      }
      return opened;
    };
    if (!await opensList()) {
      await this.#askForEditor();
      if (!await opensList()) throw this.#hasNoEditor("drop-down");
    }
    const picked = await pickItem(desktop, deadline, window, { ...query, itemsInTree });
    if (await this.#isStillEditing()) await this.#press("Enter");
    return await this.#confirm(picked.name, false, picked.route);
  }

  /** Qt keeps the editor of a cell open after a choice. */
  async #isStillEditing(): Promise<boolean> {
    const { desktop, deadline, cell } = this;
    return !await succeedsInTime(
      desktop.waitFor(deadline.child(deadline.waits.closePopup), this.goal, async () => {
        const { element } = await rereadCell(desktop, deadline, cell) ?? {};
        if (element && showsEditor(element)) return new NotYet("its editor stays open");
      }),
    );
  }

  async #confirm(text: string, secret: boolean, route?: Route): Promise<Outcome> {
    const { desktop, deadline, cell } = this;
    await desktop.waitFor(deadline.child(deadline.waits.readBack), this.goal, async () => {
      const dialog = findBlockingDialog(cell.window, await desktop.windows(deadline));
      if (dialog) {
        const found = `${describeWindow(dialog)} came up, and is still open`;
        throw new AgentError({
          goal: this.goal,
          found,
          hint: "Read that dialog, and answer it.",
          code: "blocked",
        });
      }
      const { value, element } = await rereadCell(desktop, deadline, cell) ?? {};
      if (value === undefined || !element) return new NotYet("it has gone since");
      if (showsEditor(element) || !(await this.#findEditor(false) instanceof NotYet)) {
        return new NotYet("its editor does not take the text");
      }
      if (showsLine(text, value)) return undefined;
      return new NotYet(`it shows ${describeContent(element, value, { secret, wanted: text })} instead`, {
        hint: "The table refused or changed the text, or has sorted its rows anew.",
      });
    });
    return { effect: "confirmed", route };
  }
}

/** Chooses an option of the drop-down that a table opens over a cell. */
export function selectInCell(
  desktop: Desktop,
  deadline: Deadline,
  cell: Match,
  query: ItemQuery,
): Promise<Outcome> {
  return closingMenusOnFailure(
    desktop,
    deadline,
    cell.window,
    () => new CellEditing(desktop, deadline, cell, query.goal).choose(query),
  );
}

export function editCell(
  desktop: Desktop,
  deadline: Deadline,
  cell: Match,
  text: string,
  options: EditOptions,
): Promise<Outcome> {
  const goal = `fill ${describeElement(cell.element)}`;
  if (text.includes("\t")) throw new AgentError({ goal, found: "a tab would leave the cell" });
  return desktop.exclusive(
    deadline,
    () => new CellEditing(desktop, deadline, cell, goal).enter(text, options),
  );
}
