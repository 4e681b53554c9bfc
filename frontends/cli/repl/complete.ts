import type { Interpreter } from "../../../sandbox/interpreter.ts";

export const REPL_COMMANDS: Record<string, string> = {
  ".exit": "leave; so does Ctrl+D",
  ".help": "print this help",
  ".save": "FILE: write the entries that succeeded as a script",
  "/ask": "TASK: have the model do it; it remembers earlier ones",
};

const DOTTED_PATH = /(?:\.\.\.)?([\p{ID_Continue}$?.]*)$/u;
/** Readline takes no keys while it waits, and a busy guest never answers. */
const PATIENCE_MS = 2000;

/** The candidates, and the text before the cursor that they replace. */
export async function complete(line: string, interpreter: Interpreter): Promise<[string[], string]> {
  const starting = (names: string[], start: string): [string[], string] => [
    names.filter((name) => name.startsWith(start)),
    start,
  ];
  if (/^\.\w*$/.test(line)) return starting(Object.keys(REPL_COMMANDS), line);
  const path = DOTTED_PATH.exec(line)![1].replace(/^.*\.\.\./, "").split(/\??\./);
  const start = path.pop()!;
  // An empty part follows a call or an index, whose value only running it would tell.
  if (path.includes("")) return [[], start];
  const late = Promise.withResolvers<string[]>();
  const timer = setTimeout(() => late.resolve([]), PATIENCE_MS);
  const names = await Promise.race([interpreter.namesAt(path).catch(() => []), late.promise]);
  clearTimeout(timer);
  return starting(names, start);
}
