/** The assertions on an app, a window or a locator. Each is one tool call, which waits until it holds. */
import type { CallTool, ToolArgs } from "../tools/signatures.ts";
import { argumentsOf, patternOf, required, targetOf } from "./scopes.ts";
import type { Assertions, Scope, ScreenshotAssertionOptions, Timed } from "./types.ts";

export function createAssertions(call: CallTool, scope: Scope, not = false): Assertions {
  const target = argumentsOf(targetOf(scope));
  type Condition = Pick<ToolArgs<"gui_wait">, "state" | "hasText" | "containsText" | "hasValue" | "count">;
  const wait = (condition: Condition, options?: Timed): Promise<void> =>
    call("gui_wait", { ...options, ...target, ...condition, ...(not ? { not } : {}) });
  return {
    get not(): Assertions {
      return createAssertions(call, scope, !not);
    },
    toBeVisible: (options) => wait({ state: "visible" }, options),
    toBeHidden: (options) => wait({ state: "hidden" }, options),
    toBeEnabled: (options) => wait({ state: "enabled" }, options),
    toBeDisabled: (options) => wait({ state: "disabled" }, options),
    toBeChecked: ({ checked = true, ...options } = {}) =>
      wait({ state: checked ? "checked" : "unchecked" }, options),
    toBeFocused: (options) => wait({ state: "focused" }, options),
    toBeSelected: (options) => wait({ state: "selected" }, options),
    toBeExpanded: (options) => wait({ state: "expanded" }, options),
    toContainText: (text, options) => wait({ containsText: patternOf(text) }, options),
    toHaveScreenshot(first?: string | ScreenshotAssertionOptions, second?: ScreenshotAssertionOptions) {
      const [file, { mask = [], ...options } = {}] = typeof first === "string"
        ? [first, second]
        : [undefined, first];
      const masked = mask.map((locator) => argumentsOf(targetOf(locator)));
      return call("gui_match_screenshot", { ...options, ...target, file, mask: masked, not });
    },
    toHaveText: (text, options) => wait({ hasText: patternOf(text) }, options),
    toHaveValue: (value, options) =>
      wait({ hasValue: patternOf(typeof value === "number" ? String(value) : value) }, options),
    toHaveCount: (count, options) => wait({ count: required(count, "count") }, options),
  };
}
