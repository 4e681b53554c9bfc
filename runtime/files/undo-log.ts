/** What the code that changes files tells the journal, step by step, so that each step can be undone. */
import { dirname, join } from "node:path";

export type FileStep =
  /** Makes a folder. */
  | { kind: "folder"; path: string }
  /** Renames a file or a tree that was built at the scratch path onto `path`. */
  | { kind: "replace"; path: string }
  /** Overwrites a file in place. */
  | { kind: "overwrite"; path: string }
  | { kind: "append"; path: string; bytes: Uint8Array }
  /** Renames `source` to `path`, which may replace a file. */
  | { kind: "rename"; path: string; source: string }
  /** Removes an entry, which is not kept if a copy of it is at `movedTo`. */
  | { kind: "remove"; path: string; movedTo?: string };

export interface LoggedStep {
  /** A free path beside the step's path. Undo removes what a killed run has left there. */
  scratch: string;
  /** For "remove": the log has moved the entry into the journal, so nothing is left to do. */
  hasTakenEntry?: boolean;
  /** For "replace": the new entry is complete at the scratch path, and is about to be renamed. */
  built(): Promise<void>;
  done(): Promise<void>;
  /** The step has changed nothing. */
  cancel(): Promise<void>;
}

export interface UndoLog {
  /** Records the step, and keeps what it will destroy. If this throws, the step must not be made. */
  begin(step: FileStep): Promise<LoggedStep>;
}

export function scratchPath(path: string, name: string): string {
  return join(dirname(path), `.deskhand-${name}`);
}

/** The log of a run that has no journal. */
export const NO_UNDO_LOG: UndoLog = {
  begin({ path }) {
    const nothing = (): Promise<void> => Promise.resolve();
    const scratch = scratchPath(path, crypto.randomUUID());
    return Promise.resolve({ scratch, built: nothing, done: nothing, cancel: nothing });
  },
};
