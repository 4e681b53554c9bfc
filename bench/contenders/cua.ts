/** cua-driver as a contender; see protocol.ts. */
import { setTimeout as sleep } from "node:timers/promises";
import { ANSWER_TIMEOUT_MS, digits, PRESS_MS, serve } from "../protocol.ts";

interface Element {
  role: string;
  label?: string;
  value?: string;
  selected?: boolean;
  element_token: string;
  frame?: { x: number; y: number; w: number; h: number };
}

interface Result {
  text: string;
  structuredJson: string;
  isError: boolean;
}

interface Driver {
  listWindows(input: { pid: number }): Promise<{ windows: { windowId: bigint }[] }>;
  callTool(name: string, json: string): Promise<Result>;
  shutdown(): Promise<void>;
}

// A specifier in a variable keeps the package out of the project's lock file and type check.
const PACKAGE = "npm:@trycua/cua-driver@0.34.0";
const driver: Driver = (await import(PACKAGE)).CuaDriver.create(undefined);

async function call(tool: string, args: object): Promise<Result> {
  const result = await driver.callTool(tool, JSON.stringify(args));
  if (result.isError) throw new Error(result.text);
  return result;
}

async function windowState(pid: number): Promise<Result> {
  const { windows: [{ windowId }] } = await driver.listWindows({ pid });
  // By default cua-driver stops reading after a second.
  const noLimits = { timeout_ms: 120_000, max_elements: 100_000 };
  return await call("get_window_state", {
    pid,
    window_id: Number(windowId),
    include_screenshot: false,
    ...noLimits,
  });
}

async function elementsOf(pid: number): Promise<Element[]> {
  return JSON.parse((await windowState(pid)).structuredJson).elements;
}

await serve({
  snapshot: async ({ pid }) =>
    (await elementsOf(pid)).map(({ role, label = "", value, selected, frame }) => ({
      role,
      name: label,
      states: selected ? ["selected", "checked"] : [],
      // cua-driver writes a whole number as "50.0".
      value: value?.replace(/^(\d+)\.0$/, "$1"),
      bounds: frame && { x: frame.x, y: frame.y, width: frame.w, height: frame.h },
    })),
  view: async ({ pid }) => (await windowState(pid)).text,
  async calculate({ pid, keys, answer }) {
    const elements = await elementsOf(pid);
    const pressed = new Map<string, number>();
    for (const key of keys) {
      if (pressed.has(key)) await sleep(Math.max(0, pressed.get(key)! + PRESS_MS - performance.now()));
      const button = elements.find(({ role, label }) => role === "button" && label?.split(" ")[0] === key);
      if (!button) throw new Error(`There is no button ${key} among ${elements.map(({ label }) => label)}`);
      await call("click", { pid, element_token: button.element_token });
      pressed.set(key, performance.now());
    }
    // cua-driver reads no value from a GTK 4.8 text view, so the answer comes from the list of past results.
    const deadline = performance.now() + ANSWER_TIMEOUT_MS;
    while (performance.now() < deadline) {
      const labels = [...(await windowState(pid)).text.matchAll(/label = "(.*)"/g)].map(([, text]) => text);
      const shown = labels.find((text) => digits(text) === answer);
      if (shown) return shown;
    }
    throw new Error("The answer did not show.");
  },
});
await driver.shutdown();
