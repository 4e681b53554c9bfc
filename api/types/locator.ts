/** Locators and ranges of cells. This file holds types only. */
import type { ActionResult } from "../../core/action.ts";
import type { ElementInfo } from "../../core/element.ts";
import type { Point } from "../../core/geometry.ts";
import type { MouseOptions, Name, Timed } from "./common.ts";
import type { Scope } from "./scope.ts";

/** The option that chooses a point inside an element. */
export interface Positioned {
  /**
   * The exact point to use, in physical pixels from the element's top left corner. By default Deskhand
   * chooses a point that belongs to the element and not to a control inside it.
   */
  position?: Point;
}

/** The options of {@link Locator.click}. */
export interface ClickOptions extends MouseOptions, Positioned {
  /**
   * Forces the way in which the click is delivered. By default Deskhand uses the pointer, unless the toolkit
   * does not report the element's position. `"accessibility"` invokes the element's accessibility action,
   * which needs no active window and does not move the focus. That action can only stand in for one plain
   * left click.
   */
  via?: "accessibility" | "pointer";
}

/** The options of {@link Locator.fill} and {@link Locator.setValue}. */
export interface FillOptions extends Timed {
  /**
   * Sets the value through the accessibility API, without the focus and without key presses. Many programs do
   * not notice such a change. By default Deskhand focuses the control and uses real keys.
   */
  via?: "accessibility";
}

/** The options of {@link Locator.scroll}. */
export interface ScrollOptions extends Timed, Positioned {
  /** The number of wheel notches to the right, or to the left if it is negative. The default is 0. */
  dx?: number;
  /** The number of wheel notches down, or up if it is negative. The default is 0. */
  dy?: number;
}

/** The options of {@link Locator.dragTo}. */
export interface DragOptions extends Timed {
  /**
   * The point at which the button is pressed, in physical pixels from the top left corner of the dragged
   * element. By default Deskhand chooses a point of that element.
   */
  sourcePosition?: Point;
  /**
   * The point at which the button is released, in physical pixels from the top left corner of the target. By
   * default Deskhand chooses a point of the target.
   */
  targetPosition?: Point;
}

/** The options of {@link Locator.rows}. */
export interface RowsOptions extends Timed {
  /** The index of the first row to read, counted from 0. The default is 0. */
  from?: number;
  /** The maximum number of rows to read, up to 10,000. By default all the remaining rows are read. */
  limit?: number;
}

/** The place of a cell in a table, for {@link Locator.cell}. */
export interface RowAndColumn {
  /** The row's index, counted from 0 without the header, or the text of one of the row's cells. */
  row: number | Name;
  /** The column's index, counted from 0, or the text of the column's header. */
  column: number | Name;
}

/** The options of {@link Locator.selectText}. */
export interface SelectTextOptions extends Timed {
  /**
   * Which occurrence of the phrase to select, counted from 0. By default the phrase must occur exactly once.
   */
  occurrence?: number;
}

/** The conditions of {@link Locator.filter}. An element must meet all the conditions that are given. */
export interface FilterOptions {
  /** Keeps the elements that contain this text. A string may occur anywhere in the text, in any case. */
  hasText?: Name;
  /** Keeps the elements that do not contain this text. The text is compared as for `hasText`. */
  hasNotText?: Name;
  /** Keeps the elements inside which this locator has a match. The locator must belong to the same app. */
  has?: Locator;
}

/**
 * A description of how to find elements, as in Playwright. Each call finds the elements again.
 *
 * A method that acts on an element or reads one needs exactly one match. With no match, the method waits and
 * throws at the timeout. With several matches, it throws at once and lists them.
 *
 * Before an action, Deskhand scrolls the element into view and waits until it is enabled and not covered.
 * Pointer actions also wait until the element has stopped moving. A modal dialog that blocks the action for
 * two seconds causes an error with the code `blocked`, unless {@link Agent.onDialog} handles the dialog.
 * Pressing a high-impact control, such as Delete or Pay, needs confirmation at the terminal or `--yes`.
 * Unlike in Playwright, there is no `force` option, and an action returns an {@link ActionResult}.
 */
export interface Locator extends Scope {
  /**
   * Raises the window and clicks the element with the real pointer. A click has nothing to read back, so its
   * effect is `sent`; follow it with an assertion about what should happen. Two separate calls never turn
   * into a double click.
   *
   * @example
   * ```ts
   * await app.getByRole("button", { name: "Save" }).click();
   * const map = app.getByRole("generic", { name: "Map" });
   * await map.click({ button: "right", position: { x: 40, y: 25 } });
   * ```
   */
  click(options?: ClickOptions): Promise<ActionResult>;

  /**
   * Double-clicks the element with the real pointer. If there was a click shortly before, the method first
   * waits so that the program does not count that click too.
   *
   * @example
   * ```ts
   * await app.getByRole("cell", { name: "Pears" }).dblclick();
   * ```
   */
  dblclick(options?: Omit<MouseOptions, "count"> & Positioned): Promise<ActionResult>;

  /**
   * Moves the real pointer onto the element and leaves it there.
   *
   * @example
   * ```ts
   * await app.getByRole("button", { name: "Print" }).hover();
   * console.log(await app.getByRole("tooltip").text()); // "Print the order"
   * ```
   */
  hover(options?: Timed & Positioned): Promise<ActionResult>;

  /**
   * Replaces the whole text of a field or a table cell. The method focuses the field, selects its text,
   * enters the new text and reads it back. A single line of up to 200 characters is typed with real keys.
   * Other text is set through the accessibility API or pasted where that is possible. In a drop-down that is
   * not editable, the method selects the option with that name.
   *
   * Unlike Playwright, the method throws if the field then holds a different text. Formatting that the field
   * adds, such as `1,234.50` for `1234.5`, is accepted. For a password, only the length is checked.
   *
   * @param text - The new text. An empty string clears the field.
   * @example
   * ```ts
   * const { effect } = await app.getByLabel("Customer").fill("Grace Hopper");
   * console.log(effect); // "confirmed"
   * ```
   */
  fill(text: string, options?: FillOptions): Promise<ActionResult>;

  /**
   * Checks a check box, a radio button or a switch, and reads its state back. The method sends no input if
   * the control is already checked. It throws if the element cannot be checked, or if its state does not
   * change.
   *
   * @example
   * ```ts
   * await app.getByRole("checkbox", { name: "Express" }).check();
   * ```
   */
  check(options?: Timed): Promise<ActionResult>;

  /**
   * Clears a check box or a switch, and reads its state back. The method sends no input if the control is
   * already clear. It throws for a checked radio button, which only checking another one can clear.
   *
   * @example
   * ```ts
   * await app.getByRole("checkbox", { name: "Gift wrap" }).uncheck();
   * ```
   */
  uncheck(options?: Timed): Promise<ActionResult>;

  /**
   * Chooses an option of a drop-down, a list, a table or a tab list, and reads the choice back. The method
   * opens a drop-down and scrolls to the option as needed, and closes the drop-down again if it fails. It
   * takes the place of Playwright's `selectOption`, and chooses one option by its name only.
   *
   * @param option - The name of the option.
   * @example
   * ```ts
   * await app.getByLabel("Country").select("Spain");
   * ```
   */
  select(option: Name, options?: Timed): Promise<ActionResult>;

  /**
   * Sets the number of a slider or a spin button, and reads it back. The number is typed into a spin button.
   * A slider is set directly, and then moved one step away and back with the arrow keys, so that the program
   * sees an edit. The method throws if the control ends up with a different number.
   *
   * @param value - The new number.
   * @example
   * ```ts
   * await app.getByLabel("Copies").setValue(3);
   * ```
   */
  setValue(value: number, options?: FillOptions): Promise<ActionResult>;

  /**
   * Opens a tree item or an expander, and reads its state back. The method sends no input if the element is
   * already open. It throws if the element does not report whether it is open, like a drop-down of GTK 3.
   *
   * @example
   * ```ts
   * await app.getByRole("treeitem", { name: "Fruit" }).expand();
   * ```
   */
  expand(options?: Timed): Promise<ActionResult>;

  /**
   * Closes a tree item or an expander, and reads its state back. The method sends no input if the element is
   * already closed. It throws if the element does not report whether it is open.
   *
   * @example
   * ```ts
   * await app.getByRole("treeitem", { name: "Tools" }).collapse();
   * ```
   */
  collapse(options?: Timed): Promise<ActionResult>;

  /**
   * Activates the window, moves the keyboard focus to the element, and waits until the element has it.
   *
   * @example
   * ```ts
   * await app.getByLabel("Notes").focus();
   * await agent.expect(app.getByLabel("Notes")).toBeFocused();
   * ```
   */
  focus(options?: Timed): Promise<ActionResult>;

  /**
   * Moves the pointer onto the element and turns the mouse wheel there. Without `dx` and `dy`, the method
   * scrolls the element into view, like Playwright's `scrollIntoViewIfNeeded`. The program decides how far
   * one notch of the wheel scrolls.
   *
   * @example
   * ```ts
   * await app.getByRole("generic", { name: "Map" }).scroll({ dy: 3 });
   * ```
   */
  scroll(options?: ScrollOptions): Promise<ActionResult>;

  /**
   * Presses the left mouse button on this element, moves the pointer to the target and releases the button.
   * Deskhand finds the target again before the release. It follows a target that has moved, and cancels the
   * drag with Escape if the target has disappeared.
   *
   * @param target - The element to drop on. It may be in another window, or in another permitted program.
   * @example
   * ```ts
   * const map = app.getByRole("generic", { name: "Map" });
   * await map.dragTo(map, { sourcePosition: { x: 10, y: 10 }, targetPosition: { x: 90, y: 60 } });
   * ```
   */
  dragTo(target: Locator, options?: DragOptions): Promise<ActionResult>;

  /**
   * Waits for the element and reads its text. This method takes the place of Playwright's `innerText` and
   * `textContent`. It prints a notice if the text is incomplete, as for a long table, or if OCR has read the
   * text with low confidence.
   *
   * @returns The content of a field, the name of another control, or the lines of text inside a container.
   * @example
   * ```ts
   * console.log(await app.getByLabel("Notes").text()); // "Call first, then call again"
   * ```
   */
  text(options?: Timed): Promise<string>;

  /**
   * Waits for the element and reads its value, like Playwright's `inputValue`. The method throws if the
   * element is of a kind that has no value.
   *
   * @returns The content of a field, the choice of a drop-down or the number of a slider, always as a string.
   *   A password is returned as dots.
   * @example
   * ```ts
   * console.log(await app.getByLabel("Country").value()); // "France"
   * ```
   */
  value(options?: Timed): Promise<string>;

  /**
   * Waits for the element and reads its role, name, states, value and position in one call. The `bounds` of
   * the result take the place of Playwright's `boundingBox`.
   *
   * @example
   * ```ts
   * const { role, range } = await app.getByLabel("Copies").info();
   * console.log(role); // "spinbutton"
   * console.log(range); // { min: 1, max: 10, now: 1 }
   * ```
   */
  info(options?: Timed): Promise<ElementInfo>;

  /**
   * Counts the elements that match now. The method does not wait for matches to appear; use
   * {@link Assertions.toHaveCount} for that. It throws if Deskhand cannot read a part of the window that
   * could contain more matches, such as the rest of a very long table.
   *
   * @returns The number of matches, which may be 0.
   * @example
   * ```ts
   * console.log(await app.getByRole("checkbox").count()); // 2
   * ```
   */
  count(options?: Timed): Promise<number>;

  /**
   * Counts the current matches as {@link Locator.count} does, and creates a locator for each one. Each
   * locator refers to an index and not to a fixed element, so it finds another element if the list changes.
   *
   * @returns The locators `nth(0)`, `nth(1)` and so on.
   * @example
   * ```ts
   * for (const checkbox of await app.getByRole("checkbox").all()) await checkbox.check();
   * ```
   */
  all(options?: Timed): Promise<Locator[]>;

  /**
   * Waits for a table or a list, and reads the texts of its cells, including rows that are scrolled out of
   * view. The method scrolls through a list that loads its rows on demand. It throws if there are more than
   * 10,000 rows to read and no `limit` is given.
   *
   * @returns One array of texts for each row. The column headers are not included.
   * @example
   * ```ts
   * const items = app.getByRole("table", { name: "Items" });
   * console.log(await items.rows({ from: 1, limit: 2 })); // [["Pears", "2"], ["Plums", "6"]]
   * ```
   */
  rows(options?: RowsOptions): Promise<string[][]>;

  /**
   * Waits for a table and reads its column headers.
   *
   * @returns The text of each header, in the order of the columns.
   * @example
   * ```ts
   * console.log(await app.getByRole("table", { name: "Items" }).headers()); // ["Product", "Qty"]
   * ```
   */
  headers(options?: Timed): Promise<string[]>;

  /**
   * Creates a locator for one cell of this table. The locator also finds a cell that is scrolled out of view.
   * Using it throws if a text matches several rows or several columns.
   *
   * @param cell - An address such as `"B150"`, or a row and a column. The header of a table is not counted as
   *   a row. A spreadsheet uses its own addresses, and its first row, which has the index 0, holds the
   *   headers.
   * @example
   * ```ts
   * const items = app.getByRole("table", { name: "Items" });
   * await items.cell({ row: "Pears", column: "Qty" }).fill("5");
   * console.log(await items.cell("B2").text()); // "5"
   * ```
   */
  cell(cell: string | RowAndColumn): Locator;

  /**
   * Describes a rectangle of this table's cells, which can then be read or filled as a whole. The method
   * throws at once if the address is not valid.
   *
   * @param cells - The address of the range, such as `"A1:E5"`.
   * @example
   * ```ts
   * const products = app.getByRole("table", { name: "Items" }).range("A1:A3");
   * console.log(await products.values()); // [["Apples"], ["Pears"], ["Plums"]]
   * ```
   */
  range(cells: string): CellRange;

  /**
   * Selects a phrase in a field or a document, and reads the selection back. Playwright's method of this name
   * selects all the text. The method waits for the phrase to appear. It throws if the phrase occurs several
   * times and no `occurrence` is given, or if the program cannot select text through its accessibility API.
   *
   * @param phrase - The text to select. It is case-sensitive and must lie within one paragraph.
   * @example
   * ```ts
   * await app.getByLabel("Notes").selectText("again");
   * await app.type("later");
   * ```
   */
  selectText(phrase: string, options?: SelectTextOptions): Promise<ActionResult>;

  /**
   * Waits for the element and reads the part of its text that is selected. The method throws if the program
   * does not report its selection.
   *
   * @returns The selected text, with one line for each paragraph, or an empty string if nothing is selected.
   * @example
   * ```ts
   * const notes = app.getByLabel("Notes");
   * await notes.selectText("first");
   * console.log(await notes.selectedText()); // "first"
   * ```
   */
  selectedText(options?: Timed): Promise<string>;

  /**
   * Checks whether the locator has a match now. The method does not wait for a match to appear; use
   * {@link Assertions.toBeVisible} for that. Unlike in Playwright, several matches are not an error. The
   * method throws if there is no match and Deskhand cannot read a part of the window that could contain one.
   *
   * @returns `true` if at least one element matches, even if it is scrolled out of view.
   * @example
   * ```ts
   * console.log(await app.getByText("Saved").isVisible()); // false
   * ```
   */
  isVisible(options?: Timed): Promise<boolean>;

  /**
   * Waits for the element and reads whether it is checked. The method throws if the program may draw a check
   * mark that it does not report.
   *
   * @returns `true` if the element is checked. An element that cannot be checked returns `false`.
   * @example
   * ```ts
   * console.log(await app.getByRole("checkbox", { name: "Gift wrap" }).isChecked()); // true
   * ```
   */
  isChecked(options?: Timed): Promise<boolean>;

  /**
   * Waits for the element and reads whether it is enabled.
   *
   * @returns `false` if the element is disabled, and `true` otherwise.
   * @example
   * ```ts
   * console.log(await app.getByRole("button", { name: "Undo" }).isEnabled()); // false
   * ```
   */
  isEnabled(options?: Timed): Promise<boolean>;

  /**
   * Creates a locator for those matches of this locator that meet further conditions. The method throws if no
   * condition is given. Playwright's options `hasNot` and `visible` do not exist.
   *
   * @example
   * ```ts
   * await app.getByRole("row").filter({ hasText: "Plums" }).click();
   * ```
   */
  filter(options: FilterOptions): Locator;

  /**
   * Creates a locator for the elements that match this locator or another one, in reading order.
   *
   * @param other - The other locator. The method throws if it belongs to a different app.
   * @example
   * ```ts
   * const ok = app.getByRole("button", { name: "OK" });
   * await ok.or(app.getByRole("button", { name: "Save" })).click();
   * ```
   */
  or(other: Locator): Locator;

  /**
   * Creates a locator for those matches of this locator that lie to the right of another element, sorted by
   * distance. Several matches are not an error here: an action uses the nearest one.
   *
   * @param anchor - A locator of the same app, or a text that the window shows.
   * @example
   * ```ts
   * await app.getByRole("textbox").rightOf("Customer").fill("Grace");
   * ```
   */
  rightOf(anchor: Locator | Name): Locator;

  /**
   * Creates a locator for those matches of this locator that lie below another element, sorted by distance.
   * Several matches are not an error here: an action uses the nearest one.
   *
   * @param anchor - A locator of the same app, or a text that the window shows.
   * @example
   * ```ts
   * await app.getByRole("checkbox").below(app.getByLabel("Country")).check();
   * ```
   */
  below(anchor: Locator | Name): Locator;

  /**
   * Creates a locator for the first match in reading order.
   *
   * @example
   * ```ts
   * console.log(await app.getByRole("tab").first().text()); // "Billing"
   * ```
   */
  first(): Locator;

  /**
   * Creates a locator for the last match in reading order. Using the locator throws if Deskhand cannot read a
   * part of the window that could contain a later match.
   *
   * @example
   * ```ts
   * await app.getByRole("tab").last().click();
   * ```
   */
  last(): Locator;

  /**
   * Creates a locator for one match, chosen by its position in reading order.
   *
   * @param index - The position, counted from 0. A negative index counts from the end, so -1 is the last
   *   match.
   * @example
   * ```ts
   * console.log(await app.getByRole("tab").nth(1).text()); // "Shipping"
   * ```
   */
  nth(index: number): Locator;
}

/** A rectangle of cells in a table or a spreadsheet. {@link Locator.range} creates it. */
export interface CellRange {
  /**
   * Reads the texts that the cells show, including cells that are scrolled out of view. The method throws if
   * the range has more than 100,000 cells.
   *
   * @returns One array of texts for each row.
   * @example
   * ```ts
   * const range = app.getByRole("table", { name: "Items" }).range("A1:B2");
   * console.log(await range.values()); // [["Apples", "4"], ["Pears", "2"]]
   * ```
   */
  values(options?: Timed): Promise<string[][]>;

  /**
   * Fills the cells one after another, row by row, as {@link Locator.fill} does. The timeout applies to each
   * cell separately. If one cell fails, the cells before it keep their new values.
   *
   * @param rows - One array of values for each row. The method throws before it changes anything if the
   *   arrays do not have the shape of the range.
   * @returns The result of the first cell that was not `confirmed`, or else the result of the first cell.
   * @example
   * ```ts
   * await app.getByRole("table", { name: "Items" }).range("B1:B2").fill([[10], [20]]);
   * ```
   */
  fill(rows: (string | number)[][], options?: Timed): Promise<ActionResult>;
}
