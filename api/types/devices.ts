/** The mouse, the keyboard, the clipboard and the screen. This file holds types only. */
import type { ActionResult } from "../../core/action.ts";
import type { Point, Rect } from "../../core/geometry.ts";
import type { OcrText, Screenshot } from "../../tools/results.ts";
import type { MouseOptions, ScreenshotOptions, Timed } from "./common.ts";

/**
 * The real mouse, which {@link Agent.mouse} holds. Coordinates are physical pixels of the screen, and are not
 * relative to a window as they are to the viewport in Playwright. The methods do not raise a window or wait
 * for an element.
 *
 * Sending input needs `--allow-screen`, and also `--allow-app` for the program at the point. A point outside
 * the screen is an error. Pressing a high-impact control needs confirmation, as it does with a locator.
 */
export interface Mouse {
  /**
   * Moves the pointer to a point in one step. Playwright's option `steps` does not exist.
   *
   * @param x - The horizontal position on the screen.
   * @param y - The vertical position on the screen.
   * @example
   * ```ts
   * await agent.mouse.move(200, 180);
   * ```
   */
  move(x: number, y: number): Promise<ActionResult>;

  /**
   * Moves the pointer to a point and clicks there. If the program could take this click and the previous one
   * for a double click, the method waits first.
   *
   * @param x - The horizontal position on the screen.
   * @param y - The vertical position on the screen.
   * @example
   * ```ts
   * await agent.mouse.click(200, 180, { modifiers: ["Shift"] });
   * ```
   */
  click(x: number, y: number, options?: MouseOptions): Promise<ActionResult>;

  /**
   * Moves the pointer to a point and double-clicks there.
   *
   * @param x - The horizontal position on the screen.
   * @param y - The vertical position on the screen.
   * @example
   * ```ts
   * await agent.mouse.dblclick(250, 180);
   * ```
   */
  dblclick(x: number, y: number, options?: Omit<MouseOptions, "count">): Promise<ActionResult>;

  /**
   * Presses a mouse button at the pointer's position and holds it. The button stays down until
   * {@link Mouse.up} is called, a desktop call of this script fails, or the script ends.
   *
   * @example
   * ```ts
   * await agent.mouse.move(150, 180);
   * await agent.mouse.down();
   * await agent.mouse.move(300, 200);
   * await agent.mouse.up();
   * ```
   */
  down(options?: Pick<MouseOptions, "button">): Promise<ActionResult>;

  /**
   * Releases a mouse button at the pointer's position.
   *
   * @example
   * ```ts
   * await agent.mouse.move(200, 180);
   * await agent.mouse.down({ button: "middle" });
   * await agent.mouse.up({ button: "middle" });
   * ```
   */
  up(options?: Pick<MouseOptions, "button">): Promise<ActionResult>;

  /**
   * Turns the mouse wheel at the pointer's position. The distances are whole notches of the wheel, from -1000
   * to 1000, and not pixels as in Playwright.
   *
   * @param dx - The number of notches to the right, or to the left if it is negative.
   * @param dy - The number of notches down, or up if it is negative.
   * @example
   * ```ts
   * await agent.mouse.move(200, 180);
   * await agent.mouse.wheel(0, -2);
   * ```
   */
  wheel(dx: number, dy: number): Promise<ActionResult>;

  /**
   * Reads the position of the pointer. The method needs either `--allow-screen` or `--allow-app` for any
   * program.
   *
   * @returns The position, or `undefined` if the system does not report it, as on Wayland before the first
   *   move.
   * @example
   * ```ts
   * await agent.mouse.move(220, 190);
   * console.log(await agent.mouse.position()); // { x: 220, y: 190 }
   * ```
   */
  position(): Promise<Point | undefined>;
}

/**
 * The real keyboard, which {@link Agent.keyboard} holds. The keys go to whichever window is active, and the
 * run needs `--allow-app` for that window's program. To send keys to a particular window or element, use
 * {@link Scope.press} and {@link Scope.type}.
 */
export interface Keyboard {
  /**
   * Presses and releases a key or a key combination in the active window. The method throws before it presses
   * anything if a key name is unknown.
   *
   * @param chord - A key or a combination, or several separated by spaces, as for {@link Scope.press}.
   * @example
   * ```ts
   * await agent.keyboard.press("Mod+S");
   * ```
   */
  press(chord: string, options?: Timed): Promise<ActionResult>;

  /**
   * Types a text at the caret of the active window. The method throws if the focus leaves the control or a
   * dialog opens while it types.
   *
   * @param text - The text, of at most 100,000 characters. `\t` presses Tab and `\n` presses Enter.
   * @example
   * ```ts
   * await app.getByLabel("Customer").fill("");
   * await agent.keyboard.type("Grace");
   * ```
   */
  type(text: string, options?: Timed): Promise<ActionResult>;

  /**
   * Presses a key and holds it. The key stays down until {@link Keyboard.up} is called, a desktop call of
   * this script fails, or the script ends.
   *
   * @param key - One key, such as `Shift` or `a`.
   * @example
   * ```ts
   * await agent.keyboard.down("Shift");
   * await app.getByRole("generic", { name: "Map" }).click();
   * await agent.keyboard.up("Shift");
   * ```
   */
  down(key: string): Promise<ActionResult>;

  /**
   * Releases a key that {@link Keyboard.down} holds. This works even if another program has become active
   * since then.
   *
   * @param key - The key to release.
   * @example
   * ```ts
   * await agent.keyboard.down("Control");
   * await agent.keyboard.press("s");
   * await agent.keyboard.up("Control");
   * ```
   */
  up(key: string): Promise<ActionResult>;
}

/**
 * The text on the system clipboard, which {@link Agent.clipboard} holds. Both methods need
 * `--allow-clipboard`, and handle at most 8 MiB.
 */
export interface Clipboard {
  /**
   * Reads the text that is on the clipboard now.
   *
   * @returns The text.
   * @example
   * ```ts
   * await agent.clipboard.write("A-17");
   * console.log(await agent.clipboard.read()); // "A-17"
   * ```
   */
  read(): Promise<string>;

  /**
   * Replaces the content of the clipboard with a text.
   *
   * @param text - The new content.
   * @example
   * ```ts
   * await agent.clipboard.write("Grace");
   * await app.getByLabel("Customer").press("Mod+A Mod+V");
   * await agent.expect(app.getByLabel("Customer")).toHaveValue("Grace");
   * ```
   */
  write(text: string): Promise<void>;
}

/** The options of {@link Screen.waitFor}. */
export interface StillOptions extends Timed {
  /** The state to wait for. `"still"` is the only state that the screen has. */
  state: "still";
}

/**
 * The whole screen, which {@link Agent.screen} holds. All methods except `bounds` need `--allow-screen`.
 * Programs that `--deny-app` names are greyed out before a screenshot is returned or read.
 */
export interface Screen {
  /**
   * Reads the position and the size of the screen, in physical pixels. The method needs no permission.
   *
   * @example
   * ```ts
   * const { width, height } = await agent.screen.bounds();
   * console.log(`The screen has ${width}×${height} pixels.`);
   * ```
   */
  bounds(): Promise<Rect>;

  /**
   * Takes a screenshot of the whole screen.
   *
   * @example
   * ```ts
   * await agent.screen.screenshot({ path: "screen.jpg" });
   * ```
   */
  screenshot(options?: ScreenshotOptions): Promise<Screenshot>;

  /**
   * Reads all the text on the screen by OCR. The method prints a notice if a reading is doubtful.
   *
   * @returns The text, line by line.
   * @example
   * ```ts
   * agent.expect(await agent.screen.text()).toContain("Customer");
   * ```
   */
  text(options?: Timed): Promise<string>;

  /**
   * Reads the screen by OCR as {@link Screen.text} does, and also returns the confidence and the position of
   * each phrase.
   *
   * @example
   * ```ts
   * const { phrases } = await agent.screen.ocr();
   * console.log(phrases.find(({ text }) => text.includes("Customer"))?.bounds);
   * ```
   */
  ocr(options?: Timed): Promise<OcrText>;

  /**
   * Waits until no pixels of the screen except those of a caret have changed for 300 ms. The method throws if
   * the screen is still changing at the timeout.
   *
   * @example
   * ```ts
   * await agent.screen.waitFor({ state: "still" });
   * ```
   */
  waitFor(options: StillOptions): Promise<void>;
}
