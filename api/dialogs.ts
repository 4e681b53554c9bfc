import { plainName } from "../core/target.ts";
import type { CallByName, CallTool } from "../tools/signatures.ts";
import { createWindow } from "./scopes.ts";
import type { Name, Window } from "./types.ts";

export type DialogHandler = (dialog: Window) => unknown;

/** A dialog that comes back more often than this is not being handled. */
const MAX_ROUNDS = 5;

function matchesTitle(wanted: Name, title: string): boolean {
  return typeof wanted === "string" ? plainName(wanted) === plainName(title) : title.search(wanted) >= 0;
}

/** Wraps `call` so that an action which a known dialog blocks goes on once its handler has run. */
export function withDialogHandlers(
  call: CallTool,
): { call: CallTool; onDialog(title: Name, handler: DialogHandler): () => void } {
  const handlers = new Set<{ title: Name; handler: DialogHandler }>();

  /**
   * Runs the newest handler for the topmost modal dialog that has one. Returns whether there was such a
   * dialog.
   */
  async function runHandler(): Promise<boolean> {
    for (const { app, pid, title, modal } of await call("gui_windows", {})) {
      if (!modal) continue;
      const known = [...handlers].findLast((entry) => matchesTitle(entry.title, title));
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
        if (!blocked || !handlers.size || round === MAX_ROUNDS) throw error;
        const wasHandled = await runHandler();
        if (!wasHandled) throw error;
      }
    }
  }

  return {
    call: callHandlingDialogs as CallTool,
    onDialog(title, handler) {
      const entry = { title, handler };
      handlers.add(entry);
      return () => {
        handlers.delete(entry);
      };
    },
  };
}
