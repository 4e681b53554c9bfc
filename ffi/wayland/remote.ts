/** The interface to GNOME's remote control, and the D-Bus code that its portal and Mutter have in common. */
import type { Deadline } from "../../core/deadline.ts";
import { NoAnswer } from "../../core/errors.ts";
import type { Rect } from "../../core/geometry.ts";
import { CALL } from "../atspi/constants.ts";
import { type Connection, DAEMON } from "../dbus/connection.ts";

/** Presses or releases a keysym. */
export type SendKey = (deadline: Deadline, keysym: number, down: boolean) => Promise<unknown>;

/** A PipeWire node, and the part of the screen that it shows. */
export interface Stream {
  node: number;
  area: Rect;
}

/** Each session lasts as long as the connection that started it. */
export interface Remote {
  readonly name: string;
  keyboard(deadline: Deadline, bus: Connection): Promise<SendKey>;
  screen(deadline: Deadline, bus: Connection, screen: Rect): Promise<Stream[]>;
}

/**
 * Makes a call that is answered by a signal, and returns the signal's body. `call` must return the path of
 * the object that sends the signal.
 */
export async function callAndAwaitSignal<Body>(
  deadline: Deadline,
  bus: Connection,
  { from, member }: { from: string; member: string },
  call: () => Promise<string>,
): Promise<Body> {
  const { promise, resolve } = Promise.withResolvers<unknown>();
  using _listening = bus.listen();
  await bus.call(deadline, DAEMON, CALL.addMatch, ["s", `type='signal',sender='${from}',member='${member}'`]);
  const path = call();
  // The signal may come before the reply that names its path.
  bus.onSignal = (signal) => {
    if (signal.member !== member) return;
    path.then((expectedPath) => {
      if (expectedPath === signal.path) resolve(signal.body);
    }).catch(() => {});
  };
  await path;
  const body = await deadline.race(promise);
  if (!body) throw new NoAnswer("the desktop does not answer");
  return body as Body;
}
