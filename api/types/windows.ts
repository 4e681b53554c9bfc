/** Apps and their windows. This file holds types only. */
import type { ActionResult } from "../../core/action.ts";
import type { OcrText } from "../../tools/results.ts";
import type { Name, Timed } from "./common.ts";
import type { Scope } from "./scope.ts";

/** The options of {@link Agent.launch}. */
export interface LaunchOptions extends Timed {
  /**
   * Environment variables to add to those that the program inherits. A variable that decides which code runs,
   * such as `PATH` or `LD_PRELOAD`, needs `--allow-run` for the program.
   */
  env?: Record<string, string>;
  /** The program's working folder. The default is the script's working folder. */
  cwd?: string;
}

/**
 * The methods that both {@link App} and {@link Window} have. On an app, they use the app's front window
 * unless their description says otherwise. They wait for the window to exist.
 */
interface TopLevel extends Scope {
  /**
   * Reads all the text that the window shows, by OCR. Deskhand first raises the window if it is covered. OCR
   * can misread text, and the method prints a notice if a reading is doubtful. Use {@link Locator.text} to
   * get the exact text of an element from the accessibility tree.
   *
   * @returns The text, line by line.
   * @example
   * ```ts
   * agent.expect(await app.text()).toContain("Customer");
   * ```
   */
  text(options?: Timed): Promise<string>;

  /**
   * Reads the window by OCR as {@link TopLevel.text} does, and also returns the confidence and the position
   * of each phrase.
   *
   * @example
   * ```ts
   * const { phrases } = await app.ocr();
   * const doubtful = phrases.filter(({ confidence }) => confidence < 80);
   * console.log(doubtful.map(({ text }) => text));
   * ```
   */
  ocr(options?: Timed): Promise<OcrText>;

  /**
   * Raises the window and waits until it is the active one, like Playwright's `bringToFront`. Actions on
   * elements do this by themselves, so the method is mainly useful before {@link Agent.keyboard} or
   * {@link Agent.mouse} is used.
   *
   * @example
   * ```ts
   * await app.activate();
   * await agent.keyboard.press("Mod+S");
   * ```
   */
  activate(options?: Timed): Promise<void>;

  /**
   * Opens the menus along a path and chooses the last item. The path starts in the menu that is open, such as
   * a context menu, or else in the menu bar. If the call fails, Deskhand closes the menus that it has opened.
   * A high-impact item, such as Delete, needs confirmation. The method has no options, and uses the run's
   * timeout.
   *
   * @param path - The names of the menus and of the item, at most eight in all.
   * @example
   * ```ts
   * await app.menu("File", "Save");
   * ```
   */
  menu(...path: Name[]): Promise<ActionResult>;

  /**
   * Waits for the program's Open or Save dialog, enters a path, and waits until the dialog has closed or
   * shows the options of the file format. Unlike with Playwright's `filechooser` event, the real dialog opens
   * first, and this method is called afterwards. The effect is `sent`, because the program reads or writes
   * the file later.
   *
   * An Open dialog needs `--allow-read` for the path, and a Save dialog needs `--allow-write`. Replacing a
   * file that the run did not create needs confirmation. The method throws if the file to open, or the folder
   * to save in, does not exist.
   *
   * @param path - The file. A relative path starts at the script's working folder.
   * @example
   * ```ts
   * await app.menu("File", "Open");
   * await app.chooseFile("orders.csv");
   * ```
   */
  chooseFile(path: string, options?: Timed): Promise<ActionResult>;

  /**
   * Minimises the window, and waits until the system reports that it is minimised.
   *
   * @example
   * ```ts
   * await app.minimize();
   * ```
   */
  minimize(options?: Timed): Promise<void>;

  /**
   * Maximises the window, and waits until the system reports that it is maximised. The method throws if the
   * program or the window manager does not allow that.
   *
   * @example
   * ```ts
   * await app.maximize();
   * ```
   */
  maximize(options?: Timed): Promise<void>;

  /**
   * Returns a minimised or maximised window to its normal size, and waits until the system reports that.
   *
   * @example
   * ```ts
   * await app.minimize();
   * await app.restore();
   * ```
   */
  restore(options?: Timed): Promise<void>;

  /**
   * Asks the window to close, as its close button does, and waits until it is gone. On an app, the method
   * closes all the app's windows. It throws if a window stays open, for example because the program asks
   * whether to save.
   *
   * @example
   * ```ts
   * await app.close();
   * ```
   */
  close(options?: Timed): Promise<void>;
}

/**
 * One window of a program. {@link App.window} and {@link Agent.window} create it, and its locators search
 * only this window.
 */
export interface Window extends TopLevel {
  /**
   * Moves the window, and waits until it is in the new place. The method throws if the program or the window
   * manager keeps it somewhere else.
   *
   * @param x - The new left edge of the window's content, in physical pixels of the screen.
   * @param y - The new top edge of the window's content, in physical pixels of the screen.
   * @example
   * ```ts
   * await app.window("New order").move(200, 120);
   * ```
   */
  move(x: number, y: number, options?: Timed): Promise<void>;

  /**
   * Resizes the window, and waits until it has the new size. A size within 24 pixels is accepted, because
   * programs such as terminals only take whole cells. The method throws if the size differs by more.
   *
   * @param width - The new width of the window's content, in physical pixels.
   * @param height - The new height of the window's content, in physical pixels.
   * @example
   * ```ts
   * await app.window("New order").resize(900, 600);
   * ```
   */
  resize(width: number, height: number, options?: Timed): Promise<void>;
}

/**
 * A program with all its windows. An app is the closest equivalent of Playwright's `Page`.
 * {@link Agent.launch}, {@link Agent.app} and {@link Agent.open} create it. Its locators search all its
 * windows, while keys, menus and screenshots go to its front window.
 */
export interface App extends TopLevel {
  /**
   * Describes one window of this app. The method does not wait and does not check that the window exists.
   *
   * @param title - The window's title. Without a title, the result behaves like the app itself: it acts on
   *   the front window, its locators search all windows, and `close` closes all of them.
   * @example
   * ```ts
   * await app.menu("Help", "Tip of the Day");
   * await app.window("Tip of the Day").getByRole("button", { name: "Close" }).click();
   * ```
   */
  window(title?: Name): Window;

  /**
   * Ends the program and the processes that it has started, and waits until it is gone. Unsaved work is lost.
   * The method throws an error with the code `denied` unless this run launched the program.
   *
   * @example
   * ```ts
   * await app.kill();
   * ```
   */
  kill(options?: Timed): Promise<void>;
}
