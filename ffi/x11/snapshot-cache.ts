/**
 * Keeps a window's last reading for as long as it is provably right. Events alone prove too little, as toolkits
 * leave some out. So a reading is kept only if the program sent no event and drew nothing while it was read, and
 * only until the program next runs, the window is drawn in, or any window changes.
 */
import { setImmediate } from "node:timers/promises";
import type { Deadline } from "../../core/deadline.ts";
import type { CacheableRead } from "../../core/driver.ts";
import type { Registry } from "../atspi/registry.ts";
import { turnsOf } from "../linux/processes.ts";
import type { Damage } from "./damage.ts";
import { type Windows, xid } from "./windows.ts";

interface Senses {
  windows: Windows;
  damage: Damage;
  registry: Registry;
  /** Brings `windows` and `damage` up to date. */
  ready(): Promise<void>;
}

interface Kept {
  kind: string;
  reading: CacheableRead;
  paint: { drawn: boolean } & Disposable;
  /** The program's turns at the end of the reading, if nothing happened until then. */
  turns: Promise<number | undefined>;
}

/** How long a program is given to fall asleep after its last answer. */
const SETTLE_MS = 3;

async function turnsAsleep(pid: number): Promise<number | undefined> {
  for (const end = performance.now() + SETTLE_MS; performance.now() < end;) {
    await setImmediate();
    const turns = turnsOf(pid);
    if (turns !== undefined) return turns;
  }
}

export class SnapshotCache {
  readonly #kept = new Map<string, Kept>();
  /** The list of windows that they were made under. */
  #under: unknown;

  async get<T extends CacheableRead>(
    deadline: Deadline,
    { id, pid }: { id: string; pid: number },
    kind: string,
    read: () => Promise<T>,
    { windows, damage, registry, ready }: Senses,
  ): Promise<T> {
    const last = this.#kept.get(id);
    if (last?.kind === kind && (await last.turns ?? NaN) === turnsOf(pid)) {
      await ready();
      if (this.#kept.get(id) === last && !last.paint.drawn && windows.list() === this.#under) {
        return last.reading as T;
      }
    }

    const under = windows.list();
    if (under !== this.#under) { for (const old of this.#kept.keys()) this.#forget(old); }
    this.#under = under;
    // What happens in an open menu is drawn in another window.
    if (under.some((window) => window.kind === "popup" && window.pid === pid)) return await read();

    let heard = false;
    const events = registry.hear([pid], () => heard = true);
    using failed = new DisposableStack();
    failed.defer(() => void events.end());
    const [paint, hearing] = await Promise.all([
      damage.watch(deadline, xid(id)),
      deadline.race(events.begun),
    ]);
    failed.use(paint);
    const reading = await read();
    if (!hearing || !reading.complete || under !== this.#under) return reading;
    failed.move();
    this.#forget(id);
    // A system that counts no turns says 0.
    const turns = turnsAsleep(pid).then(async (turns) => await events.end() && !heard && turns || undefined);
    this.#kept.set(id, { kind, reading, paint, turns });
    return reading;
  }

  #forget(id: string): void {
    this.#kept.get(id)?.paint[Symbol.dispose]();
    this.#kept.delete(id);
  }
}
