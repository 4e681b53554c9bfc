/** The X server keeps a dead client's keys down and its changes to the layout, so a process outlives us to undo them. */
import { ownArguments } from "../../core/own-process.ts";
import { RESTORE_ARGUMENT } from "../../core/subprocess-flags.ts";
import type { Loan } from "./keymap.ts";

/** What would have to be undone if we died now. Undoing what was not done is harmless. */
export interface Owed {
  keys: number[];
  buttons: number[];
  loan?: Loan;
}

/** Waits for its input to end, as it does with us, and runs the command if the note then has a line. */
const SCRIPT = `exec 3<"$0"; rm "$0"; read -r _; read -r owed <&3 && exec "$@" "$owed"`;

interface Running {
  /** A file, since a write to a pipe could still be queued when we die. */
  note: Deno.FsFile;
  shell: Deno.ChildProcess;
}

function start(env: Record<string, string>): Running {
  const path = Deno.makeTempFileSync({ prefix: "deskhand-input-" });
  const note = Deno.openSync(path, { write: true });
  const restore = ownArguments(RESTORE_ARGUMENT, new URL("./restore.ts", import.meta.url));
  const shell = new Deno.Command("/bin/sh", {
    args: ["-c", SCRIPT, path, Deno.execPath(), ...restore],
    env: { ...env, PATH: `/usr/bin:/bin:${env.PATH ?? ""}` },
    detached: true,
    stdin: "piped",
    stdout: "null",
    stderr: "null",
  }).spawn();
  shell.unref();
  return { note, shell };
}

export class Keeper {
  #running?: Running;

  constructor(private readonly env: Record<string, string>) {}

  note(owed: Owed): void {
    if (!owed.keys.length && !owed.buttons.length && !owed.loan) return this.#running?.note.truncateSync();
    const { note } = this.#running ??= start(this.env);
    note.seekSync(0, Deno.SeekMode.Start);
    note.writeSync(new TextEncoder().encode(`${JSON.stringify(owed)}\n`));
  }

  close(): void {
    this.#running?.note.close();
    this.#running?.shell.stdin.close().catch(() => {});
    this.#running = undefined;
  }
}
