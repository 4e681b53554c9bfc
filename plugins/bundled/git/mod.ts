/** The tools of the bundled git plugin. */
import type { PluginToolDefinition, ToolContext } from "../../../api/plugin-module.ts";
import {
  BRANCH_FORMAT,
  LOG_FORMAT,
  parseBranches,
  parseLog,
  parseNumstat,
  parseStatus,
  type Status,
} from "./parse.ts";
import { type Git, openRepository, type RepoArgs } from "./repository.ts";

const MAX_PATCH_CHARS = 200_000;
/** The timeout of the tools that wait for hooks or for a network. */
const SLOW_TIMEOUT_MS = 120_000;
/**
 * Unlike a branch's name, a revision may be a range or hold `~` and `^`. A colon is refused, as it could name
 * a file.
 */
const REVISION = /^[\p{L}\p{N}_@][\p{L}\p{N}_@{}~^./+#-]*$/u;
/** A name that cannot be read as an option, a forcing `+` or a refspec. Git checks the rest. */
const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_@./+#-]*$/u;

const text = { type: "string", minLength: 1 };
const flag = { type: "boolean" };
const paths = { type: "array", items: text, description: "files or folders, from repo; no patterns" };

function schema(properties: object, required: string[] = []): object {
  const repo = { ...text, default: ".", description: "a folder of the repository" };
  return { type: "object", properties: { ...properties, repo }, required };
}

function requireName(value: string, pattern: RegExp, what: string, { fail }: ToolContext): string {
  if (pattern.test(value) && !value.includes("/..")) return value;
  return fail({
    goal: `use ${JSON.stringify(value)}`,
    found: `it is not ${what}`,
    hint: 'Give a name such as "main".',
  });
}

function revisions(ref: string | undefined, context: ToolContext): string[] {
  return ref === undefined ? [] : ["--end-of-options", requireName(ref, REVISION, "a revision", context)];
}

/** With a path outside the repository, `git diff` would compare any two files on the disk. */
function pathspecs(paths: string[], { fail }: ToolContext): string[] {
  const outside = paths.find((path) => /^([\\/]|[a-z]:)|(^|[\\/])\.\.([\\/]|$)/i.test(path));
  if (outside === undefined) return ["--", ...paths];
  return fail({
    goal: `use the path ${JSON.stringify(outside)}`,
    found: "it may leave repo",
    hint: "Give a relative path below it.",
  });
}

async function readStatus(git: Git): Promise<Status> {
  return parseStatus(await git(["status", "--porcelain=v2", "--branch", "--untracked-files=all", "-z"]));
}

/** Marks the result of a dry run, which is empty because a dry run starts no program. */
function markIfSkipped(result: object, { dryRun }: ToolContext): object {
  return dryRun ? { ...result, skipped: true } : result;
}

const status: PluginToolDefinition<RepoArgs> = {
  description: "The current branch, how far it is from its upstream, and the changed files.",
  inputSchema: schema({}),
  readOnly: true,
  run: async (args, context) =>
    markIfSkipped(await readStatus(await openRepository(args, "nothing", context)), context),
};

const diff: PluginToolDefinition<RepoArgs & { staged?: boolean; ref?: string; paths?: string[] }> = {
  description:
    "The unstaged changes as a patch, or the staged ones, or those since a revision or in a range.",
  inputSchema: schema({ staged: flag, ref: text, paths }),
  readOnly: true,
  async run({ staged, ref, paths = [], ...repoArgs }, context) {
    const selection = [
      ...staged ? ["--cached"] : [],
      ...revisions(ref, context),
      ...pathspecs(paths, context),
    ];
    const git = await openRepository(repoArgs, "nothing", context);
    const command = ["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short"];
    const files = parseNumstat(await git([...command, "--numstat", "--no-renames", "-z", ...selection]));
    const patch = await git([...command, ...selection], { settings: ["core.quotePath=false"] });
    const truncated = patch.length > MAX_PATCH_CHARS;
    return markIfSkipped(
      { files, patch: patch.slice(0, MAX_PATCH_CHARS).toWellFormed(), truncated },
      context,
    );
  },
};

async function readCommits(git: Git, limit: number, selection: string[]): Promise<object[]> {
  const command = ["log", "--no-show-signature", "--no-color", "--encoding=UTF-8", "-z", LOG_FORMAT];
  return parseLog(await git([...command, `--max-count=${limit}`, ...selection]));
}

const log: PluginToolDefinition<RepoArgs & { ref?: string; limit: number; paths?: string[] }> = {
  description: "The newest commits of the current branch, or of a revision or range.",
  inputSchema: schema({
    ref: text,
    limit: { type: "integer", minimum: 1, maximum: 1000, default: 20 },
    paths,
  }),
  readOnly: true,
  async run({ ref, limit, paths = [], ...repoArgs }, context) {
    const selection = [...revisions(ref, context), ...pathspecs(paths, context)];
    const git = await openRepository(repoArgs, "nothing", context);
    // In a repository without commits, `git log` would fail.
    const tip = ref ?? await git(["rev-parse", "--quiet", "--verify", "HEAD"], { allowedCodes: [1] });
    return markIfSkipped({ commits: tip ? await readCommits(git, limit, selection) : [] }, context);
  },
};

const branch: PluginToolDefinition<RepoArgs & { name?: string; create?: boolean; from?: string }> = {
  description:
    "List the branches. With name, switch to that one first; with create, make it, at from or here.",
  inputSchema: schema({ name: text, create: flag, from: text }),
  async run({ name, create, from, ...repoArgs }, context) {
    if ((create && name === undefined) || (from !== undefined && !create)) {
      context.fail({
        goal: "make the branch",
        found: "create needs name, and from needs create",
        hint: "Give both.",
      });
    }
    const target = name ? requireName(name, NAME, "a branch", context) : undefined;
    const start = revisions(from, context);
    const git = await openRepository(repoArgs, target ? "files" : "nothing", context);
    if (target) {
      await git([
        "switch",
        "--no-overwrite-ignore",
        ...create ? [`--create=${target}`, ...start] : ["--end-of-options", target],
      ]);
    }
    return { branches: parseBranches(await git(["for-each-ref", BRANCH_FORMAT, "refs/heads"])) };
  },
};

const add: PluginToolDefinition<RepoArgs & { paths: string[] }> = {
  description: 'Stage files, also new and deleted ones; "." stages all. Gives the status.',
  inputSchema: schema({ paths: { ...paths, minItems: 1 } }, ["paths"]),
  async run({ paths, ...repoArgs }, context) {
    const selection = pathspecs(paths, context);
    const git = await openRepository(repoArgs, "history", context);
    await git(["add", ...selection]);
    return await readStatus(git);
  },
};

const commit: PluginToolDefinition<RepoArgs & { message: string }> = {
  description: "Commit what is staged, and give the new commit.",
  inputSchema: schema({ message: text }, ["message"]),
  timeout: SLOW_TIMEOUT_MS,
  async run({ message, ...repoArgs }, context) {
    const git = await openRepository(repoArgs, "history", context);
    await git(["commit", "--quiet", "--cleanup=whitespace", "--file=-"], { stdin: message });
    return (await readCommits(git, 1, []))[0];
  },
};

const push: PluginToolDefinition<RepoArgs & { remote: string; branch?: string; setUpstream?: boolean }> = {
  description: "Push a branch, by default the current one, to a configured remote. It never forces.",
  inputSchema: schema({
    remote: { ...text, default: "origin" },
    branch: text,
    setUpstream: flag,
  }),
  destructive: true,
  timeout: SLOW_TIMEOUT_MS,
  async run({ remote, branch, setUpstream, ...repoArgs }, context) {
    requireName(remote, NAME, "a remote", context);
    if (branch !== undefined) requireName(branch, NAME, "a branch", context);
    const git = await openRepository(repoArgs, "history", context);
    const remotes = (await git(["remote"])).split("\n").filter(Boolean);
    if (!remotes.includes(remote)) {
      context.fail({
        goal: `push to ${JSON.stringify(remote)}`,
        found: `the remotes are ${JSON.stringify(remotes)}`,
        hint: 'Name one, or add it with "git remote add".',
      });
    }
    const name = branch ?? (await git(["branch", "--show-current"])).trim();
    if (!name) context.fail({ goal: "push", found: "no branch is checked out", hint: "Name one." });
    const flags = [
      "--porcelain",
      "--no-follow-tags",
      "--recurse-submodules=no",
      ...setUpstream ? ["-u"] : [],
    ];
    const output = await git(["push", ...flags, "--", remote, `refs/heads/${name}:refs/heads/${name}`], {
      settings: ["core.askPass=", "credential.interactive=false"],
    });
    const [, mark, summary] = /^(.)\trefs\/.*\t(.*)$/m.exec(output) ?? [];
    return { remote, branch: name, updated: mark !== "=", summary };
  },
};

export const tools = { status, diff, log, branch, add, commit, push };
