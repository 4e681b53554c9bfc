import type { CallByName, CallTool, OnlyKnownKeys, ToolArgs, ToolName } from "../tools/signatures.ts";

/** Calls a tool and drops its result. */
export type Act = <Name extends ToolName, Args extends ToolArgs<Name>>(
  name: Name,
  args: OnlyKnownKeys<Name, Args>,
) => Promise<void>;

/** An action of the script API gives nothing, although its tool names the route that it took. */
export function actionsOf(call: CallTool): Act {
  return async (name, args) => {
    await (call as CallByName)(name, args as object);
  };
}
