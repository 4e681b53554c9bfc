import { z } from "zod";
import { NotYet, unlessGone } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { describeTarget, keyOf } from "../../core/target.ts";
import { readTool, type Tool } from "../../core/tool.ts";
import { isManaged } from "../../desktop/desktop.ts";
import { expectThat, WAIT_STATES } from "../../desktop/expect.ts";
import { focusIn } from "../../desktop/focus.ts";
import { Blind, describeElement, locateAll } from "../../desktop/locate.ts";
import { infoOf, tableOf, textOf, valueOf } from "../../desktop/read.ts";
import { printSnapshot, snapshotOf } from "../../desktop/snapshot.ts";
import { timeout } from "../timeout.ts";
import { awaitStillness, screenshot, text } from "./pictures.ts";
import { rememberIfThere } from "./subject.ts";
import { elementTarget, findElement, pattern, target, targetOf } from "./target.ts";

const MAX_ROWS = 10_000;

export function windowSummary({ names, pid, title, bounds, active, minimized, modal }: WindowInfo): object {
  return { app: names[0], names, pid, title, bounds, active, minimized, modal };
}

const windows = readTool({
  name: "gui_windows",
  description: "List the open windows of the granted apps, topmost first.",
  input: z.strictObject({ timeout }),
  async run(_, call) {
    if (!call.permissions.grantsAny("app")) await call.permissions.require("app");
    const all = await (await call.desktop()).windows(call);
    return all.filter((window) => isManaged(window) && call.permissions.allowsApp(window.names)).map(
      windowSummary,
    );
  },
});

const snapshot = readTool({
  name: "gui_snapshot",
  description: "Show the elements of an app, window or element as indented text, with refs to act on.",
  input: z.strictObject({ ...target, json: z.boolean().default(false) }),
  assumed: ({ json }) => json ? [] : "",
  async run({ json: full, ...args }, call) {
    const found = targetOf(args);
    const desktop = await call.desktop();
    const parts = found.steps.length
      ? [await findElement(desktop, call, found, "look at")].map(({ window, element }) => ({
        window,
        root: element,
      }))
      : (await desktop.waitFor(
        call,
        `look at ${describeTarget(found)}`,
        async () => desktop.scope(call, found, await desktop.windows(call)),
      ))
        .map((window) => ({ window, root: undefined }));
    const nodes = await Promise.all(
      parts.map(({ window, root }) => snapshotOf(desktop, call, window, { root, full })),
    );
    return full ? nodes : printSnapshot(nodes);
  },
});

const read = readTool({
  name: "gui_read",
  description:
    "Read an element's whole text, its value or facts, a table's rows, or how many elements match.",
  input: z.strictObject({
    ...target,
    what: z.enum(["text", "value", "info", "rows", "count"]).default("text"),
    from: z.int().min(0).default(0).describe("first row"),
    limit: z.int().min(1).max(MAX_ROWS).default(200).describe("most rows"),
  }),
  assumed: ({ what }) => what === "rows" ? { headers: [], rows: [], total: 0 } : what === "info" ? {} : "",
  async run({ what, from, limit, ...args }, call) {
    const found = elementTarget(args, "read");
    const desktop = await call.desktop();
    if (what === "count") {
      const matches = await locateAll(desktop, call, found);
      if (matches instanceof Blind) {
        throw new AgentError(`Cannot count ${describeTarget(found)}: ${await matches.explain()}`);
      }
      return matches instanceof NotYet ? 0 : matches.length;
    }
    const match = await findElement(desktop, call, found, "read");
    if (what === "info") return await infoOf(desktop, call, match);
    if (what === "text") return await textOf(desktop, call, match.element);
    if (what === "rows") return await tableOf(desktop, call, match.element, { from, count: limit });
    const value = await valueOf(desktop, call, match.element);
    if (value === undefined) {
      throw new AgentError(
        `Cannot read a value of ${describeElement(match.element)}: it holds none. Read its text.`,
      );
    }
    return value;
  },
});

const wait = readTool({
  name: "gui_wait",
  description:
    "Wait until a window or element is in a state (visible by default), or has a text, value or count.",
  input: z.strictObject({
    ...target,
    state: z.enum([...WAIT_STATES, "still"]).optional(),
    hasText: pattern.optional(),
    hasValue: pattern.optional(),
    count: z.int().min(0).optional(),
    not: z.boolean().optional(),
  }),
  assumed: () => undefined,
  async run({ state, ...args }, call) {
    const [desktop, named] = [await call.desktop(), targetOf(args)];
    const found = { ...named, steps: call.options.healing?.replaced.get(keyOf(named)) ?? named.steps };
    await rememberIfThere(desktop, call, found);
    await (state === "still"
      ? awaitStillness(call, found)
      : expectThat(desktop, call, found, { ...args, state }));
    await rememberIfThere(desktop, call, found);
  },
});

const focused = readTool({
  name: "gui_focused",
  description: "Describe the element that has the keyboard focus; null if none tells so.",
  unlisted: true,
  input: z.strictObject({ timeout }),
  async run(_, call) {
    const desktop = await call.desktop();
    const window = await desktop.front(call, { steps: [] }, await desktop.windows(call));
    if (window instanceof NotYet) return null;
    const element = (await unlessGone(focusIn(desktop, call, window)))?.control;
    return element ? await infoOf(desktop, call, { element, window }) : null;
  },
});

const screen = readTool({
  name: "gui_screen",
  description: "Give the screen's bounds and the pointer's position.",
  unlisted: true,
  input: z.strictObject({ timeout }),
  async run(_, call) {
    const { driver } = await call.desktop();
    return { bounds: await driver.screen(call), pointer: await driver.pointer(call) };
  },
});

export const lookTools: Tool[] = [windows, snapshot, screenshot, text, read, wait, focused, screen];
