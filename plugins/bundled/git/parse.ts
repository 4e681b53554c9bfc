/** Turns git's machine-readable output into data. */

export interface FileStatus {
  path: string;
  /** The old path of a renamed or copied file. */
  from?: string;
  staged: string | null;
  unstaged: string | null;
}

export interface Status {
  branch: string | null;
  upstream: string | null;
  ahead: number;
  behind: number;
  files: FileStatus[];
}

export interface FileDiff {
  path: string;
  /** The numbers of lines, which are null for a binary file. */
  added: number | null;
  removed: number | null;
}

export interface Commit {
  hash: string;
  author: string;
  email: string;
  date: string;
  subject: string;
  body: string;
}

export interface Branch {
  name: string;
  current: boolean;
  hash: string;
  upstream: string | null;
}

export const LOG_FORMAT = "--format=%H%x00%an%x00%ae%x00%aI%x00%s%x00%b";
export const BRANCH_FORMAT = "--format=%(refname:lstrip=2)%00%(HEAD)%00%(objectname)%00%(upstream:short)";

const STATES: Record<string, string> = {
  M: "modified",
  T: "type changed",
  A: "added",
  D: "deleted",
  R: "renamed",
  C: "copied",
};
/** How many fields come before the path, in each kind of porcelain v2 record. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, "2": 9, "u": 10, "?": 1 };

export function parseStatus(output: string): Status {
  const records = output.split("\0").slice(0, -1);
  const headers = new Map<string, string>();
  const files: FileStatus[] = [];
  for (let index = 0; index < records.length; index++) {
    const words = records[index].split(" ");
    const [kind, states] = words;
    const path = words.slice(FIELDS_BEFORE_PATH[kind]).join(" ");
    if (kind === "#") headers.set(states, words.slice(2).join(" "));
    else if (kind === "?") files.push({ path, staged: null, unstaged: "untracked" });
    else if (kind === "u") files.push({ path, staged: null, unstaged: "conflicted" });
    else {
      const from = kind === "2" ? records[++index] : undefined;
      files.push({ path, from, staged: STATES[states[0]] ?? null, unstaged: STATES[states[1]] ?? null });
    }
  }
  const head = headers.get("branch.head") ?? "(detached)";
  const [ahead, behind] = (headers.get("branch.ab") ?? "0 0").split(" ").map((n) => Math.abs(Number(n)));
  const upstream = headers.get("branch.upstream") ?? null;
  return { branch: head === "(detached)" ? null : head, upstream, ahead, behind, files };
}

export function parseNumstat(output: string): FileDiff[] {
  const count = (text: string): number | null => text === "-" ? null : Number(text);
  return [...output.matchAll(/([\d-]+)\t([\d-]+)\t([^\0]+)\0/g)]
    .map(([, added, removed, path]) => ({ path, added: count(added), removed: count(removed) }));
}

export function parseLog(output: string): Commit[] {
  return [...output.matchAll(/(?:[^\0]*\0){6}/g)].map(([record]) => {
    const [hash, author, email, date, subject, body] = record.split("\0");
    return { hash, author, email, date, subject, body: body.trimEnd() };
  });
}

export function parseBranches(output: string): Branch[] {
  return output.split("\n").filter(Boolean).map((line) => {
    const [name, head, hash, upstream] = line.split("\0");
    return { name, current: head === "*", hash, upstream: upstream || null };
  });
}
