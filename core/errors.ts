/** Why a call did not succeed. Each code has an exit status. */
export type ErrorCode = "failed" | "timeout" | "gone" | "blocked" | "usage" | "denied" | "stopped";

const EXIT_STATUS: Record<ErrorCode, number> = {
  failed: 1,
  timeout: 1,
  gone: 1,
  blocked: 1,
  usage: 2,
  denied: 3,
  stopped: 130,
};

/** A failure that is explained to the user: what could not be done, a colon, what was found, and the mend. */
export class AgentError extends Error {
  override name = "AgentError";
  constructor(message: string, readonly code: ErrorCode = "failed") {
    super(message);
  }
}

export function hasCode(error: unknown, code: ErrorCode): error is AgentError {
  return error instanceof AgentError && error.code === code;
}

export function exitStatus(error: unknown): number {
  return error instanceof AgentError ? EXIT_STATUS[error.code] : 1;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
