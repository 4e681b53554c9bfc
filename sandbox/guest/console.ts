/** The `console` of scripts, whose output goes to the host. */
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
  const toPrintable = (value: unknown): unknown => {
    if (value instanceof Error) return describe(value);
    if (value instanceof URL) return value.href;
    return showScopes(value) ?? value;
  };
  const methods = METHODS.map((name) => [
    name,
    (...values: unknown[]): void => {
      Reflect.apply(real[name], real, values.map(toPrintable));
    },
  ]);
  return { ...Object.fromEntries(methods), dir: (value: unknown): void => real.log(toPrintable(value)) };
}
