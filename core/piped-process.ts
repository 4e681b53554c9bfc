/** Starts a child process whose output is read through pipes. */
import process from "node:process";
import type { Readable } from "node:stream";

export interface PipedProcess extends Pick<Deno.ChildProcess, "pid" | "stdin" | "status" | "kill"> {
  readonly stdout: ReadableStream<Uint8Array<ArrayBuffer>>;
  readonly stderr: ReadableStream<Uint8Array<ArrayBuffer>>;
}

interface PipedOptions extends Pick<Deno.CommandOptions, "cwd" | "detached" | "windowsRawArguments"> {
  args: string[];
  /** The child gets these variables and no others. */
  env: Record<string, string>;
  stdin: "piped" | "null";
}

/** `Readable.toWeb` leaves a rejection unhandled, which ends the run, if a pipe is cancelled just as it ends. */
function toWebStream(pipe: Readable): PipedProcess["stdout"] {
  const chunks = pipe[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(new Uint8Array(value));
    },
    cancel: () => void pipe.destroy(),
  });
}

/**
 * On Windows, each pipe of `Deno.Command` takes up a thread while it is read, and Deno has only four threads for each
 * core. With two cores, a fourth child would stop all reading and writing. Node's API reads pipes without threads.
 */
function spawnWithoutThreads(
  program: string,
  { args, stdin, windowsRawArguments, ...options }: PipedOptions,
): PipedProcess | undefined {
  const { Writable } = process.getBuiltinModule("node:stream");
  const child = process.getBuiltinModule("node:child_process").spawn(program, args, {
    ...options,
    stdio: [stdin === "piped" ? "pipe" : "ignore", "pipe", "pipe"],
    windowsVerbatimArguments: windowsRawArguments,
    // The child shares our console, by which the driver knows the terminal that runs us.
    windowsHide: false,
  });
  child.on("error", () => {});
  if (child.pid === undefined) return undefined;
  return {
    pid: child.pid,
    stdin: child.stdin ? Writable.toWeb(child.stdin) : new WritableStream(),
    stdout: toWebStream(child.stdout!),
    stderr: toWebStream(child.stderr!),
    // Windows has no signals. A process that was killed ends with the code 1.
    status: new Promise((resolve) =>
      child.on("exit", (code) => resolve({ success: code === 0, code: code ?? 1, signal: null }))
    ),
    kill: () => void child.kill(),
  };
}

/** Throws as `Deno.Command` does if the program cannot be started. */
export function spawnPiped(program: string, options: PipedOptions): PipedProcess {
  const child = Deno.build.os === "windows" ? spawnWithoutThreads(program, options) : undefined;
  // Node's API tells the cause of a failure only later, so after a failure `Deno.Command` is left to throw it.
  return child ??
    new Deno.Command(program, { ...options, clearEnv: true, stdout: "piped", stderr: "piped" }).spawn();
}
