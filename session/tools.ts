/**
 * Gathers a session's tools. It is a module of its own, so that a command without tools does not load them.
 */
import type { Model } from "../model/client.ts";
import { taskTools } from "../model/tools.ts";
import type { Hub } from "../plugins/hub.ts";
import { browsingTools } from "../plugins/tools.ts";
import type { ScriptLimits } from "../runtime/config/config.ts";
import { scriptTool } from "../sandbox/tools.ts";
import { builtInTools } from "../tools/table.ts";
import type { Tool } from "../tools/tool.ts";

interface ToolSettings {
  timeout: number;
  limits?: ScriptLimits;
  modelIsSet: boolean;
  model(): Promise<Model>;
  hub(): Promise<Hub>;
}

export function sessionTools({ timeout, limits, modelIsSet, model, hub }: ToolSettings): Tool[] {
  return [
    ...builtInTools,
    scriptTool(timeout, limits),
    ...taskTools(model, modelIsSet),
    ...browsingTools(hub),
  ];
}
