/** Turns a person's clicks and keys in the granted programs into the steps of a script. */
import { Deadline, sleep } from "../../../core/deadline.ts";
import type { WindowInfo } from "../../../core/driver.ts";
import { contains } from "../../../core/geometry.ts";
import type { Desktop } from "../../../desktop/desktop.ts";
import type { ControlPolicy } from "../../../runtime/control-policy.ts";
import type { RecordedAction } from "../script.ts";
import { ActionList } from "./action-list.ts";
import { Clicks } from "./clicks.ts";
import { FileDialogs } from "./file-dialogs.ts";
import { windowAt } from "./hit.ts";
import { type Arrival, type ButtonInput, InputFeed, type KeyInput, POLL_MS } from "./input-feed.ts";
import { chordOf, Keys } from "./keys.ts";
import { MenuTracker } from "./menus.ts";
import { Progress, type ProgressListener } from "./progress.ts";
import { type Scene, showsPopup } from "./scene.ts";
import { Scenes } from "./scenes.ts";
import { Wheel } from "./wheel.ts";
import { WindowChanges } from "./windows.ts";

export interface RecordingOptions extends ProgressListener {
  controls: ControlPolicy;
  /** Milliseconds for reading the scene, or for naming one input. Both may need OCR, which is slow under load. */
  timeout: number;
  /** The folder that the script will run in. */
  cwd: string;
  /** The chords that stop or pause Deskhand, each as its keys. */
  hotkeys: string[][];
}

/** For this long after an input, the scene is read at every poll. */
const ACTIVE_PERIOD_MS = 1000;
/** The pause between two reads of the scene while there is no input. */
const IDLE_READ_INTERVAL_MS = 150;
/** The time that a program gets to react to an input, before we rely on what it shows. */
const REACTION_MS = 250;
/** The window manager takes these chords. A script's steps name their windows, and so need no switch. */
const WINDOW_SWITCH = /^(Shift\+)?(Alt|Meta)\+(Shift\+)?Tab$/;

export class Recording {
  readonly #actions: ActionList;
  readonly #feed: InputFeed;
  readonly #scenes: Scenes;
  readonly #menus: MenuTracker;
  readonly #wheel: Wheel;
  readonly #clicks: Clicks;
  readonly #keys: Keys;
  readonly #windows: WindowChanges;
  readonly #fileDialogs: FileDialogs;
  readonly #progress: Progress;
  #isButtonDown = false;

  constructor(desktop: Desktop, private readonly options: RecordingOptions) {
    const actions = this.#actions = new ActionList(options.controls);
    const feed = this.#feed = new InputFeed(desktop, options.timeout);
    const scenes = this.#scenes = new Scenes(desktop, feed, (...change) => this.#observe(...change));
    const context = { desktop, feed, scenes, actions };
    this.#menus = new MenuTracker(actions);
    this.#wheel = new Wheel(context);
    this.#clicks = new Clicks(context, this.#menus, this.#wheel);
    this.#keys = new Keys(context, this.#menus);
    this.#windows = new WindowChanges(actions);
    this.#fileDialogs = new FileDialogs(context, options.cwd);
    this.#progress = new Progress(context, options);
  }

  /** The actions that have been recorded so far, and the warnings between them. */
  get actions(): RecordedAction[] {
    return this.#actions.items;
  }

  /** Records until the signal aborts. `onReady` is called once the first scene has been read. */
  async run(signal: AbortSignal, onReady: () => void): Promise<void> {
    const newDeadline = (): Deadline => new Deadline(this.options.timeout);
    await this.#scenes.refresh(newDeadline());
    const ended = new AbortController();
    const polling = this.#feed.run(ended.signal);
    onReady();
    try {
      let lastReadAt = 0;
      for (let isLastRound = false; !isLastRound;) {
        isLastRound = signal.aborted;
        // The race passes on an error of the polling.
        await Promise.race([polling, sleep(POLL_MS)]);
        if (isLastRound) await this.#feed.hasInput(newDeadline());
        for (let arrival = this.#feed.take(); arrival; arrival = this.#feed.take()) {
          await this.#handle(newDeadline(), arrival);
          this.#scenes.lastInputAt = arrival.at;
        }
        const isActive = lastReadAt < this.#scenes.lastInputAt + ACTIVE_PERIOD_MS;
        if (!isLastRound && !isActive && performance.now() - lastReadAt < IDLE_READ_INTERVAL_MS) continue;
        await this.#look(newDeadline());
        lastReadAt = performance.now();
      }
    } finally {
      ended.abort();
      this.#keys.endTyping();
      this.#menus.finish();
      this.#fileDialogs.finish();
      this.#progress.reportActions([]);
    }
    await polling;
  }

  /** Reads what the programs show now, and reports the actions that no longer change. */
  async #look(deadline: Deadline): Promise<void> {
    const scenes = this.#scenes;
    const { pointer } = this.#feed;
    const hasReacted = performance.now() - scenes.lastInputAt > REACTION_MS;
    await this.#keys.readField(deadline);
    // A scene takes long to read, and the next key may be the one that closes the field.
    if (this.#keys.hasReading && !hasReacted) return;
    if (await this.#feed.hasInput(deadline) || !await scenes.refresh(deadline)) return;
    const scene = scenes.current;
    if (scene && !this.#isButtonDown) await this.#clicks.observe(deadline, scene);
    const isSettled = hasReacted && !this.#isButtonDown;
    const isMenuOpen = scene !== undefined && showsPopup(scene);
    // A menu may be slow to open, so only a later input ends one that has not been seen open.
    if (isSettled && !isMenuOpen && this.#menus.hasOpened) this.#menus.finish();
    if (isMenuOpen) this.#menus.noteOpen();
    this.#progress.reportActions([
      this.#menus.pending,
      this.#fileDialogs.pending,
      isSettled ? undefined : this.#actions.last,
    ]);
    if (hasReacted && pointer) this.#progress.reportPointer(pointer);
  }

  async #observe(deadline: Deadline, windows: WindowInfo[], scene?: Scene): Promise<void> {
    this.#keys.observe(scene);
    this.#windows.observe(windows, this.#scenes.current?.window, scene?.window);
    await this.#fileDialogs.observe(deadline, windows, scene);
  }

  async #handle(deadline: Deadline, arrival: Arrival): Promise<void> {
    const { input } = arrival;
    const mayScroll = input.kind === "pointer" ||
      input.kind === "key" && /^(Arrow|Page|Home|End)/.test(input.key);
    if (mayScroll) this.#scenes.lastScrollAt = arrival.at;
    if (input.kind === "key") return await this.#handleKey(deadline, { ...arrival, input });
    if (input.kind === "button") return await this.#handleButton(deadline, { ...arrival, input });
    const surface = arrival.pointer && windowAt(arrival.windows, arrival.pointer);
    if (!surface || !this.#scenes.isWatched(surface, arrival.windows)) return;
    this.#clicks.finish();
    this.#keys.endTyping();
    if (input.gesture === "wheel") this.#wheel.handle(arrival, surface);
    else this.#actions.addOmission("a further button of the mouse, such as Back");
  }

  async #handleKey(deadline: Deadline, arrival: Arrival<KeyInput>): Promise<void> {
    const { input, modifiers, windows } = arrival;
    const isHotkey = this.options.hotkeys.some((keys) =>
      keys.at(-1) === input.key && keys.slice(0, -1).every((key) => modifiers.includes(key))
    );
    if (isHotkey || WINDOW_SWITCH.test(chordOf(arrival) ?? "")) return;
    this.#clicks.finish();
    this.#windows.finish();
    const active = windows.find((window) => window.active);
    if (active && !this.#scenes.isWatched(active, windows)) return this.#noteOtherProgram(active);
    await this.#keys.handle(deadline, arrival);
  }

  async #handleButton(deadline: Deadline, arrival: Arrival<ButtonInput>): Promise<void> {
    const { input, windows } = arrival;
    this.#isButtonDown = input.down;
    this.#progress.noteClick();
    if (!input.down) return await this.#clicks.handleRelease(deadline, arrival);
    if (this.#clicks.continuesClick(arrival)) return;
    const wasTyping = this.#keys.isTyping;
    this.#keys.endTyping();
    const surface = windowAt(windows, input);
    const isWatched = surface !== undefined && this.#scenes.isWatched(surface, windows);
    if (isWatched && contains(surface.bounds, input)) {
      this.#windows.finish();
      return await this.#clicks.handlePress(deadline, arrival, { surface, wasTyping });
    }
    this.#clicks.handlePressOutside(arrival);
    if (isWatched) return this.#windows.noteFramePress(surface, windows);
    this.#windows.finish();
    if (surface) this.#noteOtherProgram(surface);
  }

  /** The warning names nothing, since no fact about a program that is not granted may be stored. */
  #noteOtherProgram({ host }: WindowInfo): void {
    this.#keys.endTyping();
    if (!host) this.#actions.addOmission("input to a program that is not granted");
  }
}
