/** What each platform's driver implements, and the data that passes through it. */
import type { Deadline } from "./deadline.ts";
import type { Action, Details, Element, TreeOptions } from "./element.ts";
import type { Finding } from "./finding.ts";
import type { Point, Rect } from "./geometry.ts";

export interface WindowInfo {
  id: string;
  pid: number;
  /** The executable, desktop id and accessible name of the window's program. Messages show the first name. */
  names: string[];
  /** The program's process and its ancestors, which tell which `launch` the window came from. */
  launchers?: number[];
  title: string;
  /** A `popup` is a menu, drop-down or tooltip; a `panel` is part of the desktop itself, such as a task bar. */
  kind: "window" | "dialog" | "popup" | "panel";
  /** The area that the program draws. */
  bounds: Rect;
  /** The area including the title bar and borders. */
  outer: Rect;
  /** The window's position on the screen cannot be known, so `bounds` must not be pointed at or captured. */
  positionUnknown?: boolean;
  /** While the window is active, it may have a menu open that `Driver.windows` does not list. */
  hidesMenus?: boolean;
  active: boolean;
  /** The window is minimised, or on another workspace. */
  minimized: boolean;
  maximized?: boolean;
  modal: boolean;
  /** The popup is a tooltip, which takes no input. */
  tooltip?: boolean;
  /** The window shows only while its program starts. */
  splash?: boolean;
  /** The window belongs to the terminal, or other program, that runs Deskhand. */
  host?: boolean;
  /** The window is a dialog of a helper, such as a plugin, that the program with this process has started. */
  mainPid?: number;
  /** The id of the window that this one belongs to. */
  owner?: string;
}

export type WindowChange =
  | { kind: "activate" | "close" | "minimize" | "maximize" | "restore" }
  | ({ kind: "move" } & Point)
  | { kind: "resize"; width: number; height: number };

export type MouseButton = "left" | "middle" | "right";

/** A `key` is one character or a name from `keys.ts`. A wheel counts notches, positive down and right. */
export type Input =
  | ({ kind: "move" } & Point)
  | { kind: "button"; button: MouseButton; down: boolean }
  | { kind: "wheel"; dx: number; dy: number }
  | { kind: "key"; key: string; down: boolean };

/**
 * Input that anybody sent. `person` says that it came from a real device. `pointer` is a move, or else
 * the `gesture` of the wheel or of a further button, such as Back.
 * `time` is when the system got it, in milliseconds on a clock of the system's. Only X11 tells that.
 * `code` tells keys apart, `key` is the key's name without modifiers, and `text` is what it types with the current modifiers.
 */
export type ObservedInput =
  & { person: boolean; time?: number }
  & (
    | { kind: "pointer"; gesture?: "wheel" | "further button" }
    | ({ kind: "button"; button: MouseButton; down: boolean } & Point)
    | { kind: "key"; key: string; code: number; down: boolean; text?: string }
  );

/** Which `Details` to read of an element. */
export interface Inspection {
  states?: boolean;
  bounds?: boolean;
  visible?: boolean;
  parts?: boolean;
  /** The maximum number of characters to read of the value. */
  value?: number;
  formula?: boolean;
  selectedText?: boolean;
  toggles?: boolean;
  automationId?: boolean;
  shortcuts?: boolean;
  actions?: boolean;
}

/** A point of the screen at which `Driver.findCover` looks. */
export interface Probe {
  point: Point;
  /** A button will be pressed there, so a driver that sees a control inside the element may report that too. */
  press?: boolean;
}

export interface TableData {
  headers: string[];
  rows: string[][];
  total: number;
  /** The program may have more rows than `total`, which it has not loaded. */
  mayHaveMore?: boolean;
  /** How many columns the table has, if that is more than were read. */
  columns?: number;
  /** How many columns of a spreadsheet were read, with the empty ones at the end that `rows` leaves out. */
  searchedColumns?: number;
  /** Set by a driver that has read only the columns that were asked for. Other drivers read all. */
  firstColumn?: number;
}

/** A part of a table. Without `columns`, the part has all columns, or of a spreadsheet those that are in use. */
export interface TablePart {
  from: number;
  count: number;
  columns?: { from: number; count: number };
}

/** The result of reading a window. A result that is not `complete` is never cached. */
export interface CacheableRead {
  complete: boolean;
}

/** RGBA pixels. */
export interface Pixels {
  width: number;
  height: number;
  data: Uint8Array;
}

export interface Launched {
  pid: number;
  /** Resolves with how the program ended, or with an empty string for a clean exit. */
  ended: Promise<string>;
  /** The system only brought forward a process that was running already. */
  wasRunning?: boolean;
}

/** Starts programs, which outlive Deskhand. These methods never block, so they run in the main process. */
export interface Programs {
  launch(
    command: string,
    args: string[],
    options: { cwd: string; env: Record<string, string> },
  ): Promise<Launched>;
  isRunning(pid: number): boolean;
  /** Whether the process computes or waits for the disk. Only some systems tell that. */
  isBusy?(pid: number): boolean;
  /** The command that opens a file or address in the user's default program. */
  readonly opener: string;
}

/**
 * One system's desktop, behind calls that are the same on every system.
 *
 * A driver holds what is particular to its system: the quirks of toolkits, short waits for an action or
 * for input to take effect, and a cache of what it has read. Grants, the search for elements and the retries
 * until an element is ready belong to the layers above.
 *
 * A read that the deadline cuts off throws `NoAnswer`. A call about a window or element that no longer
 * exists throws an error with the code "gone".
 */
export interface Driver extends Programs {
  screen(deadline: Deadline): Promise<Rect>;
  /** Lists the windows that are not hidden, the topmost first. */
  windows(deadline: Deadline): Promise<WindowInfo[]>;
  /** Asks for the change, which the window manager may make later or refuse. */
  changeWindow(deadline: Deadline, window: string, change: WindowChange): Promise<void>;

  /**
   * Reads the window's elements, with its open menus. Otherwise `noTree` says why the window has no
   * accessibility tree, and `starting` whether it may still get one.
   */
  tree(
    deadline: Deadline,
    window: WindowInfo,
    options?: TreeOptions,
  ): Promise<Element | { noTree: string; starting: boolean }>;
  /**
   * Reads elements of the last trees afresh. An element that is gone, hidden or renamed gives `undefined`.
   */
  inspect(deadline: Deadline, elements: string[], wanted: Inspection): Promise<(Details | undefined)[]>;
  /**
   * Resolves once the action has taken effect or opened a dialog, and with false if the program refused it.
   */
  perform(deadline: Deadline, element: string, action: Action): Promise<boolean>;
  /** Reads rows of a table. Returns `undefined` if the system does not know the element as a table. */
  table(
    deadline: Deadline,
    element: string,
    part: TablePart,
  ): Promise<TableData | undefined>;
  /** Describes what lies over the element inside its own window: at the probe, or else at its middle. */
  findCover(deadline: Deadline, element: string, probe?: Probe): Promise<string | undefined>;
  /**
   * Returns the names of the items in the closed menus of the window's program that the chord would choose. Only
   * macOS has this method.
   */
  menuItemsWithShortcut?(deadline: Deadline, window: string, keys: string[]): Promise<string[]>;
  /** Resolves when one of these programs reports a change, or at the deadline. */
  waitForChange(deadline: Deadline, pids: number[]): Promise<void>;
  /**
   * Resolves when something has been drawn in the areas since the last such wait ended, or at the deadline.
   * If a driver lacks this method, its callers poll.
   */
  waitForRedraw?(deadline: Deadline, areas: Rect[]): Promise<void>;
  /** Resolves when the window's program has nothing left to do or to draw, or at the deadline. Only X11 tells that. */
  waitUntilIdle?(deadline: Deadline, window: string): Promise<void>;

  /**
   * Returns the cached result of the last read of this `kind`, if the window has provably not changed since
   * that read began. Otherwise runs `read`. If a driver lacks this method, nothing is cached.
   */
  cachedRead?<T extends CacheableRead>(
    deadline: Deadline,
    window: WindowInfo,
    kind: string,
    read: () => Promise<T>,
  ): Promise<T>;

  /** The window that a click at the point would reach. */
  windowAt(deadline: Deadline, point: Point): Promise<string | undefined>;
  /** Whether the element lies in a popup, and not in its window itself. */
  inPopup(element: string): boolean;
  /** Whether a menu or the like takes all input. */
  inputGrabbed(deadline: Deadline): Promise<boolean>;
  /** The pointer's position, or `undefined` where the system does not tell it. */
  pointer(deadline: Deadline): Promise<Point | undefined>;
  /** Sends real input, and resolves once the program of `window` has received it. */
  input(deadline: Deadline, events: Input[], window?: string): Promise<void>;
  /** Types a prefix of `text`, stopping if the focus leaves `window`. Returns the length of that prefix. */
  type(deadline: Deadline, text: string, window: string): Promise<number>;
  /** Throws, with `sent: false`, if the text has a character that `type` cannot send. Most drivers send any. */
  checkTypable?(deadline: Deadline, text: string): Promise<void>;
  /** Releases every key and button that `input` left down. */
  release(): Promise<void>;
  /** Takes the lock that lets one run at a time send input. Returns false if another run holds it. */
  acquireInputLock(deadline: Deadline): Promise<boolean>;
  /** Releases the input lock, unless a key or button is still held. */
  releaseInputLock(): Promise<void>;
  /**
   * Reports all input on the desktop from the first call on. `onNotice` gets a line for the user if the system
   * starts to hide some of it.
   */
  watchInput(listener: (input: ObservedInput) => void, onNotice?: (line: string) => void): void;
  /** Set where `watchInput` cannot report anything, and says why. */
  readonly cannotWatchInput?: string;

  /** On desktops where no window has a known position, lists what may be on the screen besides `windows`. */
  unlistedClients?(): WindowInfo[];
  capture(deadline: Deadline, area: Rect): Promise<Pixels>;
  /**
   * Captures the `bounds` of one window as its program draws them, whatever covers the window. Returns
   * `undefined` if the system gives no such picture of this window. Only Windows and macOS have this method.
   */
  captureWindow?(deadline: Deadline, window: string): Promise<Pixels | undefined>;
  readClipboard(deadline: Deadline): Promise<string>;
  writeClipboard(deadline: Deadline, text: string): Promise<void>;
  /**
   * Offers a text that a click with the middle button pastes, or with `undefined` withdraws it. The clipboard
   * stays as it is. Only X11 has this method.
   */
  offerPrimarySelection?(deadline: Deadline, text: string | undefined): Promise<void>;

  /**
   * Runs the checks of `agent doctor`. `inputTest` sends real input to a window of the driver's own.
   * `openSettings` opens the system settings in which a missing permission is given.
   */
  diagnose(deadline: Deadline, options: { inputTest: boolean; openSettings?: boolean }): Promise<Finding[]>;
  close(): Promise<void>;
}
