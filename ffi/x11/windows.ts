/** Top-level X windows, through the window manager's EWMH properties and messages. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { WindowChange, WindowInfo } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import type { Point, Rect } from "../../core/geometry.ts";
import { nativeBytes } from "../library.ts";
import { allContextSwitchesOf, type Program, programOf } from "../linux/processes.ts";
import type { Display } from "./display.ts";
import {
  ATTRIBUTES,
  EVENT,
  INPUT_ONLY,
  MASK,
  PROPERTY_EVENT,
  VIEWABLE,
  X_EVENT,
  xlib,
  xres,
} from "./symbols.ts";

/** Returns the X window number in a window id. The id also holds the pid, because the server reuses numbers. */
export function xid(window: string): bigint {
  return BigInt(window.split("-")[0]);
}

const EVENT_MASK = MASK.structureNotify | MASK.property;
const FROM_USER = 2;
const ICONIC_STATE = 3;
const STATIC_GRAVITY = 10;
/** How often a wait for a program's answer checks that its window is still there. */
const PING_CHECK_MS = 20;
/** How long a program that does not support pings is given to handle its input. */
const NO_PING_WAIT_MS = 30;
/** Such a program is given this much longer while it is busy. Some programs always are. */
const NO_PING_BUSY_MS = 250;
/** A program is idle if none of its threads has run between two looks that are this far apart. */
const IDLE_INTERVAL_MS = 2;

function inset({ x, y, width, height }: Rect, sides: bigint[], sign: 1 | -1): Rect {
  const [left = 0, right = 0, top = 0, bottom = 0] = sides.map((side) => Number(side) * sign);
  return { x: x + left, y: y + top, width: width - left - right, height: height - top - bottom };
}

export class Windows {
  #pings = 0n;
  /** The last window list, which is valid until an event arrives or the focus moves. */
  #cachedList?: { windows: WindowInfo[]; focus: bigint; answersPings: Map<bigint, boolean> };
  #programs = new Map<string, Program>();

  constructor(private readonly display: Display) {
    // Programs answer a ping to the root window, Qt under another mask than the rest.
    xlib().XSelectInput(display.pointer, display.root, EVENT_MASK | MASK.substructureNotify);
    const userTime = display.atom("_NET_WM_USER_TIME");
    display.listen((event) => {
      if (event.type === EVENT.clientMessage || event.type >= EVENT.generic) return;
      if (event.long(X_EVENT.window) === display.ownWindow) return;
      if (event.type !== EVENT.property || event.long(PROPERTY_EVENT.atom) !== userTime) {
        this.#cachedList = undefined;
      }
    });
  }

  screen(): Rect {
    return this.#rect(this.display.root)!;
  }

  /** Lists the windows as of the display's last `sync`. Returns the same array for as long as nothing changes. */
  list(focus = this.focus()): WindowInfo[] {
    if (this.#cachedList?.focus !== focus) {
      this.#cachedList = { windows: this.#read(), focus, answersPings: new Map() };
    }
    return this.#cachedList.windows;
  }

  #read(): WindowInfo[] {
    const { display } = this;
    if (!display.longs(display.root, "_NET_SUPPORTING_WM_CHECK").length) {
      throw new AgentError({
        goal: "list windows",
        found: "the display has no window manager",
        hint: "Start one, or pass --virtual.",
      });
    }
    const clients = display.longs(display.root, "_NET_CLIENT_LIST_STACKING");
    const frames = Map.groupBy(clients, (client) => this.#selfAndAncestors(client).at(-1));
    const focus = this.#selfAndAncestors(this.focus());
    const windows = this.#queryTree(display.root).children.reverse().flatMap((top) => {
      const framed = frames.get(top);
      if (framed) return framed.reverse().map((client) => this.#describe(client, focus.includes(client)));
      return this.#isPopup(top) ? [this.#describe(top, false, "popup")] : [];
    }).filter((window) => window !== undefined);
    // A popup belongs to its owner, which stays the active window while the popup has the focus.
    const focusedPopup = windows.find(({ id, kind }) => kind === "popup" && focus.includes(xid(id)));
    if (focusedPopup) {
      const candidates = windows.filter(({ pid, kind, minimized }) =>
        pid === focusedPopup.pid && kind !== "popup" && !minimized
      );
      const owner = candidates.find(({ id }) => id === focusedPopup.owner) ?? candidates[0];
      if (owner) owner.active = true;
    }
    this.#programs = new Map(windows.map(({ id, pid, names, launchers }) => [id, { pid, names, launchers }]));
    return windows;
  }

  /** The window or inner window that receives keys. */
  focus(): bigint {
    const window = new BigUint64Array(1);
    xlib().XGetInputFocus(this.display.pointer, window, new Int32Array(1));
    return window[0];
  }

  /** The window's top left corner on the screen, or `undefined` if the window is gone. */
  corner(window: bigint): Point | undefined {
    return this.#translate(window, this.display.root, { x: 0, y: 0 });
  }

  windowAt(point: Point): string | undefined {
    const { display } = this;
    const clients = display.longs(display.root, "_NET_CLIENT_LIST_STACKING");
    const top = this.#translate(display.root, display.root, point)?.child;
    for (let window = top; window; window = this.#translate(display.root, window, point)?.child) {
      if (clients.includes(window)) return this.#id(window);
    }
    return top && this.#isPopup(top) ? this.#id(top) : undefined;
  }

  isPointerGrabbed(): boolean {
    const { pointer, root } = this.display;
    const refused = xlib().XGrabPointer(pointer, root, 0, 0, 1, 1, 0n, 0n, 0n) !== 0;
    xlib().XUngrabPointer(pointer, 0n);
    return refused;
  }

  change(id: string, change: WindowChange): void {
    const { display } = this;
    const window = xid(id);
    if (change.kind === "activate") {
      const [workspace] = display.longs(window, "_NET_WM_DESKTOP");
      if (workspace < 1000n) {
        display.sendMessage(display.root, "_NET_CURRENT_DESKTOP", [workspace, display.time]);
      }
      return display.sendMessage(window, "_NET_ACTIVE_WINDOW", [FROM_USER, display.time]);
    }
    if (change.kind === "close") {
      return display.sendMessage(window, "_NET_CLOSE_WINDOW", [display.time, FROM_USER]);
    }
    if (change.kind === "minimize") return display.sendMessage(window, "WM_CHANGE_STATE", [ICONIC_STATE]);
    const addsState = Number(change.kind === "maximize");
    display.sendMessage(window, "_NET_WM_STATE", [addsState, ...this.#maximizedAtoms(), FROM_USER]);
    if (change.kind !== "move" && change.kind !== "resize") return;
    const { x, y, width, height } = inset(
      { x: 0, y: 0, width: 0, height: 0, ...change },
      this.#shadowExtents(window),
      -1,
    );
    const fields = change.kind === "move" ? 0b0011 : 0b1100;
    display.sendMessage(window, "_NET_MOVERESIZE_WINDOW", [
      STATIC_GRAVITY | fields << 8 | FROM_USER << 12,
      x,
      y,
      width,
      height,
    ]);
  }

  #maximizedAtoms(): bigint[] {
    return ["VERT", "HORZ"].map((axis) => this.display.atom(`_NET_WM_STATE_MAXIMIZED_${axis}`));
  }

  managerPid(): number {
    const [window] = this.display.longs(this.display.root, "_NET_SUPPORTING_WM_CHECK");
    return window ? this.#pid(window) : 0;
  }

  answersPings(window: bigint): boolean {
    const { display } = this;
    const known = this.#cachedList?.answersPings;
    const answers = known?.get(window) ??
      display.longs(window, "WM_PROTOCOLS").includes(display.atom("_NET_WM_PING"));
    known?.set(window, answers);
    return answers;
  }

  /** Waits until the window's program has read its input and has drawn the result, or until the deadline. */
  async waitUntilDrawn(deadline: Deadline, window: bigint): Promise<void> {
    const { display } = this;
    await this.waitUntilIdle(deadline, window);
    // Java keeps its drawing back for up to 100 ms, unless an event wakes it. A property change is such an event.
    const property = display.atom("_DESKHAND_WAKE");
    display.setProperty(window, property, display.atom("STRING"), new Uint8Array(1));
    xlib().XDeleteProperty(display.pointer, window, property);
    await this.waitUntilIdle(deadline, window);
  }

  /** Waits until the window's program has nothing to do, and so has read its input, or until the deadline. */
  async waitUntilIdle(deadline: Deadline, window: bigint): Promise<void> {
    const pid = this.#pid(window);
    let switchesBefore = allContextSwitchesOf(pid);
    while (!deadline.expired) {
      // The program may be asleep only because it waits for an answer of the server.
      xlib().XSync(this.display.pointer, 0);
      await sleep(IDLE_INTERVAL_MS, deadline.signal);
      xlib().XSync(this.display.pointer, 0);
      const switches = allContextSwitchesOf(pid);
      if (switches !== undefined && switches === switchesBefore) return;
      switchesBefore = switches;
    }
  }

  /**
   * Pings the window's program, and returns whether it has handled all earlier input by the deadline. A
   * window that has closed or is minimised counts as having answered.
   */
  async ping(deadline: Deadline, window: bigint): Promise<boolean> {
    const { display } = this;
    const ping = display.atom("_NET_WM_PING");
    if (!this.answersPings(window)) {
      await Promise.all([
        display.waitForEvent(deadline.child(NO_PING_WAIT_MS), () => false),
        this.waitUntilIdle(deadline.child(NO_PING_BUSY_MS), window),
      ]);
      return true;
    }
    const stamp = (display.time + ++this.#pings) & 0x7fff_ffffn;
    let answered = false;
    using _listening = display.listen((event) => {
      const isPing = event.type === EVENT.clientMessage && event.long(X_EVENT.data) === ping;
      if (isPing && event.long(X_EVENT.data + 8) === stamp) answered = true;
    });
    display.sendMessage(window, "WM_PROTOCOLS", [ping, stamp, window], "program");
    while (!answered && deadline.remaining() > 0) {
      await display.waitForEvent(deadline.child(PING_CHECK_MS), () => answered || !this.#cachedList);
      if (answered) return true;
      const stillShown = this.list().some(({ id, minimized }) => xid(id) === window && !minimized);
      if (!stillShown) return true;
    }
    return answered;
  }

  #describe(window: bigint, active: boolean, popup?: "popup"): WindowInfo | undefined {
    const { display } = this;
    xlib().XSelectInput(display.pointer, window, EVENT_MASK);
    const rect = this.#rect(window);
    if (!rect) return undefined;
    const id = this.#id(window);
    const pid = Number(id.split("-")[1]);
    const [owner] = display.longs(window, "WM_TRANSIENT_FOR");
    const types = display.longs(window, "_NET_WM_WINDOW_TYPE");
    const states = display.longs(window, "_NET_WM_STATE");
    const hasType = (type: string): boolean => types.includes(display.atom(`_NET_WM_WINDOW_TYPE_${type}`));
    const managedKind = (): WindowInfo["kind"] => {
      if (hasType("DOCK") || hasType("DESKTOP")) return "panel";
      return hasType("DIALOG") || hasType("SPLASH") || owner ? "dialog" : "window";
    };
    return {
      id,
      ...this.#programs.get(id) ?? this.#program(window, pid),
      title: display.text(window, "_NET_WM_NAME") || display.text(window, "WM_NAME"),
      kind: popup ?? managedKind(),
      bounds: popup ? rect : inset(rect, this.#shadowExtents(window), 1),
      outer: inset(rect, display.longs(window, "_NET_FRAME_EXTENTS"), -1),
      active,
      splash: hasType("SPLASH"),
      tooltip: hasType("TOOLTIP"),
      minimized: !this.#isViewable(display.attributes(window)),
      maximized: this.#maximizedAtoms().every((atom) => states.includes(atom)),
      modal: !popup && states.includes(display.atom("_NET_WM_STATE_MODAL")),
      owner: owner && owner !== display.root ? this.#id(owner) : undefined,
    };
  }

  #program(window: bigint, pid: number): Program {
    const [, windowClass] = this.display.text(window, "WM_CLASS").split("\0");
    return programOf(pid, this.display.text(window, "_GTK_APPLICATION_ID"), windowClass);
  }

  #shadowExtents(window: bigint): bigint[] {
    return this.display.longs(window, "_GTK_FRAME_EXTENTS");
  }

  #id(window: bigint): string {
    return `${window}-${this.#pid(window)}`;
  }

  /** Returns the window's pid as the server knows it. Without libXRes, the pid that the window claims is used. */
  #pid(window: bigint): number {
    const count = new BigUint64Array(1);
    const ids = new BigUint64Array(1);
    if (hasXRes()) {
      xres().XResQueryClientIds(this.display.pointer, 1n, new BigUint64Array([window, 2n]), count, ids);
    }
    if (!count[0]) return Number(this.display.longs(window, "_NET_WM_PID")[0] ?? 0);
    const list = Deno.UnsafePointer.create(ids[0]);
    const pid = xres().XResGetClientPid(list);
    xres().XResClientIdsDestroy(count[0], list);
    return Math.max(pid, 0);
  }

  #isViewable(attributes: DataView | undefined): boolean {
    return attributes?.getInt32(ATTRIBUTES.mapState, true) === VIEWABLE;
  }

  #isPopup(window: bigint): boolean {
    const attributes = this.display.attributes(window);
    if (!attributes || !this.#isViewable(attributes)) return false;
    return attributes.getInt32(ATTRIBUTES.class, true) !== INPUT_ONLY &&
      attributes.getInt32(ATTRIBUTES.width, true) > 1 && attributes.getInt32(ATTRIBUTES.override, true) !== 0;
  }

  #rect(window: bigint): Rect | undefined {
    const attributes = this.display.attributes(window);
    if (!attributes) return undefined;
    const origin = this.corner(window);
    if (!origin) return undefined;
    return {
      x: origin.x,
      y: origin.y,
      width: attributes.getInt32(ATTRIBUTES.width, true),
      height: attributes.getInt32(ATTRIBUTES.height, true),
    };
  }

  #translate(from: bigint, to: bigint, point: Point): (Point & { child: bigint }) | undefined {
    const [x, y, child] = [new Int32Array(1), new Int32Array(1), new BigUint64Array(1)];
    const found = xlib().XTranslateCoordinates(this.display.pointer, from, to, point.x, point.y, x, y, child);
    return found ? { x: x[0], y: y[0], child: child[0] } : undefined;
  }

  #queryTree(window: bigint): { parent: bigint; children: bigint[] } {
    const [root, parent, list] = Array.from({ length: 3 }, () => new BigUint64Array(1));
    const count = new Uint32Array(1);
    xlib().XQueryTree(this.display.pointer, window, root, parent, list, count);
    const pointer = Deno.UnsafePointer.create(list[0]);
    const children = [...new BigUint64Array(nativeBytes(pointer, count[0] * 8))];
    if (pointer) xlib().XFree(pointer);
    return { parent: parent[0], children };
  }

  /** The window and its parents below the root. */
  #selfAndAncestors(window: bigint): bigint[] {
    const chain = [];
    let current = window;
    while (current > 1n && current !== this.display.root) {
      chain.push(current);
      current = this.#queryTree(current).parent;
    }
    return chain;
  }
}

let xresLoads: boolean | undefined;

export function hasXRes(): boolean {
  try {
    xresLoads ??= Boolean(xres());
  } catch {
    xresLoads = false;
  }
  return xresLoads;
}
