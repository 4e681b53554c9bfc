/** The waits that a user can feel, and how they grow with `--timeout`. All times are in milliseconds. */

export const DEFAULT_TIMEOUT_MS = 15_000;
/** A model runs builds and installs, which a kill would leave half done. */
export const MODEL_COMMAND_TIMEOUT_MS = 120_000;
/** The longest time that a timer can hold. A longer timer would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** Upper limits. Each ends as soon as the program has answered, so a longer limit slows only a failure. */
const LIMITS = {
  /** For a program to show a value that it was sent. */
  readBack: 2000,
  /** The same, for a value that is read back by OCR. */
  readBackByOcr: 4000,
  /** For a program to take the next key of a text, once the timeout of the call is over. */
  nextKey: 5000,
  /** For an element to take the focus. */
  takeFocus: 2000,
  /** For the window manager to activate, move or resize a window. */
  windowManager: 1000,
  /** For a menu or a drop-down to close after Escape. */
  closePopup: 1000,
  /** For closing all the menus that a failed action left open. */
  closeMenus: 3000,
  /** For each read of the screen that tells a model what its action changed. */
  observe: 2000,
  /** For the snapshot or the picture that explains a failure. */
  evidence: 3000,
  /** For finding the element that replaces a missing one, and again for acting on that element. */
  heal: 15_000,
};

/** Waits that a healthy program may use up, because nothing tells that there is no more to come. */
const GRACE_PERIODS = {
  /** For a program to report that the focus has moved. A Tab that moves nothing takes this long. */
  focusReport: 2000,
  /** For a typed key to show in its field. A key that the field ignores takes this long. */
  keyEcho: 300,
  /** For a typed Enter to move the focus or open a dialog, before more text is typed. */
  effectOfEnter: 200,
  /** For a modal dialog to close by itself, before it fails the action that it blocks. */
  dialog: 2000,
  /** For a program that was just launched to publish its accessibility tree. */
  treeAfterLaunch: 3000,
  /** For a program that was just launched, and is still busy, to show the file that it was given. */
  documentAfterLaunch: 5000,
  /** For a window to get an accessibility tree, before it is searched by OCR. */
  treeBeforeOcr: 2000,
  /** For a program that hands over to its running copy to open a new window. */
  handOver: 1000,
  /** For the screen to change after a model's action, before the model is told that nothing changed. */
  firstChange: 300,
  /** For the screen to stop changing after a model's action. */
  settle: 1500,
  /** For a still screen to change, before a model is told that its target is not there. */
  miss: 900,
  /** For an element that a dry run waits for after it has skipped a change. */
  dryRun: 1000,
};

/** Grace periods stop growing at this factor, because every run pays for them. */
const MAX_GRACE_FACTOR = 8;

export type Waits = Readonly<typeof LIMITS & typeof GRACE_PERIODS>;

function scaled<Table extends Record<string, number>>(table: Table, factor: number): Table {
  return Object.fromEntries(Object.entries(table).map(([name, ms]) => [name, ms * factor])) as Table;
}

/**
 * The waits of one call. They grow in proportion to a timeout above the default, and never shrink. A call's
 * own timeout raises only the limits, since a long wait for one element does not mean a slow machine.
 */
export function waitsFor(runTimeout: number, callTimeout: number = runTimeout): Waits {
  const factor = (timeout: number): number => Math.max(1, timeout / DEFAULT_TIMEOUT_MS);
  return {
    ...scaled(LIMITS, factor(Math.max(runTimeout, callTimeout))),
    ...scaled(GRACE_PERIODS, Math.min(factor(runTimeout), MAX_GRACE_FACTOR)),
  };
}

export const DEFAULT_WAITS: Waits = waitsFor(DEFAULT_TIMEOUT_MS);

/**
 * The limits of a script that a model runs, unless the call gives a `timeout`: for the whole script, and for
 * a stretch in which it makes no call. The second one ends a script that has only a forgotten timer left.
 */
export function scriptTimeLimits(runTimeout: number): { total: number; idle: number } {
  return { total: 120 * runTimeout, idle: 4 * runTimeout };
}
