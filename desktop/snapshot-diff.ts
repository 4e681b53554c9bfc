/** What changed between two snapshots. */
import { printLine, type SnapshotLine } from "./snapshot-lines.ts";

export interface SnapshotDiff {
  /** The lines that are new, or that show another state or value than before. */
  added: SnapshotLine[];
  /** The lines of elements that have gone. */
  removed: SnapshotLine[];
}

const MAX_PRINTED_LINES = 150;

/**
 * A key that stays the same when an element's states change. An element without a ref is identified by its
 * content.
 */
function identityOf({ ref, role, name, value, cells }: SnapshotLine): string {
  return ref ?? JSON.stringify([role, name, value, cells]);
}

/** An element whose state or value changed shows only as it is now. */
export function diffSnapshots(before: SnapshotLine[], after: SnapshotLine[]): SnapshotDiff {
  const oldLines = new Set(before.map((line) => JSON.stringify(line)));
  const remaining = new Set(after.map(identityOf));
  return {
    added: after.filter((line) => !oldLines.has(JSON.stringify(line))),
    removed: before.filter((line) => !remaining.has(identityOf(line))),
  };
}

export function printDiff({ added, removed }: SnapshotDiff): string {
  const printWith = (mark: string) => (line: SnapshotLine): string =>
    `${mark}${"  ".repeat(line.depth)} ${printLine(line)}`;
  const lines = [...added.map(printWith("+")), ...removed.map(printWith("-"))];
  const omitted = lines.splice(MAX_PRINTED_LINES).length;
  if (omitted) lines.push(`(${omitted} more lines; take a snapshot)`);
  return lines.join("\n") || "Nothing changed.";
}
