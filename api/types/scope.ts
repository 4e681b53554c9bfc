/** The methods that apps, windows and locators share. This file holds types only. */
import type { ActionResult } from "../../core/action.ts";
import type { Role } from "../../core/element.ts";
import type { Screenshot } from "../../tools/results.ts";
import type { Name, ScreenshotOptions, Timed } from "./common.ts";
import type { Locator } from "./locator.ts";

/** The option that finds an element by its appearance. */
export interface Fallback {
  /**
   * The path of an image of the element, which needs `--allow-read`. Deskhand searches the window for this
   * image if the accessibility tree does not have the element.
   */
  image?: string;
}

/** The options of {@link Scope.getByRole}. */
export interface RoleOptions extends Fallback {
  /**
   * The element's accessible name. A control without a name is matched by its label, its tooltip or the texts
   * inside it. By default any name matches.
   */
  name?: Name;
  /** Makes a string `name` case-sensitive, except in text that OCR has read. The default is `false`. */
  exact?: boolean;
}

/**
 * A state that {@link Scope.waitFor} can wait for. `"visible"` means that there is at least one match, and
 * `"hidden"` that there is none. `"still"` means that no pixels except those of a caret have changed for 300
 * ms. The other states need exactly one matching element.
 */
export type WaitState =
  | "visible"
  | "hidden"
  | "enabled"
  | "disabled"
  | "checked"
  | "unchecked"
  | "focused"
  | "selected"
  | "expanded"
  | "still";

/** The options of {@link Scope.waitFor}. */
export interface WaitOptions extends Timed {
  /** The state to wait for. The default is `"visible"`. */
  state?: WaitState;
}

/**
 * The methods that every {@link App}, {@link Window} and {@link Locator} has. A scope is only a description:
 * creating one does not touch the desktop, and each call finds the window or the element again. Every call
 * that reads or operates a program needs `--allow-app` for that program.
 *
 * Hidden elements never match a locator, whereas most of Playwright's locators also match hidden elements. An
 * element that is only scrolled out of view does match.
 */
export interface Scope {
  /**
   * Creates a locator for the elements in this scope that have a role, and optionally a name. `button` also
   * matches toggle buttons, `textbox` matches one-line and multi-line fields, and `menuitem` also matches
   * check and radio items.
   *
   * Unlike in Playwright, a string always has to match the whole name, and there are no options for states
   * such as `checked`. The method throws if it is given an option that it does not know.
   *
   * @param role - The ARIA role, or `window`, `text` or `terminal`.
   * @example
   * ```ts
   * await app.getByRole("button", { name: "Save" }).click();
   * ```
   */
  getByRole(role: Role, options?: RoleOptions): Locator;

  /**
   * Creates a locator for the innermost elements that show a text. The locator does not look at the content
   * of input fields. In a window that has no accessibility tree, Deskhand finds the text by OCR.
   *
   * @param text - The whole text of the element, or a RegExp to match a part of it.
   * @example
   * ```ts
   * await app.getByRole("button", { name: "Save" }).click();
   * await app.getByText(/^Saved/).waitFor();
   * ```
   */
  getByText(text: Name, options?: Fallback): Locator;

  /**
   * Creates a locator for the control that a label names. If the program has not tied the label to a control,
   * the locator matches the control that is directly to the right of the label or below it.
   *
   * @param label - The text of the label.
   * @example
   * ```ts
   * await app.getByLabel("Customer").fill("Grace");
   * ```
   */
  getByLabel(label: Name): Locator;

  /**
   * Creates a locator for the element to which the program's developers gave an id: the automation id, the
   * `id` attribute in a web page, or the `objectName` in recent versions of Qt. This method takes the place
   * of Playwright's `getByTestId`.
   *
   * @param id - The id, as {@link Locator.info} reports it.
   * @example
   * ```ts
   * console.log(await app.getById("customer").value()); // "Ada"
   * ```
   */
  getById(id: string): Locator;

  /**
   * Creates a locator for the part of the window that looks like an image. Deskhand finds the image at one to
   * two times its size, so crop it from a screenshot at 100% scaling. Transparent pixels are ignored.
   *
   * @param path - The image file. Using the locator needs `--allow-read` for this file.
   * @example
   * ```ts
   * await app.getByImage("icons/print.png").click();
   * ```
   */
  getByImage(path: string): Locator;

  /**
   * Creates a locator for the element that a vision model finds from a description. Using the locator sends a
   * screenshot of the window to the model, and needs `--allow-model`.
   *
   * @param words - A description of the element in plain language.
   * @example
   * ```ts
   * await app.getByDescription("the button with the printer icon").click();
   * ```
   */
  getByDescription(words: string): Locator;

  /**
   * Waits for the scope to exist, and lists its elements as indented text, much like Playwright's
   * `ariaSnapshot`. Each line shows the role, the name and the states of one element, so a snapshot is the
   * place to look up what to pass to {@link Scope.getByRole}. A snapshot is cut at 2000 lines and shows 30
   * rows of a table, and it says what it has left out.
   *
   * @returns The text of the snapshot, in which secrets are masked.
   * @example
   * ```ts
   * console.log(await app.snapshot());
   * ```
   */
  snapshot(options?: Timed): Promise<string>;

  /**
   * Takes a screenshot of the element, the window, or the app's front window. Deskhand first raises the
   * window if it is covered. Programs for which the run has no permission are greyed out, unless the run has
   * `--allow-screen`. Denied programs are always greyed out.
   *
   * Unlike Playwright, the method returns an object and not only the bytes, and it throws if the element is
   * scrolled out of view. Call {@link Locator.scroll} first in that case.
   *
   * @example
   * ```ts
   * const { format } = await app.screenshot({ path: "form.png" });
   * console.log(format); // "png"
   * ```
   */
  screenshot(options?: ScreenshotOptions): Promise<Screenshot>;

  /**
   * Presses a key or a key combination. On a locator, the method focuses the element first. On an app or a
   * window, the method activates the window, and the keys go to the control that has the focus there. A key
   * that would trigger a high-impact control, such as Enter on a Delete button, needs confirmation.
   *
   * @param chord - A key such as `Enter`, `F5` or `ArrowDown`, or a combination such as `Mod+Shift+S`. `Mod`
   *   is Command on macOS and Control elsewhere. Unlike in Playwright, several can be separated by spaces.
   * @example
   * ```ts
   * await app.getByLabel("Customer").press("Mod+A Backspace");
   * ```
   */
  press(chord: string, options?: Timed): Promise<ActionResult>;

  /**
   * Types a text with real key presses, like Playwright's `pressSequentially`. On a locator, the method
   * focuses the element first, and if the field did not have the focus, the text is added at its end. Use
   * {@link Locator.fill} to replace the text instead.
   *
   * The method throws if the focus leaves the control or a dialog opens while it types. It reads the field
   * back where that is possible. The timeout does not interrupt a long text as long as the program accepts
   * each key.
   *
   * @param text - The text, of at most 100,000 characters. `\t` presses Tab and `\n` presses Enter.
   * @example
   * ```ts
   * await app.getByLabel("Customer").type(" Lovelace");
   * ```
   */
  type(text: string, options?: Timed): Promise<ActionResult>;

  /**
   * Waits until the element, the window or the app is in a state. The method throws an error with the code
   * `timeout` if that does not happen in time. Playwright's states `attached` and `detached` do not exist,
   * because hidden elements never match.
   *
   * Waiting for `hidden` fails if Deskhand cannot read a part of the window that could contain a match. It
   * also fails for an element or a window of a launched program that has crashed.
   *
   * @example
   * ```ts
   * await app.getByRole("button", { name: "Save" }).click();
   * await app.getByRole("button", { name: "Undo" }).waitFor({ state: "enabled", timeout: 30_000 });
   * ```
   */
  waitFor(options?: WaitOptions): Promise<void>;
}
