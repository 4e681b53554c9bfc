import { plainName } from "../core/target.ts";
import { createWindow } from "./scopes.ts";
import type { CallTool } from "./transport.ts";
import type { Name, Window, WindowSummary } from "./types.ts";

export type DialogHandler = (dialog: Window) => unknown;

/** A dialog that comes back more often than this is not being handled. */
const MAX_ROUNDS = 5;

/** Wraps `call` so that an action which a known dialog blocks goes on once its handler has run. */
export function withDialogHandlers(
  call: CallTool,
): { call: CallTool; onDialog(title: Name, handler: DialogHandler): () => void } {
  const handlers = new Set<{ title: Name; handler: DialogHandler }>();

  async function handled(): Promise<boolean> {
    for (const { app, pid, title, modal } of await call<WindowSummary[]>("gui_windows", {})) {
      const known = [...handlers].findLast((entry) =>
        modal &&
        (typeof entry.title === "string"
          ? plainName(entry.title) === plainName(title)
          : title.search(entry.title) >= 0)
      );
      if (!known) continue;
      await known.handler(createWindow(call, { app, pid }, title));
      return true;
    }
    return false;
  }

  return {
    async call<Result>(tool: string, args: object): Promise<Result> {
      for (let round = 0;; round++) {
        try {
          return await call<Result>(tool, args);
        } catch (error) {
          // A blocked action has not begun, so it can be made again.
          const blocked = (error as { code?: string }).code === "blocked";
          if (!blocked || !handlers.size || round === MAX_ROUNDS || !await handled()) throw error;
        }
      }
    },
    onDialog(title, handler) {
      const entry = { title, handler };
      handlers.add(entry);
      return () => void handlers.delete(entry);
    },
  };
}
