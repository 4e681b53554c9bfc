import { availableParallelism } from "node:os";

/** The loop also ends by itself if this process is killed. */
const BUSY_LOOP = 'while kill -0 "$PPID"; do :; done';

/** Keeps every core busy until the result is disposed. */
export function startCpuLoad(): AsyncDisposable {
  const command = new Deno.Command("/bin/sh", { args: ["-c", BUSY_LOOP], stdout: "null", stderr: "null" });
  const children = Array.from({ length: availableParallelism() }, () => command.spawn());
  return {
    async [Symbol.asyncDispose]() {
      for (const child of children) child.kill("SIGKILL");
      await Promise.all(children.map(({ status }) => status));
    },
  };
}
