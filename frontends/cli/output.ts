/** Everything that the command line writes to stdout and stderr goes through this file. */
import { writeAllSync } from "../../core/io.ts";
import { printable, toJson } from "../../core/text.ts";

/** Whether `progress` has left a line open on stderr. */
let midLine = false;

type Stream = "stdout" | "stderr";

let redirected: ((stream: Stream, text: string) => void) | undefined;

/** Sends all output to `receive`, in a process that runs the commands of other processes. */
export function redirectOutput(receive: typeof redirected): void {
  redirected = receive;
}

/** Writes the text as it is, except for what is not safe for a terminal. */
export function writeOutput(stream: Stream, text: string): void {
  if (redirected) return redirected(stream, text);
  try {
    writeAllSync(Deno[stream], new TextEncoder().encode(printable(text)));
  } catch (error) {
    // A reader that has closed the pipe, such as `head`, is no reason to leave a job half done.
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}

function writeLine(stream: Stream, text: string): void {
  if (midLine) progress("\n", "");
  writeOutput(stream, `${text}\n`);
}

/** Writes one piece of a streamed text to stderr, with `margin` before each line. */
export function progress(piece: string, margin: string): void {
  for (const part of piece.split(/(?<=\n)/)) {
    writeOutput("stderr", midLine ? part : margin + part);
    midLine = !part.endsWith("\n");
  }
}

/** Writes a result to stdout, made safe for a terminal. */
export function print(text: string): void {
  writeLine("stdout", text);
}

/** Writes progress or an error to stderr, made safe for a terminal. */
export function note(text: string): void {
  writeLine("stderr", text);
}

/** Writes JSON to stdout, with bytes as base64. */
export function printJson(value: unknown): void {
  print(toJson(value ?? null, 2));
}

/** Lines up rows of cells. */
export function columns(rows: string[][]): string {
  const widths = rows[0]?.map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  return rows.map((row) => row.map((cell, i) => cell.padEnd(widths[i])).join("  ").trimEnd()).join("\n");
}
