import type { Deadline } from "../../../core/deadline.ts";
import type { Driver } from "../../../core/driver.ts";
import type { NotYet } from "../../../core/retry.ts";
import type { OwnPrograms } from "./own-programs.ts";
import type { Report } from "./report.ts";

/** What the steps of the self-test work with. */
export interface StepContext {
  report: Report;
  driver: Driver;
  programs: OwnPrograms;
  /** A temporary folder, which is removed at the end. */
  folder: string;
  /** A fresh deadline of the run's timeout. */
  deadline(): Deadline;
  waitFor(goal: string, attempt: () => Promise<NotYet | undefined>): Promise<void>;
}
