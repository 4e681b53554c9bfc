import type { Agent } from "../../../api/agent.ts";
import type { ToolContext } from "../../../api/plugin-module.ts";

declare const agent: Agent;

/** No monitor starts, a look takes no lock, and a path is never a pattern. */
const PLAIN = ["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"];
/** The deadline of the tool's call ends git long before. */
const timeout = 24 * 3600_000;

export interface Place {
  repo: string;
}

/** Runs git in a repository and gives its output. `failing` lists the exit codes that are answers too. */
export type Git = (
  args: string[],
  options?: { stdin?: string; failing?: number[]; settings?: string[] },
) => Promise<string>;

/** What of the repository a tool changes. */
export type Changes = "nothing" | "history" | "files";

/** Git is bound by no grant, so the folders that it will use are checked first. */
export async function open({ repo }: Place, changes: Changes, context: ToolContext): Promise<Git> {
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
  const git: Git = async (args, { stdin, failing = [], settings = [] } = {}) => {
    const words = [...PLAIN, ...settings.flatMap((setting) => ["-c", setting]), ...args];
    const { code, stdout, stderr, truncated } = await agent.run("git", words, { cwd, stdin, timeout });
    const cannot = `Cannot run git ${args[0]} in ${JSON.stringify(cwd)}`;
    if (truncated) context.fail(`${cannot}: its output is too long. Name fewer paths or commits.`);
    if (code === 0 || failing.includes(code)) return stdout;
    return context.fail(`${cannot}: it ended with status ${code}.\n${(stdout + stderr).trim().slice(-2000)}`);
  };
  if (context.dryRun) return git;
  const asked = ["--show-toplevel", "--git-dir", "--git-common-dir"];
  const folders = (await git(["rev-parse", "--path-format=absolute", ...asked])).split("\n").slice(0, -1);
  if (folders.length !== asked.length) {
    context.fail(
      `Cannot use ${JSON.stringify(cwd)}: git did not name its folders. ` +
        "Use git 2.31 or later, and a path without line breaks.",
    );
  }
  const [files, ...history] = folders;
  for (const folder of new Set(folders)) await permit("read", folder);
  const written = { nothing: [], history, files: [files, ...history] }[changes];
  for (const folder of new Set(written)) await permit("write", folder);
  return git;
}
