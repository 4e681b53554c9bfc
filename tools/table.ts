import type { Tool } from "../core/tool.ts";
import { fileChangeTools } from "./file-changes.ts";
import { fileSearchTools } from "./file-search.ts";
import { fileReadTools } from "./files.ts";
import { guiTools } from "./gui.ts";
import { evidence } from "./gui/evidence.ts";
import { picturingFailure } from "./gui/subject.ts";
import { netTools } from "./net.ts";
import { stepMark } from "./steps.ts";
import { systemTools } from "./system.ts";

export { scriptTool } from "../sandbox/tools.ts";
export { taskTools } from "../model/tools.ts";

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
