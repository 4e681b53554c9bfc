import { inspect } from "node:util";
import { AgentError } from "../../core/errors.ts";
import type { Failure, Source } from "../protocol.ts";

const MAX_PLACES = 5;
const MAX_LINE_CHARS = 200;

/** A module's name in stack frames. Quotes would void a `sourceURL`, and brackets confuse a frame. */
export function frameUrl({ url }: Source): string {
  return url.replace(/['()]/g, (char) => `%${char.charCodeAt(0).toString(16)}`);
}

/** Points an error at a line that is not running, such as an import. */
export function placed(error: Error, source: Source, line: number): Error {
  error.stack = `${error.name}: ${error.message}\n    at ${frameUrl(source)}:${line}:1`;
  return error;
}

/** The script's own frames, the innermost first, each with its line of source. */
function placesIn(stack: string, sources: Source[]): string[] {
  const places = [...stack.matchAll(/^\s+at .*?(file:\/\/[^\s()]+):(\d+):\d+\)?$/gm)].flatMap(
    ([, url, line]) => {
      const source = sources.find((source) => frameUrl(source) === url);
      if (!source) return [];
      const text = source.text.split(/\r\n|[\n\r\u2028\u2029]/)[Number(line) - 1] ?? "";
      return `  at ${source.name}:${line}\n    ${line} | ${text.trim().slice(0, MAX_LINE_CHARS)}`.trimEnd();
    },
  );
  return [...new Set(places)].slice(0, MAX_PLACES);
}

function headline(thrown: unknown): string {
  if (thrown instanceof AgentError) return thrown.message;
  if (thrown instanceof Error) return `${thrown.name}: ${thrown.message}`;
  return `Uncaught ${inspect(thrown, { customInspect: false })}`;
}

export function describeFailure(thrown: unknown, sources: Source[]): Failure {
  const describe = (error: unknown): string =>
    [headline(error), ...error instanceof Error ? placesIn(String(error.stack), sources) : []].join("\n");
  const cause = thrown instanceof Error && thrown.cause !== undefined
    ? `\nCaused by: ${describe(thrown.cause)}`
    : "";
  return { message: describe(thrown) + cause, code: thrown instanceof AgentError ? thrown.code : "failed" };
}
