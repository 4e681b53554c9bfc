/** Keeps the latest scene, and finds the scene that tells what a click has reached. */
import { BoundedMap } from "../../../core/bounded-map.ts";
import type { Deadline } from "../../../core/deadline.ts";
import type { WindowInfo } from "../../../core/driver.ts";
import type { Element } from "../../../core/element.ts";
import { AgentError } from "../../../core/errors.ts";
import type { Point } from "../../../core/geometry.ts";
import { type Desktop, isManaged } from "../../../desktop/desktop.ts";
import { findPortalDialog } from "../../../desktop/file-dialog.ts";
import { describes, type Hit, hitIn, isBareArea } from "./hit.ts";
import type { InputFeed } from "./input-feed.ts";
import { readScene, type Scene } from "./scene.ts";

/**
 * `isFresh` says that the scene shows the window after all earlier input, and before this click. `isUnconfirmed`
 * says that the scene is older, and that no newer one could be read. Without a hit, `rivals` are the guesses.
 */
export type Finding = { hit: Hit; isFresh: boolean; isUnconfirmed?: boolean } | {
  hit?: undefined;
  rivals: Hit[];
};

const MAX_KEPT_WINDOWS = 8;

type OcrUse = "never" | "if quiet" | "always";

/**
 * OCR may take seconds, and a popup that is opening or closing looks as if it needed OCR. So OCR starts only after
 * the desktop has been quiet for this long, and ends when that changes.
 */
const QUIET_BEFORE_OCR_MS = 300;

export class Scenes {
  /** The scene of the active window, if its program is granted. */
  current?: Scene;
  /** When the last input that has been handled arrived. */
  lastInputAt = 0;
  /** When input last arrived that may have moved the rows of a list: the wheel, or a key that types nothing. */
  lastScrollAt = 0;
  /** A click may return to a window before that has been read again. */
  readonly #lastByWindow = new BoundedMap<string, Scene>(MAX_KEPT_WINDOWS);

  constructor(
    private readonly desktop: Desktop,
    private readonly feed: InputFeed,
    /** Called before `scene` becomes the current one. `windows` are the granted windows. */
    private readonly onChange: (deadline: Deadline, windows: WindowInfo[], scene?: Scene) => Promise<void>,
  ) {}

  /** The current scene, if its read began after the last input. */
  get fresh(): Scene | undefined {
    return this.current && this.current.startedAt > this.lastInputAt ? this.current : undefined;
  }

  isGranted({ names }: WindowInfo): boolean {
    return this.desktop.grants.allowsApp(names);
  }

  /** Returns the granted window for which the desktop's portal shows this dialog, or a question or a popup of it. */
  portalOwnerOf(window: WindowInfo, windows: WindowInfo[]): WindowInfo | undefined {
    if (this.isGranted(window) || this.desktop.grants.forbidsApp(window.names)) return undefined;
    return windows.find((owner) => {
      const dialog = this.isGranted(owner) ? findPortalDialog(owner, windows) : undefined;
      const isOfDialog = window.owner === dialog?.id || window.kind === "popup";
      return dialog?.pid === window.pid && (window.id === dialog.id || isOfDialog);
    });
  }

  /** Whether input to this window, which is one of `windows`, is recorded. */
  isWatched(window: WindowInfo, windows: WindowInfo[]): boolean {
    return this.isGranted(window) || this.portalOwnerOf(window, windows) !== undefined;
  }

  /** Reads the active window, and returns whether the result was kept. Input that arrives meanwhile refers to the old scene. */
  async refresh(deadline: Deadline): Promise<boolean> {
    const read = await this.#read(deadline, (window) => window.active, "if quiet");
    if (!read || await this.feed.hasInput(deadline) && this.current) return false;
    await this.#keep(deadline, read.granted, read.scene);
    return true;
  }

  /** Reads a window that has just got input. Returns `undefined`, and keeps the old scene, if the window has gone. */
  async readNow(deadline: Deadline, { id }: WindowInfo, ocr: OcrUse = "never"): Promise<Scene | undefined> {
    const read = await this.#read(deadline, (window) => window.id === id, ocr);
    if (read?.scene) await this.#keep(deadline, read.granted, read.scene);
    return read?.scene;
  }

  /** `surface` is the window or popup that was at the point, and `windows` are all windows at that time. */
  async find(deadline: Deadline, surface: WindowInfo, point: Point, windows: WindowInfo[]): Promise<Finding> {
    const needsOcr = (scene: Scene): boolean => {
      const element = hitIn(scene, surface, point)?.element;
      return scene.lacksOcr && describes(scene, surface) && (!element || isBareArea(element));
    };
    const { current } = this;
    if (this.fresh && !needsOcr(this.fresh)) {
      const hit = hitIn(this.fresh, surface, point);
      if (hit) return { hit, isFresh: true };
    }
    const earlier = [current, this.#lastByWindow.get(surface.id)].find((scene) =>
      scene && describes(scene, surface)
    );
    const before = earlier && hitIn(earlier, surface, point);
    const own = windows.filter((window) => window.pid === surface.pid && isManaged(window));
    const owner = isManaged(surface) ? surface : own.find(({ active }) => active) ?? own[0];
    let scene = owner && await this.readNow(deadline, owner);
    // Most controls act only when the button is released, so a read that has ended before that is in time.
    const isInTime = !await this.feed.hasInput(deadline);
    if (scene && isInTime && needsOcr(scene)) scene = await this.readNow(deadline, owner, "always") ?? scene;
    const after = scene && hitIn(scene, surface, point);
    if (before && after && !isInTime && !isSameControl(before, after)) return { rivals: [before, after] };
    const hit = before && after && isSameControl(before, after) ? before : after ?? before;
    if (!hit) return { rivals: [] };
    // A menu shows the same items for as long as it is open. A window may have changed because of the click.
    const mayBeEffect = !before && !isInTime && isManaged(surface);
    const mayHaveMoved = !after && hit.scene.startedAt < this.lastScrollAt && !isFixed(hit.element);
    return mayBeEffect || mayHaveMoved ? { rivals: [hit] } : { hit, isFresh: false, isUnconfirmed: !after };
  }

  async #keep(deadline: Deadline, granted: WindowInfo[], scene?: Scene): Promise<void> {
    await this.onChange(deadline, granted, scene);
    this.current = scene;
    if (scene) this.#lastByWindow.set(scene.window.id, scene);
  }

  /** Returns `undefined` if the window has gone during the read, or has not answered. */
  async #read(
    deadline: Deadline,
    isWanted: (window: WindowInfo) => boolean,
    ocr: OcrUse,
  ): Promise<{ granted: WindowInfo[]; scene?: Scene } | undefined> {
    try {
      const startedAt = performance.now();
      const windows = await this.feed.listWindows(deadline);
      const granted = windows.filter((window) => this.isWatched(window, windows));
      const window = granted.find((candidate) => isManaged(candidate) && isWanted(candidate));
      const isQuiet = startedAt - this.feed.changedAt > QUIET_BEFORE_OCR_MS;
      let ocrDeadline = ocr === "always" ? deadline : undefined;
      if (ocr === "if quiet" && isQuiet) {
        ocrDeadline = deadline.child(deadline.remaining(), this.feed.nextChange);
      }
      return {
        granted,
        scene: window && await readScene(this.desktop, deadline, { window, windows, startedAt }, ocrDeadline),
      };
    } catch (error) {
      if (!(error instanceof AgentError) || error.code === "failed") throw error;
    }
  }
}

/** The buttons of a dialog stay where they are, whatever scrolls. */
function isFixed({ role }: Element): boolean {
  return role === "button";
}

/** Vision gives an element a new id in each read. */
function isSameControl({ element: a }: Hit, { element: b }: Hit): boolean {
  return a.role === b.role && a.name === b.name && (a.id === b.id || a.foundBy !== undefined);
}
