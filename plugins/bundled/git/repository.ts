/** Runs git in a repository, after checking that the plugin's grants cover the repository. */
import type { Agent } from "../../../api/agent.ts";
import type { ToolContext } from "../../../api/plugin-module.ts";

declare const agent: Agent;

/**
 * With these options, git starts no file monitor, takes no lock for a read, and never treats a path as a
 * pattern.
 */
const SAFE_OPTIONS = ["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"];
/** This timeout is never reached, because the deadline of the tool's call ends git long before. */
const TIMEOUT_MS = 24 * 3600_000;

export interface RepoArgs {
  repo: string;
}

/**
 * Runs git in a repository and returns its output. `allowedCodes` lists the exit codes besides 0 that are no
 * error.
 */
export type Git = (
  args: string[],
  options?: { stdin?: string; allowedCodes?: number[]; settings?: string[] },
) => Promise<string>;

/** The part of the repository that a tool changes. */
export type Changes = "nothing" | "history" | "files";

/** No grant confines git itself, so the folders that it will use are checked first. */
export async function openRepository(
  { repo }: RepoArgs,
  changes: Changes,
  context: ToolContext,
): Promise<Git> {
  const permit = (kind: "read" | "write", path: string): Promise<string> =>
    context.permit(kind, path).catch((error) => {
      if (!error.permission) return context.fail(error);
      const hint = "Run agent in a folder that holds the whole repository.";
      return context.fail({
        goal: error.goal,
        found: "it is outside the working folder",
        hint,
        code: "denied",
      });
    });
  const cwd = await permit("read", repo);
  const git: Git = async (args, { stdin, allowedCodes = [], settings = [] } = {}) => {
    const argv = [...SAFE_OPTIONS, ...settings.flatMap((setting) => ["-c", setting]), ...args];
    const { code, stdout, stderr, truncated } = await agent.run("git", argv, {
      cwd,
      stdin,
      timeout: TIMEOUT_MS,
    });
    const goal = `run git ${args[0]} in ${JSON.stringify(cwd)}`;
    if (truncated) {
      context.fail({ goal, found: "its output is too long", hint: "Name fewer paths or commits." });
    }
    if (code === 0 || allowedCodes.includes(code)) return stdout;
    const details = (stdout + stderr).trim().slice(-2000);
    return context.fail({ goal, found: `it ended with status ${code}`, details });
  };
  if (context.dryRun) return git;
  const queries = ["--show-toplevel", "--git-dir", "--git-common-dir"];
  const folders = (await git(["rev-parse", "--path-format=absolute", ...queries])).split("\n").slice(0, -1);
  if (folders.length !== queries.length) {
    context.fail({
      goal: `use ${JSON.stringify(cwd)}`,
      found: "git did not name its folders",
      hint: "Use git 2.31 or later, and a path without line breaks.",
    });
  }
  const [files, ...history] = folders;
  for (const folder of new Set(folders)) await permit("read", folder);
  const written = { nothing: [], history, files: [files, ...history] }[changes];
  for (const folder of new Set(written)) await permit("write", folder);
  return git;
}
