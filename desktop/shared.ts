import { BoundedMap } from "../core/bounded-map.ts";
import type { Driver, MouseButton, ObservedInput } from "../core/driver.ts";
import { Desktop, type DesktopAccess } from "./desktop.ts";
import { InputLock } from "./input-lock.ts";
import { LastTrees } from "./last-trees.ts";
import { Pause } from "./pause.ts";
import { PointerHistory } from "./pointer-history.ts";
import { recordingSentInput } from "./record-input.ts";
import { Refs } from "./refs.ts";
import { Suggestions } from "./suggestions.ts";
import { Vision } from "./vision/vision.ts";

/** A program that this run launched: the name that it was granted by, and how it ended. */
export interface LaunchedProgram {
  name: string;
  command: string;
  /** The process that was started, which may have started another one for the program's windows. */
  launcher: number;
  ended?: string;
  /** The launch only brought the program forward, so the run may not end it. */
  wasRunning?: boolean;
  /** The run itself has ended the program. */
  wasKilled?: boolean;
}

const MAX_LAUNCHED = 1000;
const MAX_FETCHED_VIEWS = 100;

/** The state of one desktop that all calls of a session share, a plugin's too. */
export class SharedDesktop {
  /** The system's driver, extended to the elements that were found by vision. */
  readonly driver: Driver;
  readonly inputLock: InputLock;
  readonly trees = new LastTrees();
  readonly refs = new Refs(this.trees);
  readonly suggestions = new Suggestions();
  /** Each listener is called for all input on the desktop. */
  readonly inputListeners = new Set<(input: ObservedInput) => void>();
  /** The programs that this run launched, by process id. */
  readonly launched = new BoundedMap<number, LaunchedProgram>(MAX_LAUNCHED);
  /**
   * The keys and buttons that `keyboard.down` and `mouse.down` left down, each with the caller that holds it.
   */
  readonly heldKeys = new Map<string, object | undefined>();
  readonly heldButtons = new Map<MouseButton, object | undefined>();
  readonly pointer = new PointerHistory();
  /** By element id, how many rows a view had when it was last scrolled to its end, and whether that was all. */
  readonly fetchedRows = new BoundedMap<string, { total: number; isAll: boolean }>(MAX_FETCHED_VIEWS);

  constructor(system: Driver, readonly vision: Vision = new Vision(), readonly pause: Pause = new Pause()) {
    this.driver = vision.wrapDriver(
      this.trees.wrapDriver(this.pointer.wrapDriver(this.suggestions.wrapDriver(recordingSentInput(system)))),
    );
    this.inputLock = new InputLock(this.driver);
  }

  /** The desktop as one call may use it. */
  forCall(access: DesktopAccess): Desktop {
    return new Desktop(this, access);
  }

  /** Releases every key and button, unless some are held down on purpose and this caller holds none of them. */
  async releaseInput(caller: object): Promise<void> {
    const holders = [...this.heldKeys.values(), ...this.heldButtons.values()];
    if (holders.length > 0 && !holders.includes(caller)) return;
    this.heldKeys.clear();
    this.heldButtons.clear();
    await this.inputLock.releaseKeys();
  }

  close(): Promise<void> {
    return this.driver.close();
  }
}
