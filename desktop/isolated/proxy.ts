/**
 * A driver whose calls run in two child processes: one for elements, which waits on other programs, and one
 * for windows and input, which must stay free to see the stop hotkey. One that ends is replaced at the next call.
 */
import { Deadline } from "../../core/deadline.ts";
import type { Driver, Input, ObservedInput, Programs } from "../../core/driver.ts";
import type { Details, Element } from "../../core/element.ts";
import { DriverProcess } from "./process.ts";
import type { Method } from "./protocol.ts";

const ON_ELEMENTS: ReadonlySet<Method> = new Set([
  "tree",
  "inspect",
  "perform",
  "table",
  "findCover",
  "waitForChange",
]);
const RELEASE_MS = 2000;

export function isolatedDriver(env: Record<string, string>, programs: Programs): Driver {
  const processes: Partial<Record<"elements" | "input", DriverProcess>> = {};
  /** By window, the elements that its last tree had in a popup. */
  const popups = new Map<string, Set<string>>();
  /** What lets go of each key and button that may be down, for when the process that pressed it has gone. */
  const ups = new Map<string, Input>();
  let listener: ((input: ObservedInput) => void) | undefined;

  function processFor(method: Method): DriverProcess {
    const kind = ON_ELEMENTS.has(method) ? "elements" : "input";
    if (processes[kind]?.alive) return processes[kind];
    const fresh = processes[kind] = new DriverProcess(env, (input) => listener?.(input));
    if (kind === "input") {
      // What fails here fails the next call too, and is reported there.
      fresh.ask("watchInput", undefined, []).catch(() => {});
      if (ups.size) fresh.ask("input", new Deadline(RELEASE_MS), [[...ups.values()]]).catch(() => {});
      ups.clear();
    }
    return fresh;
  }

  const forward = <Name extends Method>(method: Name): Driver[Name] =>
    (async (deadline: Deadline, ...args: unknown[]) =>
      (await processFor(method).ask(method, deadline, args)).value) as Driver[Name];

  function track(events: Input[], done: boolean): void {
    for (const event of events) {
      if (event.kind !== "key" && event.kind !== "button") continue;
      const name = event.kind === "key" ? event.key : `${event.button} button`;
      if (event.down) ups.set(name, { ...event, down: false });
      else if (done) ups.delete(name);
    }
  }

  async function release(): Promise<void> {
    if (processes.input?.alive || ups.size) await processFor("release").ask("release", undefined, []);
    ups.clear();
  }

  return {
    ...programs,
    screen: forward("screen"),
    windows: forward("windows"),
    changeWindow: forward("changeWindow"),
    perform: forward("perform"),
    table: forward("table"),
    findCover: forward("findCover"),
    waitForChange: forward("waitForChange"),
    windowAt: forward("windowAt"),
    inputGrabbed: forward("inputGrabbed"),
    pointer: forward("pointer"),
    type: forward("type"),
    acquireInputLock: forward("acquireInputLock"),
    capture: forward("capture"),
    readClipboard: forward("readClipboard"),
    writeClipboard: forward("writeClipboard"),
    diagnose: forward("diagnose"),
    release,

    async tree(deadline, window) {
      const reply = await processFor("tree").ask("tree", deadline, [window]);
      if (reply.popups?.length) popups.set(window.id, new Set(reply.popups));
      else popups.delete(window.id);
      return reply.value as Element;
    },

    inPopup: (element) => popups.values().some((inside) => inside.has(element)),

    inspect: async (deadline, elements, wanted) =>
      elements.length
        ? (await forward("inspect")(deadline, elements, wanted)).map((one): Details | undefined =>
          one ?? undefined
        )
        : [],

    async input(deadline, events, window) {
      const process = processFor("input");
      track(events, false);
      await process.ask("input", deadline, [events, window]);
      track(events, true);
    },

    async releaseInputLock() {
      if (processes.input?.alive) await processes.input.ask("releaseInputLock", undefined, []);
    },

    watchInput: (watcher) => void (listener = watcher),

    async close() {
      await release().catch(() => {});
      await Promise.all(Object.values(processes).map((process) => process.close()));
    },
  };
}
