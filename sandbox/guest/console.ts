import { Console } from "node:console";
import type { Stream } from "../protocol.ts";
import { showScopes } from "./show.ts";

const METHODS = [
  "log",
  "info",
  "debug",
  "warn",
  "error",
  "trace",
  "assert",
  "table",
  "group",
  "groupCollapsed",
  "groupEnd",
  "count",
  "countReset",
  "time",
  "timeLog",
  "timeEnd",
] as const;

export function createConsole(
  onOutput: (stream: Stream, text: string) => void,
  describe: (error: Error) => string,
): object {
  const sink = (stream: Stream): NodeJS.WritableStream =>
    ({
      write: (text: string) => onOutput(stream, text.replace(/\n$/, "")),
    }) as unknown as NodeJS.WritableStream;
  const real = new Console({
    stdout: sink("stdout"),
    stderr: sink("stderr"),
    ignoreErrors: false,
    colorMode: false,
    // An object's own inspection hook would be handed the runtime's internals.
    inspectOptions: { customInspect: false, depth: 6 },
  });
  const shown = (value: unknown): unknown =>
    value instanceof Error ? describe(value) : value instanceof URL ? value.href : showScopes(value) ?? value;
  const methods = METHODS.map((name) => [
    name,
    (...values: unknown[]): void => void Reflect.apply(real[name], real, values.map(shown)),
  ]);
  return { ...Object.fromEntries(methods), dir: (value: unknown): void => real.log(shown(value)) };
}
