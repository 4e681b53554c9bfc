import type { Surface } from "./tool.ts";

/**
 * The way in which input reaches a program: through its accessibility API, or as real pointer or key events.
 */
export type Route = "accessibility" | "pointer" | "keyboard";

/** The result of an action on the desktop. An action that fails throws an {@link AgentError} instead. */
export interface ActionResult {
  /**
   * `"confirmed"` means that the control shows what was requested. `"sent"` means that the input reached the
   * element, and that there is nothing to read back. `"skipped"` means that the run is a dry run.
   */
  effect: "confirmed" | "sent" | "skipped";
  /**
   * How the input was sent. It is missing if no input was needed, for example because the control was already
   * in the requested state.
   */
  route?: Route;
}

/** A change that the gate has made, or has skipped in a dry run. */
export interface ActionEvent {
  kind: "done" | "skipped";
  surface: Surface;
  /** One line that starts with a verb, with secrets masked. */
  summary: string;
  /** How the input was sent, such as "pointer". */
  route?: string;
  /** How long a finished change took. */
  ms?: number;
  /** The real paths that a finished change created, changed or removed. */
  touched?: string[];
  /** A real run would ask before this skipped change. */
  needsYes?: boolean;
  /** The dry run could not check this skipped change, because it builds on an earlier skipped one. */
  unchecked?: boolean;
}

/** The `[ACTION]` or `[DRY-RUN]` line of an event. */
export function formatAction({ kind, summary, route, ms = 0, needsYes, unchecked }: ActionEvent): string {
  if (kind === "skipped") {
    return `[DRY-RUN] ${unchecked ? "(unchecked) " : ""}${summary}${needsYes ? " (needs a yes)" : ""}`;
  }
  return `[ACTION] ${summary} (${route ? `via ${route}, ` : ""}${Math.round(ms)} ms)`;
}

/** The route that a tool's result names, if it names one. */
export function routeOf(result: unknown): string | undefined {
  const { route } = Object(result);
  return typeof route === "string" ? route : undefined;
}
