/** The assertions on an app, a window or a locator. This file holds types only. */
import type { Timed } from "./common.ts";
import type { Locator } from "./locator.ts";

/** The options of {@link Assertions.toBeChecked}. */
export interface CheckedOptions extends Timed {
  /** The expected state. Pass `false` to assert that the control is not checked. The default is `true`. */
  checked?: boolean;
}

/** The options of {@link Assertions.toHaveScreenshot}. */
export interface ScreenshotAssertionOptions extends Timed {
  /** The number of pixels that may differ. By default no pixel may differ. */
  maxDiffPixels?: number;
  /**
   * The share of the pixels that may differ, from 0 to 1. If `maxDiffPixels` is also set, both limits apply.
   * By default no pixel may differ.
   */
  maxDiffPixelRatio?: number;
  /** How much a pixel's colour may differ and still count as equal, from 0 to 1. The default is 0.1. */
  threshold?: number;
  /** Elements that are painted over before the comparison, such as a clock. By default nothing is masked. */
  mask?: Locator[];
}

/**
 * The assertions on a locator, a window or an app, which {@link Agent.expect} returns. As in Playwright, each
 * assertion retries until it holds, so it must be awaited. At the timeout it throws an {@link AgentError}
 * that says what was found last. The default timeout is the same as for actions.
 *
 * The assertions on visibility and on the count accept any number of matches. The others need exactly one.
 */
export interface Assertions {
  /**
   * Negates the assertion that follows, which then waits until its condition does not hold. A negated
   * assertion on a state, a text or a value still needs the element to exist.
   *
   * @example
   * ```ts
   * await agent.expect(app.getByLabel("Customer")).not.toHaveValue("");
   * ```
   */
  readonly not: Assertions;

  /**
   * Waits until at least one element or window matches. An element that is scrolled out of view counts as
   * visible. Unlike in Playwright, several matches are not an error.
   *
   * @example
   * ```ts
   * await app.getByRole("button", { name: "Save" }).click();
   * await agent.expect(app.getByText("Saved")).toBeVisible();
   * ```
   */
  toBeVisible(options?: Timed): Promise<void>;

  /**
   * Waits until no element or window matches. The assertion fails if Deskhand cannot read a part of the
   * window that could contain a match. It also fails for an element or a window of a launched program that
   * has crashed.
   *
   * @example
   * ```ts
   * await app.getByRole("button", { name: "Save" }).click();
   * await agent.expect(app.getByText("Draft")).toBeHidden();
   * ```
   */
  toBeHidden(options?: Timed): Promise<void>;

  /**
   * Waits until the element exists and is enabled.
   *
   * @example
   * ```ts
   * await agent.expect(app.getByRole("button", { name: "Save" })).toBeEnabled();
   * ```
   */
  toBeEnabled(options?: Timed): Promise<void>;

  /**
   * Waits until the element exists and is disabled.
   *
   * @example
   * ```ts
   * await agent.expect(app.getByRole("button", { name: "Undo" })).toBeDisabled();
   * ```
   */
  toBeDisabled(options?: Timed): Promise<void>;

  /**
   * Waits until a check box, a radio button or a switch is checked. The assertion fails at once if the
   * program may draw a check mark that it does not report.
   *
   * @example
   * ```ts
   * await agent.expect(app.getByRole("checkbox", { name: "Gift wrap" })).toBeChecked();
   * await agent.expect(app.getByRole("checkbox", { name: "Express" })).toBeChecked({ checked: false });
   * ```
   */
  toBeChecked(options?: CheckedOptions): Promise<void>;

  /**
   * Waits until the element has the keyboard focus.
   *
   * @example
   * ```ts
   * await app.getByLabel("Customer").press("Tab");
   * await agent.expect(app.getByLabel("Password")).toBeFocused();
   * ```
   */
  toBeFocused(options?: Timed): Promise<void>;

  /**
   * Waits until a tab, a row or an option is selected. Playwright has no such assertion.
   *
   * @example
   * ```ts
   * await agent.expect(app.getByRole("tab", { name: "Billing" })).toBeSelected();
   * ```
   */
  toBeSelected(options?: Timed): Promise<void>;

  /**
   * Waits until a tree item, an expander or a drop-down reports that it is open. Playwright has no such
   * assertion.
   *
   * @example
   * ```ts
   * await agent.expect(app.getByRole("treeitem", { name: "Tools" })).toBeExpanded();
   * ```
   */
  toBeExpanded(options?: Timed): Promise<void>;

  /**
   * Waits until the element's text contains a string or matches a RegExp. The text is what
   * {@link Locator.text} returns, so unlike in Playwright it includes the content of a field. For a canvas, or
   * a window with no accessibility tree, it also includes what OCR reads there.
   *
   * @param text - The expected part of the text. A string is case-sensitive, and any run of white space
   *   counts as one space.
   * @example
   * ```ts
   * await agent.expect(app.getByLabel("Notes")).toContainText("call again");
   * ```
   */
  toContainText(text: string | RegExp, options?: Timed): Promise<void>;

  /**
   * Waits until the element, the window or the app looks like a saved screenshot. The assertion works only
   * under `agent test`. The screenshots are kept in the folder `FILE-snapshots` next to the test file, and
   * need no permission.
   *
   * If the screenshot does not exist yet, Deskhand saves it and the assertion fails, so that you can review
   * it. `--update-snapshots` saves the screenshots that are missing or different, and lets the assertion
   * pass.
   *
   * @param name - The name of the saved screenshot. Deskhand adds the operating system, as in
   *   `form-linux.png`.
   * @example
   * ```ts
   * agent.test("shows an empty form", async () => {
   *   const app = await agent.launch("shop-form");
   *   await agent.expect(app).toHaveScreenshot("form", { mask: [app.getByLabel("Notes")] });
   *   await app.close();
   * });
   * ```
   */
  toHaveScreenshot(name: string, options?: ScreenshotAssertionOptions): Promise<void>;

  /**
   * Without a name, the assertion names the saved screenshot after the test.
   *
   * @example
   * ```ts
   * agent.test("draws the map", async () => {
   *   const app = await agent.launch("shop-form");
   *   const map = app.getByRole("generic", { name: "Map" });
   *   await agent.expect(map).toHaveScreenshot({ maxDiffPixels: 20 });
   *   await app.close();
   * });
   * ```
   */
  toHaveScreenshot(options?: ScreenshotAssertionOptions): Promise<void>;

  /**
   * Waits until the element's whole text equals a string, or matches a RegExp. The text is what
   * {@link Locator.text} returns. Unlike in Playwright, the assertion does not accept an array.
   *
   * @param text - The expected text. A string is case-sensitive, and any run of white space counts as one
   *   space.
   * @example
   * ```ts
   * await agent.expect(app.getByRole("table", { name: "Items" }).cell("A1")).toHaveText("Apples");
   * ```
   */
  toHaveText(text: string | RegExp, options?: Timed): Promise<void>;

  /**
   * Waits until the element has a value, as {@link Locator.value} returns it.
   *
   * @param value - The expected value. A string must be exactly equal, and a number is compared as a string.
   * @example
   * ```ts
   * await agent.expect(app.getByLabel("Copies")).toHaveValue(1);
   * ```
   */
  toHaveValue(value: string | number | RegExp, options?: Timed): Promise<void>;

  /**
   * Waits until the locator has an exact number of matches. The assertion fails if Deskhand cannot read a
   * part of the window that could contain more matches.
   *
   * @param count - The expected number of matches, which may be 0.
   * @example
   * ```ts
   * await agent.expect(app.getByRole("tab")).toHaveCount(2);
   * ```
   */
  toHaveCount(count: number, options?: Timed): Promise<void>;
}
