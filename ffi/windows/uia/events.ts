/** Listens for change events from programs. The system calls our handlers on threads of its own. */
import { Buffer } from "node:buffer";
import type { Deadline } from "../../../core/deadline.ts";
import { nativeBytes } from "../../library.ts";
import { type Com, guid } from "./com.ts";
import { ENUM, EVENT, HRESULT, LAYOUT, PROPERTY } from "./constants.ts";
import { HANDLERS, IID } from "./interfaces.ts";
import type { Remote, Tree } from "./node.ts";

// deno-fmt-ignore
const WATCHED = Int32Array.of(
  PROPERTY.Name, PROPERTY.IsEnabled, PROPERTY.IsOffscreen, PROPERTY.ValueValue, PROPERTY.RangeValueValue,
  PROPERTY.ToggleToggleState, PROPERTY.ExpandCollapseExpandCollapseState,
);

/**
 * The handler of each process. A handler may be called even after it is removed, so it lives as long as our
 * process and counts no references.
 */
const handlers = new Map<number, BigUint64Array<ArrayBuffer>>();
let vtable: BigUint64Array<ArrayBuffer> | undefined;
/** The processes that have reported a change since they were last waited for. */
const changedPids = new Set<number>();
const waiters = new Set<() => void>();

function addressOf(words: BigUint64Array<ArrayBuffer>): bigint {
  return Deno.UnsafePointer.value(Deno.UnsafePointer.of(words));
}

function makeVtable(): BigUint64Array<ArrayBuffer> {
  const implemented = ["IUnknown", ...Object.keys(HANDLERS)].map((name) =>
    guid(IID[name as keyof typeof IID])
  );
  const query = Deno.UnsafeCallback.threadSafe(
    { parameters: ["u64", "pointer", "pointer"], result: "u32" } as const,
    (self, iid, out) => {
      const requested = Buffer.from(nativeBytes(iid, LAYOUT.GUID.size));
      const known = implemented.some((id) => requested.equals(id));
      new BigUint64Array(nativeBytes(out, 8))[0] = known ? BigInt(self) : 0n;
      return known ? 0 : HRESULT.E_NOINTERFACE;
    },
  );
  const count = Deno.UnsafeCallback.threadSafe({ parameters: [], result: "u32" }, () => 1);
  // The caller owns the other arguments, so one function serves all three interfaces.
  const handle = Deno.UnsafeCallback.threadSafe({ parameters: ["pointer"], result: "u32" }, (self) => {
    changedPids.add(new Deno.UnsafePointerView(self!).getUint32(8));
    for (const wake of waiters) wake();
    return 0;
  });
  for (const callback of [query, count, handle]) callback.unref();
  return BigUint64Array.from(
    [query, count, count, handle],
    ({ pointer }) => Deno.UnsafePointer.value(pointer),
  );
}

/** Returns a COM object of two words: the address of the vtable, and the id of the process. */
function handlerFor(pid: number): BigUint64Array {
  if (!handlers.has(pid)) {
    const handler = new BigUint64Array(new ArrayBuffer(16));
    vtable ??= makeVtable();
    handler.set([addressOf(vtable), BigInt(pid)]);
    handlers.set(pid, handler);
  }
  return handlers.get(pid)!;
}

/**
 * Adds and removes handlers on another thread. Those calls wait for running handlers, and a running handler
 * waits for our thread.
 */
export class Events {
  readonly #windows = new Set<string>();
  /** The queue of additions and removals. The system forbids two at once. */
  #changes: Promise<unknown> = Promise.resolve();

  constructor(readonly api: Com<"IUIAutomation2">) {}

  /**
   * Takes ownership of `root`. Failures are ignored: a program that refuses is polled, like one that reports
   * nothing.
   */
  async #listen(root: Remote, pid: number): Promise<void> {
    using _ = root;
    const common = [root, ENUM.TreeScope_Subtree, null, handlerFor(pid)];
    await this.api.callAsync("AddStructureChangedEventHandler", ...common);
    await this.api.callAsync("AddPropertyChangedEventHandlerNativeArray", ...common, WATCHED, WATCHED.length);
    for (const event of Object.values(EVENT)) {
      await this.api.callAsync("AddAutomationEventHandler", event, ...common);
    }
  }

  async waitForChange(deadline: Deadline, pids: number[], trees: Tree[]): Promise<void> {
    for (const { window, root } of trees) {
      if (!pids.includes(window.pid) || this.#windows.has(window.id)) continue;
      this.#windows.add(window.id);
      const remote = root.remote.copy();
      this.#changes = this.#changes.then(() => this.#listen(remote, window.pid));
    }
    const { promise, resolve } = Promise.withResolvers<void>();
    const wake = (): void => {
      if (pids.some((pid) => changedPids.has(pid))) resolve();
    };
    waiters.add(wake);
    wake();
    await deadline.race(promise).finally(() => waiters.delete(wake));
    for (const pid of pids) changedPids.delete(pid);
  }

  /** Removes all handlers if this window has one. The next wait adds those of the other windows again. */
  forget(window: string): void {
    if (!this.#windows.has(window)) return;
    this.#windows.clear();
    this.#changes = this.#changes.then(() => this.api.callAsync("RemoveAllEventHandlers"));
  }

  async flush(): Promise<void> {
    await this.#changes;
  }
}
