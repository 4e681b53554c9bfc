/** The built-in tools. `model/`, `plugins/` and `sandbox/` add their own to a session. */
import type { ToolDeclaration } from "../core/tool.ts";
import { fileChangeTools } from "./file-changes.ts";
import { fileSearchTools } from "./file-search.ts";
import { tableTools } from "./file-tables.ts";
import { fileReadTools } from "./files.ts";
import { appTools } from "./gui/apps.ts";
import { chooseFile } from "./gui/choose-file.ts";
import { clipboardTools } from "./gui/clipboard.ts";
import { elementTools } from "./gui/elements.ts";
import { evidence } from "./gui/evidence.ts";
import { keyboardTools } from "./gui/keyboard.ts";
import { matchScreenshot } from "./gui/match-screenshot.ts";
import { readingTools } from "./gui/reading.ts";
import { mouseTools } from "./gui/mouse.ts";
import { pointerTools } from "./gui/pointer.ts";
import { withFailurePicture } from "./gui/subject.ts";
import { jobTools } from "./jobs.ts";
import { netTools } from "./net.ts";
import { stepMark } from "./steps.ts";
import { systemTools } from "./system.ts";

const guiTools = [
  ...readingTools,
  ...appTools,
  ...pointerTools,
  ...elementTools,
  chooseFile,
  ...keyboardTools,
  ...mouseTools,
  ...clipboardTools,
];

/** The lists carry no type annotation, so that `signatures.ts` can read each tool's own types from them. */
export const builtInTools = [
  ...guiTools.map(withFailurePicture),
  ...fileReadTools,
  ...fileSearchTools,
  ...fileChangeTools,
  ...tableTools,
  ...systemTools,
  ...netTools,
  stepMark,
  ...jobTools,
  evidence,
  matchScreenshot,
];

/** The declaration of a tool that the journal names, unless a higher layer or a plugin added that tool. */
export function findBuiltInTool(name: string): ToolDeclaration | undefined {
  return builtInTools.find((tool) => tool.name === name);
}
