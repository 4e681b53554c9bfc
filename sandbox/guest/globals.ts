/** The timers and the other runtime globals that scripts get. */
import { MAX_TIMER_MS } from "../../core/timing.ts";
import { owners } from "./owner.ts";

type Callback = (...args: unknown[]) => void;

/**
 * A script's callback must be wrapped: the runtime's timers evaluate a string, and pass the real global as
 * `this`.
 */
function wrapCallback(callback: unknown, args: unknown[] = []): () => void {
  if (typeof callback !== "function") {
    throw new TypeError("Cannot schedule the callback: it is not a function.");
  }
  return () => {
    (callback as Callback)(...args);
  };
}

type Schedule = (callback: unknown, ms?: unknown, ...args: unknown[]) => number;

interface Timers {
  setTimeout: Schedule;
  setInterval: Schedule;
  clearTimeout(id: unknown): void;
  clearInterval(id: unknown): void;
}

/** Scripts get plain numbers, never the runtime's timer objects. */
function createTimers(): Timers {
  const active = new Map<unknown, ReturnType<typeof setTimeout>>();
  let lastId = 0;
  const start = (repeats: boolean) => (callback: unknown, ms: unknown = 0, ...args: unknown[]): number => {
    const run = wrapCallback(callback, args);
    const id = ++lastId;
    const owner = owners.getStore();
    const fire = (): void => {
      if (owner?.interrupted) {
        clear(id);
        return;
      }
      if (!repeats) active.delete(id);
      if (owner) owners.run(owner, run);
      else run();
    };
    const delay = Math.min(Math.max(Number(ms) || 0, 0), MAX_TIMER_MS);
    active.set(id, repeats ? setInterval(fire, delay) : setTimeout(fire, delay));
    return id;
  };
  const clear = (id: unknown): void => {
    clearTimeout(active.get(id));
    active.delete(id);
  };
  return { setTimeout: start(false), setInterval: start(true), clearTimeout: clear, clearInterval: clear };
}

const timers = createTimers();

/** `agent.sleep` on the script's own timers, so that an interruption ends it. */
export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => timers.setTimeout(resolve, ms));
}

/**
 * What scripts get from the runtime, beyond what every Compartment has. Nothing here may lead to the
 * real global object. That rules out every `EventTarget`, such as `AbortSignal` and the real
 * `performance`: called without a receiver, its methods act on the global object.
 */
export function runtimeGlobals(): object {
  return {
    ...timers,
    queueMicrotask: (callback: unknown): void => queueMicrotask(wrapCallback(callback)),
    structuredClone: (value: unknown): unknown => structuredClone(value),
    atob: (text: string): string => atob(text),
    btoa: (text: string): string => btoa(text),
    performance: { now: (): number => performance.now() },
    crypto,
    Date,
    Math,
    Intl,
    Float16Array,
    Float32Array,
    Float64Array,
    Headers,
    TextDecoder,
    TextEncoder,
    URL,
    URLSearchParams,
  };
}
