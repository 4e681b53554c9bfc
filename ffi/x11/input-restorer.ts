/**
 * Undoes unfinished input if this process dies. The X server keeps a dead client's keys down and its changes
 * to the layout, so a shell outlives this process and runs `restore.ts`.
 */
import { helperProcessArguments } from "../../core/own-process.ts";
import { RESTORE_ARGUMENT } from "../../core/subprocess-flags.ts";
import type { KeymapChanges } from "./keymap.ts";

/** The input state to undo if this process dies. Undoing something that was not done is harmless. */
export interface UndoState {
  keys: number[];
  buttons: number[];
  keymapChanges?: KeymapChanges;
}

/**
 * The shell waits for its standard input to close, which happens when this process ends. If the state file
 * then holds a line, the shell runs the command with that line as its last argument.
 */
const SCRIPT = `exec 3<"$0"; rm "$0"; read -r _; read -r state <&3 && exec "$@" "$state"`;

interface RestorerProcess {
  /** The state is kept in a file, because a write to a pipe could still be queued when this process dies. */
  stateFile: Deno.FsFile;
  shell: Deno.ChildProcess;
}

function startRestorer(env: Record<string, string>): RestorerProcess {
  const path = Deno.makeTempFileSync({ prefix: "deskhand-input-" });
  const stateFile = Deno.openSync(path, { write: true });
  const restore = helperProcessArguments(RESTORE_ARGUMENT, new URL("./restore.ts", import.meta.url));
  const shell = new Deno.Command("/bin/sh", {
    args: ["-c", SCRIPT, path, Deno.execPath(), ...restore],
    env: { ...env, PATH: `/usr/bin:/bin:${env.PATH ?? ""}` },
    detached: true,
    stdin: "piped",
    stdout: "null",
    stderr: "null",
  }).spawn();
  shell.unref();
  return { stateFile, shell };
}

export class InputRestorer {
  #process?: RestorerProcess;

  constructor(private readonly env: Record<string, string>) {}

  /** Records what to undo. The shell is started when there is first something to undo. */
  record(state: UndoState): void {
    if (!state.keys.length && !state.buttons.length && !state.keymapChanges) {
      this.#process?.stateFile.truncateSync();
      return;
    }
    this.#process ??= startRestorer(this.env);
    const { stateFile } = this.#process;
    stateFile.seekSync(0, Deno.SeekMode.Start);
    stateFile.writeSync(new TextEncoder().encode(`${JSON.stringify(state)}\n`));
  }

  close(): void {
    this.#process?.stateFile.close();
    this.#process?.shell.stdin.close().catch(() => {});
    this.#process = undefined;
  }
}
