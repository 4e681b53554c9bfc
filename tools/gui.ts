import type { Tool } from "../core/tool.ts";
import { appTools } from "./gui/apps.ts";
import { elementTools } from "./gui/elements.ts";
import { inputTools } from "./gui/input.ts";
import { lookTools } from "./gui/look.ts";

export const guiTools: Tool[] = [...lookTools, ...appTools, ...elementTools, ...inputTools];
