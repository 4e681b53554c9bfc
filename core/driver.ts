import type { Deadline } from "./deadline.ts";
import type { Action, Details, Element } from "./element.ts";
import type { Finding } from "./finding.ts";
import type { Point, Rect } from "./geometry.ts";

export interface WindowInfo {
  id: string;
  pid: number;
  /** Its program's executable, desktop id and accessible name. The first is the one to show. */
  names: string[];
  /** Processes that its program is or descends from. They tell which `launch` it came from. */
  launchers?: number[];
  title: string;
  /** A `popup` is a menu, drop-down or tooltip; a `panel` is part of the desktop itself. */
  kind: "window" | "dialog" | "popup" | "panel";
  /** What the program draws. */
  bounds: Rect;
  /** With the title bar and borders. */
  outer: Rect;
  /** Its place on the screen cannot be known, so `bounds` must not be pointed at or photographed. */
  positionUnknown?: boolean;
  /** While it is active it may have a menu open that is in no list. */
  hidesMenus?: boolean;
  active: boolean;
  /** Minimised, or on another workspace. */
  minimized: boolean;
  modal: boolean;
  /** It shows only while its program starts. */
  splash?: boolean;
  /** Its program is the terminal, or other program, that runs us. */
  host?: boolean;
  /** The window that it belongs to. */
  owner?: string;
}

export type WindowChange =
  | { kind: "activate" | "close" }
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
 * Input that anybody sent. `person` says that it came from a real device. `pointer` is a move or the wheel.
 * `code` tells keys apart, `key` is the key's name without modifiers, and `text` is what it types now.
 */
export type ObservedInput =
  & { person: boolean }
  & (
    | { kind: "pointer" }
    | ({ kind: "button"; button: MouseButton; down: boolean } & Point)
    | { kind: "key"; key: string; code: number; down: boolean; text?: string }
  );

export interface Inspection {
  states?: boolean;
  bounds?: boolean;
  visible?: boolean;
  /** The most characters of a value to read. */
  value?: number;
  automationId?: boolean;
  actions?: boolean;
}

export interface TableData {
  headers: string[];
  rows: string[][];
  total: number;
}

/** What was read of a window. One that is not `whole` is never kept. */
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
  /** Says how it ended, or is empty for a clean exit. */
  ended: Promise<string>;
}

/** Starts programs, which outlive us. It never blocks, so it stays in the main process. */
export interface Programs {
  launch(
    command: string,
    args: string[],
    options: { cwd: string; env: Record<string, string> },
  ): Promise<Launched>;
  isRunning(pid: number): boolean;
  /** The command that opens a file or address in the user's default program. */
  readonly opener: string;
}

/**
 * One system's desktop: translation only, with no policy and no retries. A question that the deadline cuts
 * off throws `NoAnswer`; one about something that no longer exists throws the code "gone".
 */
export interface Driver extends Programs {
  screen(deadline: Deadline): Promise<Rect>;
  /** Topmost first, without hidden ones. */
  windows(deadline: Deadline): Promise<WindowInfo[]>;
  /** Asks for the change, which the window manager may make later or refuse. */
  changeWindow(deadline: Deadline, window: string, change: WindowChange): Promise<void>;

  /** The window's elements with its open menus, or why it shows none and whether that may still change. */
  tree(deadline: Deadline, window: WindowInfo): Promise<Element | { noTree: string; starting: boolean }>;
  /** Fresh facts about elements of the last trees; `undefined` for one that is gone, hidden or renamed. */
  inspect(deadline: Deadline, elements: string[], wanted: Inspection): Promise<(Details | undefined)[]>;
  /** Ends once the action has taken effect, or has opened a dialog. False if the program refused it. */
  perform(deadline: Deadline, element: string, action: Action): Promise<boolean>;
  /** `undefined` if the element is no table of the system's own. */
  table(
    deadline: Deadline,
    element: string,
    rows: { from: number; count: number },
  ): Promise<TableData | undefined>;
  /** Describes what lies over the element inside its own window. */
  findCover(deadline: Deadline, element: string): Promise<string | undefined>;
  /** Ends when one of these programs reports a change, or at the deadline. */
  waitForChange(deadline: Deadline, pids: number[]): Promise<void>;
  /** Ends when something was drawn there since it last ended, or at the deadline. Without it, we poll. */
  waitForRedraw?(deadline: Deadline, areas: Rect[]): Promise<void>;

  /**
   * Runs `read`, unless the window is provably as it was all through the last reading of this `kind`, whose
   * result it then gives. Without it, every look reads anew.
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
  /** `undefined` where that cannot be known. */
  pointer(deadline: Deadline): Promise<Point | undefined>;
  /** Sends real input, and ends once the program of `window` has taken it. */
  input(deadline: Deadline, events: Input[], window?: string): Promise<void>;
  /** Types a first part of `text`, stopping where the focus leaves `window`. Gives the length of that part. */
  type(deadline: Deadline, text: string, window: string): Promise<number>;
  /** Lets go of every key and button that `input` left down. */
  release(): Promise<void>;
  /** Takes the desktop's one right to send input, unless another run has it. */
  acquireInputLock(deadline: Deadline): Promise<boolean>;
  /** Gives that right back, unless a key or button is still held. */
  releaseInputLock(): Promise<void>;
  /** Reports all input on the desktop from its first use on. */
  watchInput(listener: (input: ObservedInput) => void): void;
  /** Why `watchInput` reports nothing, if it does not. */
  readonly cannotWatchInput?: string;

  /** Only where no window has a known place: what may be on the screen besides `windows`. */
  unlistedClients?(): WindowInfo[];
  capture(deadline: Deadline, area: Rect): Promise<Pixels>;
  readClipboard(deadline: Deadline): Promise<string>;
  writeClipboard(deadline: Deadline, text: string): Promise<void>;

  /** `inputTest` sends real input to a window of its own. `openSettings` shows where a missing right is given. */
  diagnose(deadline: Deadline, options: { inputTest: boolean; openSettings?: boolean }): Promise<Finding[]>;
  close(): Promise<void>;
}
