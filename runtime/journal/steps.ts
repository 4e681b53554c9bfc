/** A call whole, as far as it is needed to make it again: for saving it as a script, and for resuming. */
import { createHash } from "node:crypto";
import type { ErrorCode, ErrorFacts } from "../../core/errors.ts";
import type { Rect } from "../../core/geometry.ts";
import type { Target } from "../../core/target.ts";
import type { Traits } from "../../core/traits.ts";

/** A window or element that a call acted on. */
export interface Subject {
  /** It holds no ref and no point. */
  target: Target;
  traits?: Traits;
  /** A PNG of the element, where it has no name to go by. */
  image?: Uint8Array;
  /** Under `--trace`: a PNG of the window before the action, and where the element is in it. */
  picture?: { bytes: Uint8Array; width: number; height: number; outline?: Rect };
}

/** Secrets are hidden in it. */
export interface Step {
  /** Left out if they are too large. */
  arguments?: Record<string, unknown>;
  /** Kept for a script's own calls, unless it is too large. */
  kept?: { result?: unknown };
  change?: boolean;
  /** It has begun to change things. */
  acted?: boolean;
  /** Another call made it, such as `run_script`. */
  nested?: boolean;
  /** It is a wait that we added, for what an action brought about. */
  check?: boolean;
  /** Why it needed a yes. */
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

/** Of a step's arguments, and of its result, as JSON. */
export const MAX_STEP_CHARACTERS = 1 << 20;

/** In place of a tool's name, this marks the row of a request to the model. */
export const MODEL_REQUEST = "model_request";
/** The name of the rows by which `agent.step` marks the start and the end of a group of calls. */
export const STEP_MARK = "step_mark";
