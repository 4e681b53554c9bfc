/**
 * A driver whose calls run in two child processes: one for elements, which waits on other programs, and one
 * for windows and input, which must stay free to see the stop hotkey. A process that ends is replaced at
 * the next call.
 */
import { Deadline } from "../../core/deadline.ts";
import type { Driver, Input, Programs } from "../../core/driver.ts";
import type { Element } from "../../core/element.ts";
import { DriverProcess } from "./process.ts";
import type { Method, Report } from "./protocol.ts";

const ELEMENT_METHODS: ReadonlySet<Method> = new Set([
  "tree",
  "inspect",
  "perform",
  "table",
  "findCover",
  "inputGrabbed",
  "menuItemsWithShortcut",
  "waitForChange",
]);
const RELEASE_MS = 2000;

export function isolatedDriver(env: Record<string, string>, programs: Programs): Driver {
  const processes: Partial<Record<"elements" | "input", DriverProcess>> = {};
  /** By window id, the elements of the window's last tree that lay in a popup. */
  const popups = new Map<string, Set<string>>();
  /** The event that releases each key and button that may be down, in case the process that pressed it ends. */
  const pendingReleases = new Map<string, Input>();
  let onReport: ((report: Report) => void) | undefined;

  function processFor(method: Method): DriverProcess {
    const kind = ELEMENT_METHODS.has(method) ? "elements" : "input";
    if (processes[kind]?.alive) return processes[kind];
    const fresh = new DriverProcess(env, (report) => onReport?.(report));
    processes[kind] = fresh;
    if (kind === "input") {
      // A failure here fails the next call too, which reports it.
      fresh.request("watchInput", undefined, []).catch(() => {});
      if (pendingReleases.size) {
        fresh.request("input", new Deadline(RELEASE_MS), [[...pendingReleases.values()]]).catch(() => {});
      }
      pendingReleases.clear();
    }
    return fresh;
  }

  const forward = <Name extends Method>(method: Name): Driver[Name] =>
    (async (deadline: Deadline, ...args: unknown[]) =>
      (await processFor(method).request(method, deadline, args)).value) as Driver[Name];

  /** A key counts as down before its press is sent, and as up only once its release is `confirmed`. */
  function trackHeldInput(events: Input[], { confirmed }: { confirmed: boolean }): void {
    for (const event of events) {
      if (event.kind !== "key" && event.kind !== "button") continue;
      const name = event.kind === "key" ? event.key : `${event.button} button`;
      if (event.down) pendingReleases.set(name, { ...event, down: false });
      else if (confirmed) pendingReleases.delete(name);
    }
  }

  async function release(): Promise<void> {
    if (processes.input?.alive || pendingReleases.size) {
      await processFor("release").request("release", undefined, []);
    }
    pendingReleases.clear();
  }

  return {
    ...programs,
    screen: forward("screen"),
    windows: forward("windows"),
    changeWindow: forward("changeWindow"),
    perform: forward("perform"),
    table: forward("table"),
    findCover: forward("findCover"),
    menuItemsWithShortcut: async (...args) => await forward("menuItemsWithShortcut")!(...args) ?? [],
    waitForChange: forward("waitForChange"),
    windowAt: forward("windowAt"),
    inputGrabbed: forward("inputGrabbed"),
    pointer: forward("pointer"),
    type: forward("type"),
    acquireInputLock: forward("acquireInputLock"),
    capture: forward("capture"),
    captureWindow: async (deadline, window) => await forward("captureWindow")!(deadline, window) ?? undefined,
    readClipboard: forward("readClipboard"),
    writeClipboard: forward("writeClipboard"),
    diagnose: forward("diagnose"),
    release,

    async tree(deadline, window, options = {}) {
      const response = await processFor("tree").request("tree", deadline, [window, options]);
      if (response.popups?.length) popups.set(window.id, new Set(response.popups));
      else popups.delete(window.id);
      return response.value as Element;
    },

    inPopup: (element) => popups.values().some((inside) => inside.has(element)),

    async inspect(deadline, elements, wanted) {
      if (!elements.length) return [];
      const details = await forward("inspect")(deadline, elements, wanted);
      // JSON has turned each `undefined` in the list into `null`.
      return details.map((detail) => detail ?? undefined);
    },

    async input(deadline, events, window) {
      const process = processFor("input");
      trackHeldInput(events, { confirmed: false });
      await process.request("input", deadline, [events, window]);
      trackHeldInput(events, { confirmed: true });
    },

    async releaseInputLock() {
      if (processes.input?.alive) await processes.input.request("releaseInputLock", undefined, []);
    },

    watchInput(listener, onNotice) {
      onReport = (report) => "input" in report ? listener(report.input) : onNotice?.(report.notice);
    },

    async close() {
      await release().catch(() => {});
      await Promise.all(Object.values(processes).map((process) => process.close()));
    },
  };
}
