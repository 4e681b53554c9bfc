/** Real input. A compositor sends keys to whoever has the focus, so that is checked around every burst. */
import { join } from "node:path";
import { Deadline, sleep } from "../../core/deadline.ts";
import type { Input } from "../../core/driver.ts";
import { AgentError, NoAnswer, unlessGone } from "../../core/errors.ts";
import type { Point } from "../../core/geometry.ts";
import { holding } from "../../core/keys.ts";
import { CALL, PATH } from "../atspi/constants.ts";
import { processStatus } from "../linux/processes.ts";
import type { Devices } from "./devices.ts";
import { RemoteKeyboard } from "./remote-keyboard.ts";
import { screenOf } from "./screen.ts";
import type { Surface } from "./surface.ts";
import { VirtualDevices } from "./virtual-devices.ts";
import { NO_PLACES, type Windows } from "./windows.ts";
import { Wire } from "./wire.ts";

/** The most characters sent between two looks at the focus. It also bounds how late a stop takes effect. */
const BURST = 16;
/** A program that never rests, such as a game, is given this long to take its input. */
const BUSY_MS = 250;
const REST_MS = 2;
/** After the desktop's question, the focus takes a moment to come back. */
const RETURN_MS = 1000;
const RELEASE_MS = 1000;

/** Wayland has no way to ask a program whether it has taken its input. One that answers and then rests has. */
async function caughtUp(deadline: Deadline, { pid, frame }: Surface): Promise<void> {
  if (processStatus(pid).stopped) throw new NoAnswer("the program does not answer; it is stopped");
  const brief = deadline.child(BUSY_MS);
  for (let rests = 0; rests < 2 && brief.remaining(); rests = processStatus(pid).busy ? 0 : rests + 1) {
    if (frame?.app.open) await unlessGone(frame.app.ask(deadline, PATH.root, CALL.role));
    await sleep(REST_MS, deadline.signal);
  }
}

export class RealInput {
  #devices?: Devices;
  #lock?: Deno.FsFile;
  /** What undoes each key and button that is down. */
  readonly #held = new Map<string, Input>();
  /** The text that is being typed, all of which has been found typable. */
  #checked = "";
  /** Where we last put the pointer. Nobody is told where a person has moved it. */
  position?: Point;

  constructor(private readonly env: Record<string, string>, private readonly windows: Windows) {}

  async devices(deadline: Deadline): Promise<Devices> {
    if (this.#devices?.open) return this.#devices;
    const wire = await Wire.open(deadline, this.env);
    if (!VirtualDevices.offeredBy(wire)) {
      wire.socket.close();
      return this.#devices = new RemoteKeyboard(this.env);
    }
    this.#devices = new VirtualDevices(wire, (later) => screenOf(later, this.env));
    // Where ours are the first devices, programs must hear of them before they can hear from them.
    await wire.sync(deadline);
    return this.#devices;
  }

  async send(deadline: Deadline, events: Input[], id?: string): Promise<void> {
    const pointing = events.some(({ kind }) => kind !== "key");
    if (pointing && !this.windows.sway) throw new AgentError({ goal: "use the pointer", found: NO_PLACES });
    const devices = await this.devices(deadline);
    const pressed = events.flatMap((event) => event.kind === "key" && event.down ? event.key : []);
    if (pressed.length) await devices.check(deadline, pressed);
    const typing = id !== undefined && pressed.length > 0 && !pointing;
    const window = id === undefined ? undefined : await this.#ready(deadline, id, typing);
    if (typing && !window?.active) {
      throw new AgentError({
        goal: "send keys",
        found: "the window has lost the focus",
        hint: "Nothing was sent.",
      });
    }
    await this.#deliver(deadline, devices, events, window);
  }

  async type(deadline: Deadline, text: string, id: string): Promise<number> {
    // Enter and Tab may close the window or move the focus, which must be seen before more is sent.
    const [burst] = new RegExp(`^[^\\n\\t]{0,${BURST - 1}}.?`, "su").exec(text)!;
    const devices = await this.devices(deadline);
    await devices.check(deadline, new Set(this.#checked === text ? burst : text));
    this.#checked = "";
    const window = await this.#ready(deadline, id, true);
    if (!window?.active) return 0;
    await this.#deliver(deadline, devices, [...burst].flatMap((key) => holding([key])), window);
    const all = await this.windows.list(deadline);
    const left = all.some((other) => other.id === id) &&
      !all.some(({ active, pid }) => active && pid === window.pid);
    if (left && !burst.endsWith("\n")) {
      throw new AgentError({
        goal: "confirm the typing",
        found: "the focus left the window meanwhile, and may have taken keys along",
        hint: "Look before you repeat it.",
      });
    }
    this.#checked = text.slice(burst.length);
    return burst.length;
  }

  /** Mutter closes a new menu at once unless the last key went down and up in its window. */
  async nudge(deadline: Deadline, id: string): Promise<void> {
    const window = (await this.windows.list(deadline)).find((other) => other.id === id);
    if (window?.active && !window.x11) await this.send(deadline, holding(["Control"]), id);
  }

  async release(): Promise<void> {
    const events = [...this.#held.values()].reverse();
    this.#held.clear();
    if (!events.length || !this.#devices?.open) return;
    // Unplugging the devices lets go as well.
    await this.#devices.send(new Deadline(RELEASE_MS), events).catch(() => this.#devices?.close());
  }

  /** The right to send input is a lock beside the display's socket, which ends with its holder. */
  claim(): boolean {
    const name = `deskhand-input-${encodeURIComponent(this.env.WAYLAND_DISPLAY)}`;
    this.#lock ??= Deno.openSync(join(this.env.XDG_RUNTIME_DIR ?? "/tmp", name), {
      create: true,
      write: true,
    });
    return this.#lock.tryLockSync(true);
  }

  yield(): void {
    if (this.#held.size) return;
    this.#lock?.close();
    this.#lock = undefined;
  }

  async close(): Promise<void> {
    await this.release();
    this.#devices?.close();
    this.yield();
  }

  /** The window as it is once its program is ready for input. Keys sent to a stopped one would arrive some time later. */
  async #ready(deadline: Deadline, id: string, active: boolean): Promise<Surface | undefined> {
    const find = async (): Promise<Surface | undefined> =>
      (await this.windows.list(deadline)).find((window) => window.id === id);
    let window = await find();
    if (window) await caughtUp(deadline, window);
    if (!active) return window;
    const brief = deadline.child(this.windows.sway ? 0 : RETURN_MS);
    while ((window = await find()) && !window.active && brief.remaining()) {
      await sleep(10 * REST_MS, deadline.signal);
    }
    return window;
  }

  async #deliver(deadline: Deadline, devices: Devices, events: Input[], window?: Surface): Promise<void> {
    deadline.signal.throwIfAborted();
    const changes = events.filter((event) => event.kind === "key" || event.kind === "button")
      .map((event) => ({ name: event.kind === "key" ? event.key : `${event.button} button`, event }));
    // Until all is sent, a stop may leave any of them down.
    for (const { name, event } of changes) if (event.down) this.#held.set(name, { ...event, down: false });
    try {
      await devices.send(deadline, events).catch(async (error) => {
        await this.release();
        throw error;
      });
      for (const [name, down] of new Map(changes.map(({ name, event }) => [name, event.down]))) {
        if (!down) this.#held.delete(name);
      }
      const move = events.findLast((event) => event.kind === "move");
      if (move) this.position = { x: move.x, y: move.y };
      if (window) await caughtUp(deadline, window);
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      throw new AgentError({
        goal: "confirm the input",
        found: `it was sent, but ${error.message}`,
        hint: "Look before you repeat it.",
        code: "timeout",
      });
    }
  }
}
