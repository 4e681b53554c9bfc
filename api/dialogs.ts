import { plainName } from "../core/target.ts";
import type { CallByName, CallTool } from "../tools/signatures.ts";
import { createWindow } from "./scopes.ts";
import type { Name, Window } from "./types.ts";

export type DialogHandler = (dialog: Window) => unknown;

/** A dialog that comes back more often than this is not being handled. */
const MAX_ROUNDS = 5;

/** Wraps `call` so that an action which a known dialog blocks goes on once its handler has run. */
export function withDialogHandlers(
  call: CallTool,
): { call: CallTool; onDialog(title: Name, handler: DialogHandler): () => void } {
  const handlers = new Set<{ title: Name; handler: DialogHandler }>();

  async function handled(): Promise<boolean> {
    for (const { app, pid, title, modal } of await call("gui_windows", {})) {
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

  async function callHandlingDialogs(tool: string, args: object): Promise<unknown> {
    for (let round = 0;; round++) {
      try {
        return await (call as CallByName)(tool, args);
      } catch (error) {
        // A blocked action has not begun, so it can be made again.
        const blocked = (error as { code?: string }).code === "blocked";
        if (!blocked || !handlers.size || round === MAX_ROUNDS || !await handled()) throw error;
      }
    }
  }

  return {
    call: callHandlingDialogs as CallTool,
    onDialog(title, handler) {
      const entry = { title, handler };
      handlers.add(entry);
      return () => void handlers.delete(entry);
    },
  };
}
