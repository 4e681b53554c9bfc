import { BROWSERS } from "./applications/browsers.ts";
import { EDITORS } from "./applications/editors.ts";
import { GRAPHICS } from "./applications/graphics.ts";
import { OFFICE } from "./applications/office.ts";
import { RECORDS } from "./applications/records.ts";
import { UNTUNED } from "./applications/untuned.ts";
import { CODING } from "./coding.ts";
import { FILE_CHORES } from "./file-chores.ts";
import { FORMS } from "./forms.ts";
import { REAL_PROGRAMS } from "./real-programs.ts";
import { TABLES } from "./tables.ts";
import type { Task } from "./task.ts";

export const TASKS: Task[] = [
  ...REAL_PROGRAMS,
  ...FORMS,
  ...TABLES,
  ...CODING,
  ...FILE_CHORES,
  ...OFFICE,
  ...GRAPHICS,
  ...BROWSERS,
  ...RECORDS,
  ...EDITORS,
  ...UNTUNED,
];
