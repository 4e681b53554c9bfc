/**
 * Sends real input. A compositor sends keys to whichever window has the focus, so the focus is checked before
 * and after every burst.
 */
import { join } from "node:path";
import { Deadline, sleep } from "../../core/deadline.ts";
import type { Input } from "../../core/driver.ts";
import { AgentError, NoAnswer, unlessGone } from "../../core/errors.ts";
import type { Point } from "../../core/geometry.ts";
import { withKeysHeld } from "../../core/keys.ts";
import { CALL, PATH } from "../atspi/constants.ts";
import { processStatus } from "../linux/processes.ts";
import type { Devices } from "./devices.ts";
import { RemoteKeyboard } from "./remote-keyboard.ts";
import { readScreenBounds } from "./screen.ts";
import type { Surface } from "./surface.ts";
import { VirtualDevices } from "./virtual-devices.ts";
import { POSITIONS_UNKNOWN, type Windows } from "./windows.ts";
import { Wire } from "./wire.ts";

/** The most characters that are sent between two checks of the focus. This also limits the delay of a stop. */
const MAX_BURST_CHARACTERS = 16;
/** A program that is never idle, such as a game, is given this long to handle its input. */
const MAX_BUSY_MS = 250;
const IDLE_POLL_MS = 2;
/** How long the focus may take to come back after the desktop's permission prompt. */
const FOCUS_RETURN_MS = 1000;
const FOCUS_POLL_MS = 20;
const RELEASE_TIMEOUT_MS = 1000;

/**
 * Waits until the program has handled its input. Wayland has no request for that, so a program counts as done
 * when it has answered over AT-SPI and then been idle, twice in a row.
 */
async function waitUntilIdle(deadline: Deadline, { pid, frame }: Surface): Promise<void> {
  if (processStatus(pid).stopped) throw new NoAnswer("the program does not answer; it is stopped");
  const wait = deadline.child(MAX_BUSY_MS);
  let idleChecks = 0;
  while (idleChecks < 2 && wait.remaining()) {
    if (frame?.app.open) await unlessGone(frame.app.call(deadline, PATH.root, CALL.role));
    await sleep(IDLE_POLL_MS, deadline.signal);
    idleChecks = processStatus(pid).busy ? 0 : idleChecks + 1;
  }
}

export class RealInput {
  #devices?: Devices;
  #lock?: Deno.FsFile;
  /** The event that releases each key and button that is down. */
  readonly #held = new Map<string, Input>();

  /** Where this process last put the pointer. Wayland does not report where a person has moved it. */
  position?: Point;

  constructor(private readonly env: Record<string, string>, private readonly windows: Windows) {}

  async devices(deadline: Deadline): Promise<Devices> {
    if (this.#devices?.open) return this.#devices;
    const wire = await Wire.open(deadline, this.env);
    if (!VirtualDevices.isSupportedBy(wire)) {
      wire.socket.close();
      this.#devices = new RemoteKeyboard(this.env);
      return this.#devices;
    }
    this.#devices = new VirtualDevices(wire, (later) => readScreenBounds(later, this.env));
    // If these are the session's first devices, programs must learn of them before they can receive their
    // events.
    await wire.sync(deadline);
    return this.#devices;
  }

  async send(deadline: Deadline, events: Input[], id?: string): Promise<void> {
    const pointing = events.some(({ kind }) => kind !== "key");
    if (pointing && !this.windows.sway) {
      throw new AgentError({ goal: "use the pointer", found: POSITIONS_UNKNOWN });
    }
    const devices = await this.devices(deadline);
    const pressed = events.flatMap((event) => event.kind === "key" && event.down ? event.key : []);
    if (pressed.length) await devices.check(deadline, pressed);
    const typing = id !== undefined && pressed.length > 0 && !pointing;
    const window = id === undefined ? undefined : await this.#waitUntilReady(deadline, id, typing);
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
    // Enter and Tab may close the window or move the focus, which must be checked before more is sent.
    const [burst] = new RegExp(`^[^\\n\\t]{0,${MAX_BURST_CHARACTERS - 1}}.?`, "su").exec(text)!;
    const devices = await this.devices(deadline);
    await devices.check(deadline, new Set(burst));
    const window = await this.#waitUntilReady(deadline, id, true);
    if (!window?.active) return 0;
    await this.#deliver(deadline, devices, [...burst].flatMap((key) => withKeysHeld([key])), window);
    const all = await this.windows.list(deadline);
    const focusLeft = all.some((other) => other.id === id) &&
      !all.some(({ active, pid }) => active && pid === window.pid);
    if (focusLeft && !burst.endsWith("\n")) {
      throw new AgentError({
        goal: "confirm the typing",
        found: "the focus left the window meanwhile, and may have taken keys along",
        hint: "Look before you repeat it.",
      });
    }

    return burst.length;
  }

  /**
   * Taps Control, because Mutter closes a new menu at once unless the last key went down and up in its
   * window.
   */
  async prepareForMenu(deadline: Deadline, id: string): Promise<void> {
    const window = (await this.windows.list(deadline)).find((other) => other.id === id);
    if (window?.active && !window.x11) await this.send(deadline, withKeysHeld(["Control"]), id);
  }

  async release(): Promise<void> {
    const events = [...this.#held.values()].reverse();
    this.#held.clear();
    if (!events.length || !this.#devices?.open) return;
    // If sending fails, closing the devices also releases their keys.
    await this.#devices.send(new Deadline(RELEASE_TIMEOUT_MS), events).catch(() => this.#devices?.close());
  }

  /** Takes the input lock: a file lock beside the display's socket, which is released when its holder exits. */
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

  /**
   * Waits until the window's program is ready for input, and returns the window's state. Keys sent to a
   * stopped program would arrive at some later time.
   */
  async #waitUntilReady(deadline: Deadline, id: string, needsFocus: boolean): Promise<Surface | undefined> {
    const find = async (): Promise<Surface | undefined> =>
      (await this.windows.list(deadline)).find((window) => window.id === id);
    let window = await find();
    if (window) await waitUntilIdle(deadline, window);
    if (!needsFocus) return window;
    const wait = deadline.child(this.windows.sway ? 0 : FOCUS_RETURN_MS);
    window = await find();
    while (window && !window.active && wait.remaining()) {
      await sleep(FOCUS_POLL_MS, deadline.signal);
      window = await find();
    }
    return window;
  }

  async #deliver(deadline: Deadline, devices: Devices, events: Input[], window?: Surface): Promise<void> {
    deadline.signal.throwIfAborted();
    const changes = events.filter((event) => event.kind === "key" || event.kind === "button")
      .map((event) => ({ name: event.kind === "key" ? event.key : `${event.button} button`, event }));
    // Until all events are sent, a stop may leave any of these keys and buttons down.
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
      if (window) await waitUntilIdle(deadline, window);
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      throw new AgentError({
        goal: "confirm the input",
        found: `it was sent, but ${error.found}`,
        hint: "Look before you repeat it.",
        code: "timeout",
      });
    }
  }
}
