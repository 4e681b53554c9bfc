/** The desktop part of the script API. This file holds types only. */
import type { ActionResult } from "../core/action.ts";
import type { ElementInfo, Role } from "../core/element.ts";
import type { Point, Rect } from "../core/geometry.ts";
import type { OcrText, Screenshot, WindowSummary } from "../tools/results.ts";

export type { ActionResult, ElementInfo, OcrText, Point, Rect, Role, Screenshot, WindowSummary };

/** A string matches a whole name, ignoring case, outer space, mnemonics and a trailing `…` or `:`. */
export type Name = string | RegExp;

export interface Timed {
  /** In milliseconds; by default the run's `--timeout`, which is 15000. */
  timeout?: number;
}

export interface MouseOptions extends Timed {
  button?: "left" | "right" | "middle";
  /** 2 is a double click. */
  count?: number;
  /** Keys to hold, such as `["Shift"]`. */
  modifiers?: string[];
}

export interface Positioned {
  /** The exact point to hit, in physical pixels from the element's top left corner. */
  position?: Point;
}

export interface DragOptions extends Timed {
  /** Where to press, in physical pixels from the top left corner of the dragged element. */
  sourcePosition?: Point;
  /** Where to let go, in physical pixels from the top left corner of the goal. */
  targetPosition?: Point;
}

export interface ClickOptions extends MouseOptions, Positioned {
  /** By default the pointer is used. "accessibility" needs no active window, and does not move the focus. */
  via?: "accessibility" | "pointer";
}

export interface FillOptions extends Timed {
  /** Sets the value without the focus and without keys. The program may then not notice the change. */
  via?: "accessibility";
}

export interface ScreenshotOptions extends Timed {
  /**
   * Also saves the picture there, under `--allow-write`: as JPEG for `.jpg` or `.jpeg`, and otherwise as PNG.
   */
  path?: string;
  /** Outlines the controls, each with its ref. */
  marks?: boolean;
  /** Gives only this part of the picture, enlarged. After a picture of the same thing, it is a part of that one. */
  region?: Rect;
}

export interface Fallback {
  /** A picture file of the element, which is searched for if the accessibility tree lacks the element. */
  image?: string;
}

export interface FilterOptions {
  /** A string may stand anywhere in the element's text, in any case. */
  hasText?: Name;
  hasNotText?: Name;
  /** A locator that must find something when it is searched for inside the element. */
  has?: Locator;
}

export interface LaunchOptions extends Timed {
  /** Variables to add. One that chooses which code runs, such as `PATH`, needs `--allow-run` for the program. */
  env?: Record<string, string>;
  /** The program's working folder. */
  cwd?: string;
}

/** A rectangle of cells. */
export interface CellRange {
  /** The texts that the cells show, row by row. */
  values(options?: Timed): Promise<string[][]>;
  /** Fills each cell. `rows` must have the shape of the range, and the timeout counts for each cell. */
  fill(rows: (string | number)[][], options?: Timed): Promise<ActionResult>;
}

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

/**
 * An app, a window or an element to search in. A scope is a description, which is resolved anew at each use.
 */
export interface Scope {
  /**
   * The elements with this role. `button` includes toggle buttons, and `textbox` one-line and multi-line
   * fields. A name always matches whole; with `exact`, its case counts too.
   */
  getByRole(role: Role, options?: { name?: Name; exact?: boolean } & Fallback): Locator;
  /** The innermost element that shows this text. */
  getByText(text: Name, options?: Fallback): Locator;
  /** The field that has this label. */
  getByLabel(label: Name): Locator;
  /** The element with this id, which the program's makers gave it. */
  getById(id: string): Locator;
  /**
   * The element that looks like this picture file, which needs `--allow-read`. Transparent pixels do not
   * count.
   */
  getByImage(path: string): Locator;
  /** The element that a vision model finds from these words. This needs `--allow-model`. */
  getByDescription(words: string): Locator;
  /** Lists the useful elements in the scope as indented text. */
  snapshot(options?: Timed): Promise<string>;
  screenshot(options?: ScreenshotOptions): Promise<Screenshot>;
  /** Presses a key or chord here, such as `Enter` or `Mod+S`. Mod is Ctrl, or Cmd on macOS. */
  press(chord: string, options?: Timed): Promise<ActionResult>;
  /** Types with real keys. In a field that lacked the focus, the text goes after what is there. */
  type(text: string, options?: Timed): Promise<ActionResult>;
  /**
   * Waits until the scope is in a state; by default, until it exists. `still` means that its pixels stop
   * changing.
   */
  waitFor(options?: Timed & { state?: WaitState }): Promise<void>;
}

/**
 * Describes elements. An action needs exactly one match, and waits until that element is enabled, still and
 * uncovered.
 */
export interface Locator extends Scope {
  click(options?: ClickOptions): Promise<ActionResult>;
  dblclick(options?: Omit<MouseOptions, "count"> & Positioned): Promise<ActionResult>;
  hover(options?: Timed & Positioned): Promise<ActionResult>;
  /** Gives the field the focus, replaces its whole text as a person would, and reads it back. */
  fill(text: string, options?: FillOptions): Promise<ActionResult>;
  check(options?: Timed): Promise<ActionResult>;
  uncheck(options?: Timed): Promise<ActionResult>;
  /** Chooses an option of a drop-down, list, table or row of tabs, and reads it back. */
  select(option: Name, options?: Timed): Promise<ActionResult>;
  /** Sets a slider's or spin button's number and reads it back. */
  setValue(value: number, options?: FillOptions): Promise<ActionResult>;
  expand(options?: Timed): Promise<ActionResult>;
  collapse(options?: Timed): Promise<ActionResult>;
  focus(options?: Timed): Promise<ActionResult>;
  /**
   * Turns the wheel over the element by notches, positive down and right. Without notches, scrolls it into
   * view.
   */
  scroll(options?: Timed & Positioned & { dx?: number; dy?: number }): Promise<ActionResult>;
  dragTo(target: Locator, options?: DragOptions): Promise<ActionResult>;
  /** A field's content, a control's name, or the lines inside a container. */
  text(options?: Timed): Promise<string>;
  /** A field's content, a drop-down's choice or a slider's number. A password reads as dots. */
  value(options?: Timed): Promise<string>;
  info(options?: Timed): Promise<ElementInfo>;
  /** How many elements match at this moment. Fails if a part that could hold more cannot be read. */
  count(options?: Timed): Promise<number>;
  /** A locator for each match there is now. */
  all(options?: Timed): Promise<Locator[]>;
  /** The texts of a table's or list's cells, without the headers. Over 10,000 rows need a `limit`. */
  rows(options?: Timed & { from?: number; limit?: number }): Promise<string[][]>;
  /** The texts of a table's column headers. */
  headers(options?: Timed): Promise<string[]>;
  /**
   * A cell of this table, also one that is out of view: by its address, such as "B150", or by a row (its index
   * or a text in it) and a column (its index or its header). Indexes count from 0, and headers are no row.
   */
  cell(cell: string | { row: number | Name; column: number | Name }): Locator;
  /** The cells of this table in a range such as "A1:E5". */
  range(cells: string): CellRange;
  /** Selects a phrase of the element's text. If it occurs more than once, `occurrence` counts from 0. */
  selectText(phrase: string, options?: Timed & { occurrence?: number }): Promise<ActionResult>;
  selectedText(options?: Timed): Promise<string>;
  /** Whether anything matches at this moment. Fails if a part that could hold a match cannot be read. */
  isVisible(options?: Timed): Promise<boolean>;
  isChecked(options?: Timed): Promise<boolean>;
  isEnabled(options?: Timed): Promise<boolean>;
  /** The matches that show a text, lack a text, or hold another element. */
  filter(options: FilterOptions): Locator;
  /** The matches of this locator and of another one in the same app. */
  or(other: Locator): Locator;
  /** The matches to the right of an element or a text, the nearest first. An action takes the nearest. */
  rightOf(anchor: Locator | Name): Locator;
  /** The matches below an element or a text, the nearest first. An action takes the nearest. */
  below(anchor: Locator | Name): Locator;
  first(): Locator;
  last(): Locator;
  /** The match at this index, counted from 0. */
  nth(index: number): Locator;
}

/** What apps and windows share. */
interface TopLevel extends Scope {
  /** All the text that the window shows, line by line, read by OCR. */
  text(options?: Timed): Promise<string>;
  /** The same text, with the confidence and the bounds of each phrase. */
  ocr(options?: Timed): Promise<OcrText>;
  activate(options?: Timed): Promise<void>;
  /** Chooses an item of the menu bar, or of a menu that is open: `menu("File", "Save As")`. */
  menu(...path: Name[]): Promise<ActionResult>;
  /**
   * Answers the Open or Save dialog that is in front. It needs `--allow-read` or `--allow-write` for the path,
   * and a yes to replace a file.
   */
  chooseFile(path: string, options?: Timed): Promise<ActionResult>;
  minimize(options?: Timed): Promise<void>;
  maximize(options?: Timed): Promise<void>;
  /** Shows a minimised or maximised window at its ordinary size. */
  restore(options?: Timed): Promise<void>;
  /** Asks the app or window to close. Fails if it stays open, for instance to ask about saving. */
  close(options?: Timed): Promise<void>;
}

export interface Window extends TopLevel {
  /** Moves the window so that the top left corner of its content is at this point. */
  move(x: number, y: number, options?: Timed): Promise<void>;
  resize(width: number, height: number, options?: Timed): Promise<void>;
}

/** All windows of a program. Keys, menus and pictures go to its front one. */
export interface App extends TopLevel {
  /** The window with this title, or without one the front window. */
  window(title?: Name): Window;
  /** Ends a program that this run launched, at once. What it has not saved is lost. */
  kill(options?: Timed): Promise<void>;
}

export interface ScreenshotAssertionOptions extends Timed {
  /** How many pixels may differ; none by default. */
  maxDiffPixels?: number;
  /** The share of the pixels that may differ, from 0 to 1. */
  maxDiffPixelRatio?: number;
  /** How far a pixel's colour may be off and still count as the same, from 0 to 1; 0.1 by default. */
  threshold?: number;
  /** Elements that are painted over before the comparison, such as a clock. */
  mask?: Locator[];
}

/** Each assertion retries until it holds, and fails at the timeout with what it last found. */
export interface Assertions {
  readonly not: Assertions;
  toBeVisible(options?: Timed): Promise<void>;
  toBeHidden(options?: Timed): Promise<void>;
  toBeEnabled(options?: Timed): Promise<void>;
  toBeDisabled(options?: Timed): Promise<void>;
  toBeChecked(options?: Timed & { checked?: boolean }): Promise<void>;
  toBeFocused(options?: Timed): Promise<void>;
  /** A tab, a row or an option is the chosen one. */
  toBeSelected(options?: Timed): Promise<void>;
  /** A tree item, an expander or a drop-down is open. */
  toBeExpanded(options?: Timed): Promise<void>;
  /** A string may stand anywhere in the text, with its case; runs of white space count as one. */
  toContainText(text: string | RegExp, options?: Timed): Promise<void>;
  /**
   * In a test, compares the pixels with a saved picture in the folder `FILE-snapshots` beside the test's file.
   * `--update-snapshots` saves the pictures anew. By default the name comes from the test's name.
   */
  toHaveScreenshot(name: string, options?: ScreenshotAssertionOptions): Promise<void>;
  toHaveScreenshot(options?: ScreenshotAssertionOptions): Promise<void>;
  /** A string must be the whole text, with its case; runs of white space count as one. */
  toHaveText(text: string | RegExp, options?: Timed): Promise<void>;
  /** A string must be the exact value. */
  toHaveValue(value: string | number | RegExp, options?: Timed): Promise<void>;
  toHaveCount(count: number, options?: Timed): Promise<void>;
}

/**
 * Real mouse input at points of the screen. It needs `--allow-screen`, and the program at the point must be
 * granted.
 */
export interface Mouse {
  move(x: number, y: number): Promise<ActionResult>;
  click(x: number, y: number, options?: MouseOptions): Promise<ActionResult>;
  dblclick(x: number, y: number, options?: Omit<MouseOptions, "count">): Promise<ActionResult>;
  down(options?: Pick<MouseOptions, "button">): Promise<ActionResult>;
  up(options?: Pick<MouseOptions, "button">): Promise<ActionResult>;
  /** Turns the wheel by notches, positive right and down. */
  wheel(dx: number, dy: number): Promise<ActionResult>;
  /** The pointer's position, or `undefined` where that is unknown, as on Wayland before the first move. */
  position(): Promise<Point | undefined>;
}

/** Real keys for the active window, whose program must be granted. */
export interface Keyboard {
  press(chord: string, options?: Timed): Promise<ActionResult>;
  type(text: string, options?: Timed): Promise<ActionResult>;
  /** Holds a key until `up`, until a desktop call of this script fails, or until the script ends. */
  down(key: string): Promise<ActionResult>;
  up(key: string): Promise<ActionResult>;
}

/** Text on the clipboard, under `--allow-clipboard`. */
export interface Clipboard {
  read(): Promise<string>;
  write(text: string): Promise<void>;
}

export interface Screen {
  bounds(): Promise<Rect>;
  /** Captures the whole screen. Like `text` and `waitFor`, this needs `--allow-screen`. */
  screenshot(options?: ScreenshotOptions): Promise<Screenshot>;
  /** All the text on the screen, line by line, read by OCR. */
  text(options?: Timed): Promise<string>;
  /** The same text, with the confidence and the bounds of each phrase. */
  ocr(options?: Timed): Promise<OcrText>;
  /** Waits until the screen's pixels stop changing. */
  waitFor(options: Timed & { state: "still" }): Promise<void>;
}
