/** What the journal stores so that a call can be repeated: in a saved script, or in a resumed run. */
import { createHash } from "node:crypto";
import type { ErrorCode, ErrorFacts } from "../../core/errors.ts";
import type { Point, Rect } from "../../core/geometry.ts";
import type { Target } from "../../core/target.ts";
import type { Traits } from "../../core/traits.ts";

/** A window or element that a call acted on. */
export interface Subject {
  /** The target holds no ref and no point. */
  target: Target;
  traits?: Traits;
  /** For a path of menu items in this window, the traits of each item. */
  menuItems?: Traits[];
  /** The exact point that was hit, counted from the element's top left corner. */
  position?: Point;
  /** A PNG of the element, if the element has no name. */
  image?: Uint8Array;
  /** Under `--trace`: a PNG of the window before the action, and where the element is in it. */
  picture?: { bytes: Uint8Array; width: number; height: number; outline?: Rect };
}

/** The details of one call. Secrets are masked in the stored form. */
export interface Step {
  /** The call's arguments, unless they are too large. */
  arguments?: Record<string, unknown>;
  /** The result of a script's own call or of a launch, unless the result is too large. */
  kept?: { result?: unknown };
  /** The `digest` of a masked result that was too large to keep. */
  resultDigest?: string;
  /** The user chose to go on without the parts of the result that the journal lacks. */
  takenAsDone?: boolean;
  change?: boolean;
  /** The call has begun to make its change. */
  acted?: boolean;
  /** Another call, such as `run_script`, made this call. */
  nested?: boolean;
  /** The call is a wait that Deskhand added, to check the effect of an action. */
  check?: boolean;
  /** Why the call needed a yes. */
  risk?: string;
  code?: ErrorCode;
  /** The facts of the error that ended the call. Runs of version 0.1.0 have only its message and code. */
  failure?: ErrorFacts;
  subjects?: Subject[];
}

/** What is needed to start a run again. */
export interface Job {
  argv: string[];
  /** The SHA-256 of the script and of each of its imports, by real path. */
  sources?: Record<string, string>;
  /** The run that this one continues. */
  resumes?: string;
  /** The id of the call whose error ended the run, if that is known. */
  failedCall?: number;
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/** The maximum length, as JSON, of each of a step's arguments, result and failure. */
export const MAX_STEP_CHARACTERS = 1 << 20;
/** The result of a change cannot be read again, so more of it is kept if the journal has the room. */
export const MAX_CHANGE_RESULT_CHARACTERS = 32 << 20;

/** In place of a tool's name, this marks the row of a request to the model. */
export const MODEL_REQUEST = "model_request";
/** The name of the rows by which `agent.step` marks the start and the end of a group of calls. */
export const STEP_MARK = "step_mark";
/** The name of the row with which `agent.each` begins a job. */
export const JOB_ITEMS = "job_items";
/** The name of the rows by which `agent.each` marks the start and the end of each item, and the end of the job. */
export const JOB_MARK = "job_mark";
