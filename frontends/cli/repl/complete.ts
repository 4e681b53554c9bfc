/** Tab completion in the REPL. */
import type { Interpreter } from "../../../sandbox/interpreter.ts";

export const REPL_COMMANDS: Record<string, string> = {
  ".exit": "leave; so does Ctrl+D",
  ".help": "print this help",
  ".save": "FILE: write the entries that succeeded as a script",
  "/ask": "TASK: have the model do it; it remembers earlier ones",
};

const DOTTED_PATH = /(?:\.\.\.)?([\p{ID_Continue}$?.]*)$/u;
/** Readline takes no keys while it waits, and a busy guest never answers. */
const COMPLETION_TIMEOUT_MS = 2000;

/** Returns the candidates, and the text before the cursor that a candidate replaces. */
export async function complete(line: string, interpreter: Interpreter): Promise<[string[], string]> {
  const withPrefix = (names: string[], prefix: string): [string[], string] => [
    names.filter((name) => name.startsWith(prefix)),
    prefix,
  ];
  if (/^\.\w*$/.test(line)) return withPrefix(Object.keys(REPL_COMMANDS), line);
  const path = DOTTED_PATH.exec(line)![1].replace(/^.*\.\.\./, "").split(/\??\./);
  const prefix = path.pop()!;
  // An empty part follows a call or an index, whose value cannot be known without running code.
  if (path.includes("")) return [[], prefix];
  const timedOut = Promise.withResolvers<string[]>();
  const timer = setTimeout(() => timedOut.resolve([]), COMPLETION_TIMEOUT_MS);
  const names = await Promise.race([interpreter.namesAt(path).catch(() => []), timedOut.promise]);
  clearTimeout(timer);
  return withPrefix(names, prefix);
}
