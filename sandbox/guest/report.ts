/** Describes what a script threw, with the lines of the script where that happened. */
import { inspect } from "node:util";
import { AgentError, factsOf, messageFor, withDetails } from "../../core/errors.ts";
import type { Failure, Source } from "../protocol.ts";

const MAX_FRAMES = 5;
const MAX_LINE_CHARS = 200;

/** A module's name in stack frames. Quotes would void a `sourceURL`, and brackets confuse a frame. */
export function frameUrl({ url }: Source): string {
  return url.replace(/['()]/g, (char) => `%${char.charCodeAt(0).toString(16)}`);
}

/** Points an error at a line that is not running, such as an import. */
export function pointAtLine(error: Error, source: Source, line: number): Error {
  error.stack = `${error.name}: ${error.message}\n    at ${frameUrl(source)}:${line}:1`;
  return error;
}

/** The script's own frames, the innermost first, each with its line of source. */
function scriptFramesIn(stack: string, sources: Source[]): string[] {
  const frames = [...stack.matchAll(/^\s+at .*?(file:\/\/[^\s()]+):(\d+):\d+\)?$/gm)].flatMap(
    ([, url, line]) => {
      const source = sources.find((source) => frameUrl(source) === url);
      if (!source) return [];
      const text = source.text.split(/\r\n|[\n\r\u2028\u2029]/)[Number(line) - 1] ?? "";
      return `  at ${source.name}:${line}\n    ${line} | ${text.trim().slice(0, MAX_LINE_CHARS)}`.trimEnd();
    },
  );
  return [...new Set(frames)].slice(0, MAX_FRAMES);
}

/** The facts of what was thrown. Its `details` end with the places in the script where that happened. */
function factsWithPlaces(thrown: unknown, sources: Source[]): Failure {
  if (!(thrown instanceof Error)) return { found: `Uncaught ${inspect(thrown, { customInspect: false })}` };
  const facts = thrown instanceof AgentError
    ? factsOf(thrown)
    : { found: `${thrown.name}: ${thrown.message}` };
  // A script may have rewritten the message before it threw the error again.
  if (thrown instanceof AgentError && messageFor(facts) !== thrown.message) {
    Object.assign(facts, { goal: undefined, found: thrown.message, hint: undefined, details: undefined });
  }
  return withDetails(facts, scriptFramesIn(String(thrown.stack), sources));
}

export function describeFailure(thrown: unknown, sources: Source[]): Failure {
  const facts = factsWithPlaces(thrown, sources);
  if (!(thrown instanceof Error) || thrown.cause === undefined) return facts;
  const cause = factsWithPlaces(thrown.cause, sources);
  // An error that wraps a failed call stands for that call.
  const { log = cause.log, callId = cause.callId } = facts;
  return withDetails({ ...facts, log, callId }, [`Caused by: ${messageFor(cause)}`]);
}
