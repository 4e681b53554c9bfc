/** Records what happens to windows: dialogs that come and go, and what a person does with a window's frame. */
import type { WindowInfo } from "../../../core/driver.ts";
import { windowTargetAmong } from "../../../desktop/naming.ts";
import type { Subject } from "../../../runtime/journal/steps.ts";
import type { ActionList, Entry } from "./action-list.ts";

function subjectByTitle({ names, pid, title }: WindowInfo): Subject {
  return { target: { app: names[0], pid, window: title, steps: [] } };
}

/** Returns the arguments of the `gui_window` call that makes the same change. A move changes no later step. */
function changeBetween(before: WindowInfo, after?: WindowInfo): Record<string, unknown> | undefined {
  if (!after) return { action: "close" };
  if (after.minimized) return { action: "minimize" };
  if (after.maximized !== before.maximized) return { action: after.maximized ? "maximize" : "restore" };
  const { width, height } = after.bounds;
  const isResized = width !== before.bounds.width || height !== before.bounds.height;
  return isResized ? { action: "resize", width, height } : undefined;
}

export class WindowChanges {
  /** Set if the last input was on a window's frame. A change to that window is then the person's doing. */
  #framePress?: { window: WindowInfo; scope: Subject; known: Set<string>; action?: Entry };

  constructor(private readonly actions: ActionList) {}

  /** The action that the press on a frame has led to so far. */
  get pending(): Entry | undefined {
    return this.#framePress?.action;
  }

  noteFramePress(window: WindowInfo, windows: WindowInfo[]): void {
    if (this.#framePress?.window.id === window.id && !this.pending) return;
    const scope = { target: windowTargetAmong(window, windows) };
    this.#framePress = { window, scope, known: new Set(windows.map(({ id }) => id)) };
  }

  finish(): void {
    this.#framePress = undefined;
  }

  /** `previous` and `current` are the windows of the last scene and of the new one. */
  observe(windows: WindowInfo[], previous?: WindowInfo, current?: WindowInfo): void {
    this.#observeFrame(windows, current);
    if (previous?.id === current?.id) return;
    if (previous && !windows.some(({ id }) => id === previous.id)) {
      const isClosedByScript = this.pending?.step.arguments?.action === "close";
      const hasOwnTitle = previous.title !== "" && !windows.some(({ title }) => title === previous.title);
      // A dialog that has gone by itself may come and go too fast for a script to see it.
      const newest = this.actions.items.at(-1);
      if (newest?.step.check && newest.step.subjects![0].target.window === previous.title) {
        this.actions.remove(newest);
      }
      if (hasOwnTitle && !isClosedByScript) {
        this.actions.add("gui_wait", { state: "hidden" }, subjectByTitle(previous));
      }
    } else if (current?.kind === "dialog" && current.title && this.actions.last) {
      this.actions.add("gui_wait", {}, subjectByTitle(current));
    }
  }

  #observeFrame(windows: WindowInfo[], current?: WindowInfo): void {
    const press = this.#framePress;
    if (!press) return;
    const change = changeBetween(press.window, windows.find(({ id }) => id === press.window.id));
    // A program may answer the close button with a question, such as whether to save.
    const asks = current?.kind === "dialog" && current.pid === press.window.pid &&
      !press.known.has(current.id);
    const args = change ?? (asks ? { action: "close", asks } : undefined);
    if (!args) return;
    press.action ??= this.actions.add("gui_window", args, press.scope);
    press.action.step.arguments = args;
  }
}
