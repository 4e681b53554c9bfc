/** Makes the calls that change something in a program. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError, hasCode, NoAnswer } from "../../core/errors.ts";
import type { Argument, Method } from "../dbus/connection.ts";
import type { App } from "./app.ts";
import { CALL, IFACE, PATH } from "./constants.ts";
import type { Node } from "./node.ts";

/** How long to wait for an action's reply before checking whether the action is running a dialog. */
const REPLY_WAIT_MS = 10;

/**
 * Makes a call that may run a modal dialog, and returns whether the program accepted it. Until the dialog
 * closes, GTK 3 ignores the connection that brought the call, so the call uses a borrowed connection. The
 * call itself may get no reply, so it counts as accepted once the program answers later requests.
 */
export async function invoke(
  deadline: Deadline,
  app: App,
  path: string,
  method: Method,
  ...args: Argument[]
): Promise<boolean> {
  const connection = await app.borrowConnection(deadline);
  const stopWaiting = new AbortController();
  try {
    const replyDeadline = deadline.child(Infinity, stopWaiting.signal);
    const reply = app.callOn<boolean>(connection, replyDeadline, path, method, ...args).then((result) =>
      result === true
    );
    try {
      let result = await deadline.child(REPLY_WAIT_MS).race(reply);
      // GTK 3 replies before it acts, so a further round trip is needed to wait for the effect.
      await app.call(deadline, PATH.root, CALL.role);
      if (result === undefined) {
        await app.call(deadline, PATH.root, CALL.role);
        result = await deadline.child(REPLY_WAIT_MS).race(reply);
      }
      return result ?? true;
    } catch (error) {
      // Ending the program is what some controls are for.
      if (hasCode(error, "gone")) return true;
      if (!(error instanceof NoAnswer)) throw error;
      throw new AgentError({
        goal: "confirm the action",
        found: `it was sent, but ${error.found}`,
        hint: "Look before you repeat it.",
        code: "timeout",
      });
    }
  } finally {
    stopWaiting.abort();
    if (connection) app.returnConnection(connection);
  }
}

export function setNumber(deadline: Deadline, app: App, node: Node, value: number): Promise<boolean> {
  const variant: Argument = ["v", ["d", value]];
  return invoke(deadline, app, node.path, CALL.set, ["s", IFACE.value], ["s", "CurrentValue"], variant);
}

export async function selectInParent(deadline: Deadline, app: App, { path, parent }: Node): Promise<boolean> {
  const index = await app.call<number>(deadline, path, CALL.indexInParent) ?? -1;
  return index >= 0 && await invoke(deadline, app, parent!.path, CALL.selectChild, ["i", index]);
}
