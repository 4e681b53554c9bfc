import type { Tool } from "../host/tool.ts";
import { fileChangeTools } from "./file-changes.ts";
import { fileSearchTools } from "./file-search.ts";
import { fileReadTools } from "./files.ts";
import { evidence } from "./gui-evidence.ts";
import { picturingFailure } from "./gui-subject.ts";
import { guiTools } from "./gui.ts";
import { netTools } from "./net.ts";
import { stepMark } from "./steps.ts";
import { systemTools } from "./system.ts";

export { scriptTool } from "./script.ts";
export { taskTools } from "./tasks.ts";

export const tools: Tool[] = [
  ...guiTools.map(picturingFailure),
  ...fileReadTools,
  ...fileSearchTools,
  ...fileChangeTools,
  ...systemTools,
  ...netTools,
  stepMark,
  evidence,
];
