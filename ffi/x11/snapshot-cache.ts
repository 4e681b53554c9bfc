/**
 * Caches the last read of each window for as long as it is provably current. Accessibility events alone prove
 * too little, because toolkits leave some out. So a result is cached only if the program sent no event and drew
 * nothing during the read, and only until the program next runs, the window is drawn in, or any window changes.
 */
import { setImmediate } from "node:timers/promises";
import type { Deadline } from "../../core/deadline.ts";
import type { CacheableRead } from "../../core/driver.ts";
import type { Registry } from "../atspi/registry.ts";
import { contextSwitchesOf } from "../linux/processes.ts";
import type { Damage, DamageWatch } from "./damage.ts";
import { type Windows, xid } from "./windows.ts";

/** The sources from which the cache learns of changes. */
interface ChangeSources {
  windows: Windows;
  damage: Damage;
  registry: Registry;
  /** Brings `windows` and `damage` up to date. */
  sync(): Promise<void>;
}

interface CacheEntry {
  kind: string;
  result: CacheableRead;
  damageWatch: DamageWatch;
  /** The program's context switches at the end of the read, or `undefined` if the entry must not be used. */
  switches: Promise<number | undefined>;
}

/** How long a program is given to fall asleep after its last reply. */
const FALL_ASLEEP_MS = 3;

async function contextSwitchesOnceAsleep(pid: number): Promise<number | undefined> {
  const end = performance.now() + FALL_ASLEEP_MS;
  while (performance.now() < end) {
    await setImmediate();
    const switches = contextSwitchesOf(pid);
    if (switches !== undefined) return switches;
  }
  return undefined;
}

async function hasNotRunSince(entry: CacheEntry, pid: number): Promise<boolean> {
  const switches = await entry.switches;
  return switches !== undefined && switches === contextSwitchesOf(pid);
}

export class SnapshotCache {
  readonly #entries = new Map<string, CacheEntry>();
  /** The window list for which the entries are valid. `Windows.list` returns the same array until a change. */
  #windowList: unknown;

  async get<T extends CacheableRead>(
    deadline: Deadline,
    { id, pid }: { id: string; pid: number },
    kind: string,
    read: () => Promise<T>,
    { windows, damage, registry, sync }: ChangeSources,
  ): Promise<T> {
    const entry = this.#entries.get(id);
    if (entry?.kind === kind && await hasNotRunSince(entry, pid)) {
      await sync();
      if (
        this.#entries.get(id) === entry && !entry.damageWatch.drawn && windows.list() === this.#windowList
      ) {
        return entry.result as T;
      }
    }

    const windowList = windows.list();
    if (windowList !== this.#windowList) {
      for (const staleId of this.#entries.keys()) this.#evict(staleId);
    }
    this.#windowList = windowList;
    // An open menu is drawn in another window, so the damage watch would miss its changes.
    if (windowList.some((window) => window.kind === "popup" && window.pid === pid)) return await read();

    let gotEvent = false;
    const subscription = registry.subscribe([pid], () => {
      gotEvent = true;
    });
    using cleanupUnlessCached = new DisposableStack();
    cleanupUnlessCached.defer(() => {
      subscription.end();
    });
    const [damageWatch, subscribed] = await Promise.all([
      damage.watch(deadline, xid(id)),
      deadline.race(subscription.started),
    ]);
    cleanupUnlessCached.use(damageWatch);
    const result = await read();
    if (!subscribed || !result.complete || windowList !== this.#windowList) return result;
    cleanupUnlessCached.move();
    this.#evict(id);

    async function switchesIfUnchanged(): Promise<number | undefined> {
      const switches = await contextSwitchesOnceAsleep(pid);
      const allEventsDelivered = await subscription.end();
      if (!allEventsDelivered || gotEvent) return undefined;
      // A system that does not count context switches reports 0.
      return switches === 0 ? undefined : switches;
    }
    this.#entries.set(id, { kind, result, damageWatch, switches: switchesIfUnchanged() });
    return result;
  }

  #evict(id: string): void {
    this.#entries.get(id)?.damageWatch[Symbol.dispose]();
    this.#entries.delete(id);
  }
}
