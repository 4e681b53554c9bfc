/** Hears from programs when something in them changes. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import { Ax, ifAnswered } from "./ax.ts";
import { isRunning } from "./processes.ts";
import { services } from "./symbols.ts";

const POLL_MS = 4;
// deno-fmt-ignore
const NOTIFICATIONS = [
  "AXValueChanged", "AXTitleChanged", "AXCreated", "AXUIElementDestroyed", "AXWindowCreated", "AXSheetCreated",
  "AXFocusedUIElementChanged", "AXMenuOpened", "AXMenuClosed", "AXLayoutChanged", "AXRowCountChanged",
  "AXSelectedChildrenChanged",
];

interface Observer {
  ax: Ax;
  /** How many changes it has reported, and how many of them have ended a wait. */
  heard: number;
  told: number;
}

/** `undefined` if the program does not answer now. */
function observe(deadline: Deadline, pid: number): Observer | undefined {
  using held = new DisposableStack();
  const ax = held.use(new Ax(deadline));
  const state = { ax, heard: 0, told: 0 };
  const callback = new Deno.UnsafeCallback(
    { parameters: ["pointer", "pointer", "pointer", "pointer"], result: "void" },
    () => void state.heard++,
  );
  ax.defer(() => callback.close());
  const observer = ax.copied((out) => services().AXObserverCreate(pid, callback.pointer, out));
  const app = ax.app(pid);
  const added = observer &&
    ifAnswered(() =>
      NOTIFICATIONS.map((name) =>
        ax.ask(app, () => services().AXObserverAddNotification(observer, app, ax.string(name), null))
      )
    );
  if (!added) return undefined;
  ax.schedule(services().AXObserverGetRunLoopSource(observer));
  held.move();
  return state;
}

export class Observers implements Disposable {
  readonly #all = new Map<number, Observer>();

  async changed(deadline: Deadline, pids: number[]): Promise<void> {
    for (const pid of [...this.#all.keys()]) if (!isRunning(pid)) this.#forget(pid);
    for (const pid of pids) {
      const observer = !this.#all.has(pid) && observe(deadline, pid);
      if (observer) this.#all.set(pid, observer);
    }
    const marks = pids.map((pid) => this.#all.get(pid)?.told ?? 0);
    // Waiting inside the run loop would hold up every other call.
    while (deadline.remaining()) {
      this.#all.values().next().value?.ax.deliver();
      const observers = pids.map((pid) => this.#all.get(pid));
      if (observers.some((observer, index) => observer && observer.heard > marks[index])) {
        for (const observer of observers) if (observer) observer.told = observer.heard;
        return;
      }
      await sleep(deadline.child(POLL_MS).remaining(), deadline.signal);
    }
  }

  [Symbol.dispose](): void {
    for (const pid of [...this.#all.keys()]) this.#forget(pid);
  }

  #forget(pid: number): void {
    this.#all.get(pid)!.ax[Symbol.dispose]();
    this.#all.delete(pid);
  }
}
