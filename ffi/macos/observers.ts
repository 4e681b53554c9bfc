/** Listens for the notifications that programs send when something in them changes. */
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
  /** How many changes the program has reported. */
  reported: number;
  /** How many of those changes have already ended a wait. */
  consumed: number;
}

/** Subscribes to the program's notifications. Returns `undefined` if the program does not answer. */
function observe(deadline: Deadline, pid: number): Observer | undefined {
  using resources = new DisposableStack();
  const ax = resources.use(new Ax(deadline));
  const state = { ax, reported: 0, consumed: 0 };
  const callback = new Deno.UnsafeCallback(
    { parameters: ["pointer", "pointer", "pointer", "pointer"], result: "void" },
    () => {
      state.reported++;
    },
  );
  ax.defer(() => callback.close());
  const observer = ax.ownCopied((out) => services().AXObserverCreate(pid, callback.pointer, out));
  const app = ax.app(pid);
  if (!observer) return undefined;
  const added = ifAnswered(() =>
    NOTIFICATIONS.map((name) =>
      ax.query(app, () => services().AXObserverAddNotification(observer, app, ax.string(name), null))
    )
  );
  if (!added) return undefined;
  ax.schedule(services().AXObserverGetRunLoopSource(observer));
  resources.move();
  return state;
}

export class Observers implements Disposable {
  readonly #byPid = new Map<number, Observer>();

  async waitForChange(deadline: Deadline, pids: number[]): Promise<void> {
    for (const pid of [...this.#byPid.keys()]) if (!isRunning(pid)) this.#forget(pid);
    for (const pid of pids) {
      if (this.#byPid.has(pid)) continue;
      const observer = observe(deadline, pid);
      if (observer) this.#byPid.set(pid, observer);
    }
    const consumedAtStart = pids.map((pid) => this.#byPid.get(pid)?.consumed ?? 0);
    // Waiting inside the run loop would hold up every other call.
    while (deadline.remaining()) {
      this.#byPid.values().next().value?.ax.deliver();
      const observers = pids.map((pid) => this.#byPid.get(pid));
      if (observers.some((observer, index) => observer && observer.reported > consumedAtStart[index])) {
        for (const observer of observers) if (observer) observer.consumed = observer.reported;
        return;
      }
      await sleep(deadline.child(POLL_MS).remaining(), deadline.signal);
    }
  }

  [Symbol.dispose](): void {
    for (const pid of [...this.#byPid.keys()]) this.#forget(pid);
  }

  #forget(pid: number): void {
    this.#byPid.get(pid)!.ax[Symbol.dispose]();
    this.#byPid.delete(pid);
  }
}
