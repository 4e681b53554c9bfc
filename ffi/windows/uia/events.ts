/** Hears that programs have changed. The system calls our handlers on threads of its own. */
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

/** A handler may be called even after it is removed, so it lives as long as the process and counts nothing. */
const handlers = new Map<number, BigUint64Array<ArrayBuffer>>();
let methods: BigUint64Array<ArrayBuffer> | undefined;
/** The programs that have reported since they were last waited for. */
const stirred = new Set<number>();
const waiting = new Set<() => void>();

function addressOf(words: BigUint64Array<ArrayBuffer>): bigint {
  return Deno.UnsafePointer.value(Deno.UnsafePointer.of(words));
}

function makeMethods(): BigUint64Array<ArrayBuffer> {
  const ours = ["IUnknown", ...Object.keys(HANDLERS)].map((name) => guid(IID[name as keyof typeof IID]));
  const query = Deno.UnsafeCallback.threadSafe(
    { parameters: ["u64", "pointer", "pointer"], result: "u32" } as const,
    (self, iid, out) => {
      const asked = Buffer.from(nativeBytes(iid, LAYOUT.GUID.size));
      const known = ours.some((id) => asked.equals(id));
      new BigUint64Array(nativeBytes(out, 8))[0] = known ? BigInt(self) : 0n;
      return known ? 0 : HRESULT.E_NOINTERFACE;
    },
  );
  const count = Deno.UnsafeCallback.threadSafe({ parameters: [], result: "u32" }, () => 1);
  // The caller owns the other arguments, so one function serves all three interfaces.
  const handle = Deno.UnsafeCallback.threadSafe({ parameters: ["pointer"], result: "u32" }, (self) => {
    stirred.add(new Deno.UnsafePointerView(self!).getUint32(8));
    for (const wake of waiting) wake();
    return 0;
  });
  for (const callback of [query, count, handle]) callback.unref();
  return BigUint64Array.from(
    [query, count, count, handle],
    ({ pointer }) => Deno.UnsafePointer.value(pointer),
  );
}

/** A COM object that holds its program's id. */
function handlerFor(pid: number): BigUint64Array {
  if (!handlers.has(pid)) {
    const handler = new BigUint64Array(new ArrayBuffer(16));
    handler.set([addressOf(methods ??= makeMethods()), BigInt(pid)]);
    handlers.set(pid, handler);
  }
  return handlers.get(pid)!;
}

/** Handlers are added and removed on another thread, as that waits for those which wait for this one. */
export class Events {
  readonly #windows = new Set<string>();
  /** The system forbids two such changes at once. */
  #changes: Promise<unknown> = Promise.resolve();

  constructor(readonly api: Com<"IUIAutomation2">) {}

  /** A program that refuses is polled, like one that reports nothing. `root` is taken over. */
  async #listen(root: Remote, pid: number): Promise<void> {
    using _ = root;
    const common = [root, ENUM.TreeScope_Subtree, null, handlerFor(pid)];
    await this.api.send("AddStructureChangedEventHandler", ...common);
    await this.api.send("AddPropertyChangedEventHandlerNativeArray", ...common, WATCHED, WATCHED.length);
    for (const event of Object.values(EVENT)) {
      await this.api.send("AddAutomationEventHandler", event, ...common);
    }
  }

  async changed(deadline: Deadline, pids: number[], trees: Tree[]): Promise<void> {
    for (const { window, root } of trees) {
      if (!pids.includes(window.pid) || this.#windows.has(window.id)) continue;
      this.#windows.add(window.id);
      const remote = root.remote.copy();
      this.#changes = this.#changes.then(() => this.#listen(remote, window.pid));
    }
    const { promise, resolve } = Promise.withResolvers<void>();
    const wake = (): void => void (pids.some((pid) => stirred.has(pid)) && resolve());
    waiting.add(wake);
    wake();
    await deadline.race(promise).finally(() => waiting.delete(wake));
    for (const pid of pids) stirred.delete(pid);
  }

  /** Removes all handlers if that window has one. The next wait puts the others back. */
  forget(window: string): void {
    if (!this.#windows.has(window)) return;
    this.#windows.clear();
    this.#changes = this.#changes.then(() => this.api.send("RemoveAllEventHandlers"));
  }

  async settled(): Promise<void> {
    await this.#changes;
  }
}
