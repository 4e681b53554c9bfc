/** Checks that a program has saved a file under the name that its Save dialog was given. */
import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Deadline } from "../core/deadline.ts";
import { AgentError, succeedsInTime } from "../core/errors.ts";
import { entryInfo } from "../core/paths.ts";
import { NotYet } from "../core/retry.ts";
import { quote } from "../core/text.ts";
import type { Desktop } from "./desktop.ts";

/** File systems keep times to the second, or to two. */
const FILE_TIME_MS = 2000;

/** macOS decomposes accented letters, and the file systems of macOS and Windows ignore case. */
export function foldName(name: string): string {
  return name.normalize().toLowerCase();
}

/** Throws if the program has written the file under a longer name, as it does when it wants its own extension. */
export async function checkSavedAs(
  desktop: Desktop,
  deadline: Deadline,
  path: string,
  { goal, since }: { goal: string; since: number },
): Promise<void> {
  const isFresh = (file: string): boolean => (entryInfo(file)?.mtime?.getTime() ?? 0) >= since - FILE_TIME_MS;
  const isWritten = await succeedsInTime(
    desktop.waitFor(
      deadline.child(deadline.waits.readBack),
      goal,
      () => Promise.resolve(isFresh(path) ? undefined : new NotYet("the file is not written yet")),
    ),
  );
  if (isWritten) return;
  // macOS asks the user before a folder such as Documents is listed, so that is done only now.
  const names = await Promise.try(() => readdirSync(dirname(path))).catch(() => []);
  const other = names.find((name) =>
    foldName(name).startsWith(`${foldName(basename(path))}.`) && isFresh(join(dirname(path), name))
  );
  if (!other) return;
  throw new AgentError({
    goal,
    found: `the program saved it as ${quote(other)}`,
    hint: "Give the extension of the format that the dialog has chosen, or choose another format first.",
  });
}
