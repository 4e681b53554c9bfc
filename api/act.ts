import type { ActionResult } from "../core/action.ts";
import type { CallByName, CallTool, OnlyKnownKeys, ToolArgs, ToolName } from "../tools/signatures.ts";

type CallReturning<Result> = <Name extends ToolName, Args extends ToolArgs<Name>>(
  name: Name,
  args: OnlyKnownKeys<Name, Args>,
) => Promise<Result>;

/** Calls tools that send input, and gives how each action ended. A tool gives no result in a dry run. */
export function inputActionsOf(call: CallTool): CallReturning<ActionResult> {
  return async (name, args) =>
    await (call as CallByName)(name, args as object) as ActionResult | undefined ?? { effect: "skipped" };
}

/** Calls tools and drops their results. */
export function actionsOf(call: CallTool): CallReturning<void> {
  return async (name, args) => {
    await (call as CallByName)(name, args as object);
  };
}
