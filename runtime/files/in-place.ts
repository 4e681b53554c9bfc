/** Changes a file without replacing it, so that its hard links and the programs that have it open follow. */
import { Problem, reasonOf, systemCodeOf } from "../../core/errors.ts";
import { writeAllSync } from "../../core/io.ts";
import { MIB } from "../limits.ts";

/** The bytes themselves, or the path of a file that holds them. */
export type Content = Uint8Array | string;

/** A failure after which a path is neither as it was nor as it should be. */
export class PartlyChanged extends Problem {
  constructor(cause: unknown) {
    super(`${reasonOf(cause)}, so it is only partly done`, '"agent undo" restores or names what was there.');
  }
}

function writeRange(file: Deno.FsFile, content: Content, start: number, end: number): void {
  file.seekSync(start, Deno.SeekMode.Start);
  if (typeof content !== "string") return writeAllSync(file, content.subarray(start, end));
  using source = Deno.openSync(content);
  source.seekSync(start, Deno.SeekMode.Start);
  const buffer = new Uint8Array(MIB);
  for (let position = start; position < end;) {
    const length = source.readSync(buffer.subarray(0, end - position));
    if (length === null) throw new Problem("its source became shorter meanwhile");
    writeAllSync(file, buffer.subarray(0, length));
    position += length;
  }
}

/** Runs `grow`, and cuts the file back to the size in `before` if that fails. */
function growOrCutBack(file: Deno.FsFile, before: Deno.FileInfo, grow: () => void): void {
  try {
    grow();
  } catch (error) {
    file.truncateSync(before.size);
    throw error;
  }
}

export function appendInPlace(path: string, bytes: Uint8Array): void {
  using file = Deno.openSync(path, { append: true, write: true });
  growOrCutBack(file, file.statSync(), () => writeAllSync(file, bytes));
}

/** The part past the old end is written first, so that a full disk shows before an old byte is lost. */
export function overwriteInPlace(path: string, content: Content): void {
  const size = typeof content === "string" ? Deno.statSync(content).size : content.length;
  // A source that cannot be read must fail before the file is touched.
  if (typeof content === "string") Deno.openSync(content).close();
  using file = Deno.openSync(path, { write: true });
  const before = file.statSync();
  if (size > before.size) growOrCutBack(file, before, () => writeRange(file, content, before.size, size));
  try {
    writeRange(file, content, 0, Math.min(size, before.size));
    if (size < before.size) file.truncateSync(size);
  } catch (error) {
    throw new PartlyChanged(error);
  }
}

/** Whether the file has other names, from which a rename onto its path would separate it. */
export function hasHardLinks(info: Deno.FileInfo | undefined): boolean {
  return Boolean(info?.isFile) && (info!.nlink ?? 1) > 1;
}

/** Whether a file could not be replaced for a reason that does not keep it from being overwritten in place. */
export function forbidsReplacing(error: unknown): boolean {
  return ["EACCES", "EPERM", "EBUSY", "EROFS"].includes(systemCodeOf(error));
}
