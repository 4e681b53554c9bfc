import { AsyncLocalStorage } from "node:async_hooks";

/** The REPL entry, or the part of a test, on whose behalf code runs, also after an `await` and in a timer. */
export interface Owner {
  entry: number;
  /** The timers and calls of an interrupted entry never finish, so that no `catch` can keep a loop going. */
  interrupted: boolean;
}

export const owners: AsyncLocalStorage<Owner> = new AsyncLocalStorage();
