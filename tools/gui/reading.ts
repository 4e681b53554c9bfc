/** Tools that read windows and elements, or wait for them, and change nothing. */
import { z } from "zod";
import type { WindowInfo } from "../../core/driver.ts";
import type { Role } from "../../core/element.ts";
import { AgentError, unlessGone } from "../../core/errors.ts";
import { NotYet } from "../../core/retry.ts";
import { describeTarget, type Target } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import { briefLines } from "../../desktop/brief-lines.ts";
import { type Desktop, isManaged } from "../../desktop/desktop.ts";
import { expectThat, WAIT_STATES } from "../../desktop/expect.ts";
import { readFocus } from "../../desktop/focus.ts";
import { describeElement } from "../../desktop/match.ts";
import { infoOf, ocrConfidenceOf, textOf, unreadInside, valueOf, withWholeText } from "../../desktop/read.ts";
import { selectedTextOf } from "../../desktop/select-text.ts";
import { findInSnapshot } from "../../desktop/snapshot-find.ts";
import { linesOf, printElement, printSnapshot } from "../../desktop/snapshot-lines.ts";
import { type SnapshotNode, snapshotOf } from "../../desktop/snapshot.ts";
import { explainGap, survey } from "../../desktop/survey.ts";
import type { WindowSummary } from "../results.ts";
import { timeout } from "../timeout.ts";
import { type GuiCall, guiTool } from "../tool.ts";
import { ocrRemark, ocrText, screenshot, waitForStillTarget } from "./pictures.ts";
import { printReading, readCells, readRows } from "./table-reading.ts";
import { assertOn, elementTarget, findElement, pattern, target, targetOf } from "./target.ts";

const MAX_ROWS = 10_000;

export function windowSummary(
  { names, pid, title, bounds, active, minimized, modal }: WindowInfo,
): WindowSummary {
  return { app: names[0], names, pid, title, bounds, active, minimized, modal };
}

export function printWindows(windows: WindowSummary[]): string {
  return windows.map((window) => {
    const states = (["active", "modal", "minimized"] as const).filter((state) => window[state]);
    return `- app ${quote(window.app)}, window ${quote(window.title)}${
      states.map((state) => ` [${state}]`).join("")
    }`;
  }).join("\n") || "No granted program has a window.";
}

const windows = guiTool.read({
  name: "gui_windows",
  description: "List the open windows, topmost first.",
  view: "text",
  plainText: printWindows,
  input: z.strictObject({ timeout }),
  async run(_, call) {
    if (!call.permissions.grantsAny("app")) await call.permissions.require("app");
    const desktop = await call.desktop();
    const allWindows = await desktop.windows(call.deadline);
    const granted = allWindows.filter((window) =>
      isManaged(window) && call.permissions.allowsApp(window.names)
    );
    return granted.map(windowSummary);
  },
});

/**
 * Takes a snapshot of the target's element, or else of each of its windows. With `full`, every element has
 * its bounds. `apps` names the programs of those windows.
 */
async function snapshotNodes(
  call: GuiCall,
  wanted: Target,
  options: { full?: boolean; wholeTables?: boolean } = {},
): Promise<{ nodes: SnapshotNode[]; apps: string[] }> {
  const desktop = await call.desktop();
  const { deadline } = call;
  if (wanted.steps.length) {
    const { window, element } = await findElement(desktop, call, wanted, "look at");
    return {
      nodes: [await snapshotOf(desktop, deadline, window, { root: element, full: options.full })],
      apps: [],
    };
  }
  const windows = await desktop.waitForTarget(
    deadline,
    `look at ${describeTarget(wanted)}`,
    async () => desktop.matchingWindows(wanted, await desktop.windows(deadline)),
  );
  const nodes = await Promise.all(windows.map((window) => snapshotOf(desktop, deadline, window, options)));
  return { nodes, apps: [...new Set(windows.map(({ names }) => names[0]))] };
}

/** The tools that suit a focused element of each role, besides `gui_press`. */
const TOOLS_BY_ROLE: Partial<Record<Role, string>> = {
  textbox: "gui_fill, gui_type",
  spinbutton: "gui_fill, gui_type",
  slider: "gui_fill with a number",
  checkbox: "gui_fill with true or false",
  radio: "gui_fill with true",
  combobox: "gui_select",
  table: "gui_select, gui_read with rows",
  terminal: "gui_type",
};

/** The snapshot, and a last line that tells a model which element has the focus. */
export function printWithFocus(nodes: SnapshotNode[], shorten?: typeof briefLines): string {
  const text = printSnapshot(nodes, shorten);
  const focused = linesOf(nodes).findLast(({ states, ref }) => ref && states.includes("focused"));
  if (!focused) return text;
  const tools = TOOLS_BY_ROLE[focused.role] ?? "gui_click";
  return `${text}\nFocus: ${printElement(focused)} [ref=${focused.ref}], which takes ${tools}, gui_press`;
}

const snapshot = guiTool.read({
  name: "gui_snapshot",
  description: "List the elements of an app, window or element, with refs to act on.",
  argsForSmallModels: ["app"],
  view: "text",
  modelArgs: { focusLine: true },
  input: z.strictObject({
    ...target,
    find: z.string().trim().min(1).max(1000).optional().describe(
      "only elements with this text or role; | means or",
    ),
    json: z.boolean().default(false),
    focusLine: z.boolean().default(false).describe("end the text with a line on the focused element"),
  }),
  dryRunResult: ({ json }) => json ? [] : "",
  async run({ json, focusLine, find, ...args }, call) {
    const wanted = targetOf(args);
    const { nodes: all, apps } = await snapshotNodes(call, wanted, {
      full: json,
      wholeTables: find !== undefined,
    });
    // A search in the real texts would let a model spell out a secret that it is not shown.
    const found = find === undefined
      ? undefined
      : findInSnapshot(all, find, (text) => call.secrets.redact(text));
    const nodes = found?.nodes ?? all;
    if (json) return nodes;
    const { readByModel } = (await call.desktop()).access;
    // A snapshot of one element is how a model gets all of a toolbar or a table.
    const shorten = readByModel && !wanted.steps.length ? briefLines : undefined;
    let text = focusLine && !found ? printWithFocus(nodes, shorten) : printSnapshot(nodes);
    if (readByModel && apps.length && args.app === undefined) {
      text = `App: ${apps.map((app) => quote(app)).join(", ")}\n${text}`;
    }
    if (found?.count === 0) text += `\nNo element that was read has ${quote(find!)}.`;
    // The text is made to be read by a person or a model, so secrets are masked in it.
    return call.secrets.redact(text);
  },
});

const tree = guiTool.read({
  name: "gui_tree",
  description: "Give what gui_snapshot shows as data, without the bounds that its json adds.",
  unlisted: true,
  privateResult: true,
  input: z.strictObject(target),
  run: async (args, call) => (await snapshotNodes(call, targetOf(args))).nodes,
});

/** Waits only while a part that could hold matches is still loading, and throws if such a part cannot be read. */
function countMatches(
  desktop: Desktop,
  { deadline }: GuiCall,
  wanted: Target,
  isEnough = (_count: number): boolean => false,
): Promise<number> {
  const goal = `count ${describeTarget(wanted)}`;
  return desktop.waitFor(deadline, goal, async () => {
    const result = await survey(desktop, deadline, wanted, isEnough);
    if (!result.gap || isEnough(result.count)) return result.count;
    const unknown = explainGap(result, result.gap);
    if (result.gap.temporary) return unknown;
    throw new AgentError({ goal, ...unknown.reason() });
  });
}

const read = guiTool.read({
  name: "gui_read",
  listedArgs: ["role", "name", "label"],
  description: "Read an element's whole text, or a table.",
  plainText: printReading,
  input: z.strictObject({
    ...target,
    what: z.enum(["text", "value", "info", "rows", "count", "visible", "selection"]).default("text").describe(
      "default text",
    ),
    cells: z.string().optional().describe("a table's range, as A1:E5"),
    from: z.int().min(0).default(0).describe("first row"),
    limit: z.int().min(0).max(MAX_ROWS).default(200).describe("most rows"),
  }),
  dryRunResult({ what, cells }) {
    if (cells !== undefined) return [];
    if (what === "rows") return { headers: [], rows: [], total: 0 };
    if (what === "visible") return false;
    return what === "info" ? { states: [] } : "";
  },
  async run({ what, from, limit, cells, ...args }, call) {
    const namesNoTable = cells !== undefined && !targetOf(args).steps.length;
    const wanted = elementTarget(namesNoTable ? { ...args, role: "table" } : args, "read");
    const desktop = await call.desktop();
    if (cells !== undefined) return await readCells(desktop, call, wanted, cells);
    if (what === "count") return await countMatches(desktop, call, wanted);
    if (what === "visible") return await countMatches(desktop, call, wanted, (count) => count > 0) > 0;
    if (what === "rows") return await readRows(desktop, call, wanted, { from, count: limit });
    const match = await findElement(desktop, call, wanted, "read");
    if (what === "info") return await infoOf(desktop, call.deadline, match);
    const { element } = await withWholeText(desktop, call.deadline, match);
    if (what === "selection") return await selectedTextOf(desktop, call.deadline, element);
    const value = await (what === "text" ? textOf : valueOf)(desktop, call.deadline, element);
    if (value === undefined) {
      throw new AgentError({
        goal: `read a value of ${describeElement(element)}`,
        found: "it holds none",
        hint: "Read its text.",
      });
    }
    const confidence = await ocrConfidenceOf(desktop, call.deadline, element);
    if (confidence !== undefined) {
      call.remark(ocrRemark([{ text: value, confidence }]));
    }
    const unread = what === "text" ? unreadInside(element) : undefined;
    if (unread) call.remark({ text: `The text is not whole: ${unread}.`, warns: true });
    return value;
  },
});

const wait = guiTool.read({
  name: "gui_wait",
  asserts: true,
  listedArgs: ["role", "name", "text", "timeout"],
  description: "Wait for a window or element, as after starting something slow.",
  input: z.strictObject({
    ...target,
    state: z.enum([...WAIT_STATES, "still"]).optional().describe("default visible"),
    hasText: pattern.optional().describe("text to wait for"),
    containsText: pattern.optional().describe("a part of the text to wait for"),
    hasValue: pattern.optional().describe("value to wait for"),
    count: z.int().min(0).optional().describe("matches"),
    not: z.boolean().optional().describe("the opposite"),
  }),
  dryRunResult: () => undefined,
  async run({ state, ...args }, call) {
    const desktop = await call.desktop();
    await assertOn(call, { wanted: targetOf(args), condition: { ...args, state } }, async (wanted) => {
      if (state === "still") await waitForStillTarget(call, wanted);
      else await expectThat(desktop, call.deadline, wanted, { ...args, state });
    });
  },
});

const focused = guiTool.read({
  name: "gui_focused",
  description: "Describe the element that has the keyboard focus; null if none tells so.",
  unlisted: true,
  input: z.strictObject({ timeout }),
  async run(_, call) {
    const desktop = await call.desktop();
    const window = await desktop.frontWindow({ steps: [] }, await desktop.windows(call.deadline));
    if (window instanceof NotYet) return null;
    const element = (await unlessGone(readFocus(desktop, call.deadline, window)))?.control;
    return element ? await infoOf(desktop, call.deadline, { element, window }) : null;
  },
});

const screen = guiTool.read({
  name: "gui_screen",
  description: "Give the screen's bounds and the pointer's position.",
  unlisted: true,
  input: z.strictObject({
    pointer: z.boolean().default(false).describe("fail if no grant covers the pointer's position"),
    timeout,
  }),
  async run({ pointer: required }, call) {
    const { permissions, deadline } = call;
    // The position tells what a person is doing, so it needs some grant. The screen's bounds need none.
    const mayLocatePointer = (): boolean => permissions.grantsAny("app") || permissions.allows("screen");
    if (required && !mayLocatePointer()) await permissions.require("screen");
    const { driver } = await call.desktop();
    const bounds = await driver.screen(deadline);
    return { bounds, pointer: mayLocatePointer() ? await driver.pointer(deadline) : undefined };
  },
});

export const readingTools = [windows, snapshot, tree, screenshot, ocrText, read, wait, focused, screen];
