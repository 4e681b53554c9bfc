/**
 * Makes this process, and the driver processes that it starts, reach the double in AGENT_TEST_PROGRAM for what
 * Wine lacks. All other functions stay Wine's, so that windows and input are real.
 */
import childProcess from "node:child_process";
import { readCString } from "../../ffi/library.ts";

// deno-fmt-ignore
const DOUBLED = [
  "CoCreateInstance", "CoTaskMemFree", "SHCreateItemFromParsingName", "SysAllocStringLen", "SysFreeString",
  "VariantClear", "SetProcessDpiAwarenessContext", "EnumWindows",
];
const { dlopen } = Deno;
const { spawn } = childProcess;
const file = Deno.env.get("AGENT_TEST_PROGRAM");
const double = dlopen(file, {
  start: { parameters: [], result: "void" },
  attach: { parameters: [], result: "void" },
  read_journal: { parameters: [], result: "pointer" },
  count: { parameters: ["i32"], result: "i32" },
}).symbols;

Deno.dlopen = (library, symbols) => {
  const doubled = Object.entries(symbols).filter(([name]) => DOUBLED.includes(name))
    .map(([name, type]) => [name, { ...type, name: `Double_${name}` }]);
  return {
    symbols: { ...dlopen(library, symbols).symbols, ...dlopen(file, Object.fromEntries(doubled)).symbols },
  };
};

childProcess.spawn = (program, args, options) =>
  spawn(
    program,
    program === Deno.execPath() ? args.toSpliced(1, 0, `--preload=${import.meta.url}`) : args,
    options,
  );

if (Deno.mainModule.endsWith("/isolated/main.ts")) double.attach();
else double.start();

/** What the double and its form have logged, in all processes. */
export function journal() {
  return readCString(double.read_journal()).split("\n").slice(0, -1).map((line) => JSON.parse(line));
}

/** How many references, strings and arrays of the double this process holds. */
export function heldObjects() {
  return double.count(0);
}
