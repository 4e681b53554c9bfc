/**
 * The desktop part of the script API. This file holds types only. The API reference in docs/api/ is generated
 * from the doc comments of these types, so run `deno task reference` after you change one.
 */
export type { ActionResult } from "../core/action.ts";
export type { ElementInfo, Role } from "../core/element.ts";
export type { Point, Rect } from "../core/geometry.ts";
export type { OcrText, Screenshot, WindowSummary } from "../tools/results.ts";
export type * from "./types/assertions.ts";
export type * from "./types/common.ts";
export type * from "./types/devices.ts";
export type * from "./types/locator.ts";
export type * from "./types/scope.ts";
export type * from "./types/windows.ts";
