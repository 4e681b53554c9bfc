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
import { type Git, open, type Place } from "./repository.ts";

const MAX_PATCH_CHARS = 200_000;
/** For the tools that wait for hooks or a network. */
const SLOW_MS = 120_000;
/** Unlike a branch's name, this may be a range or hold `~` and `^`. With a colon it could name a file. */
const REVISION = /^[\p{L}\p{N}_@][\p{L}\p{N}_@{}~^./+#-]*$/u;
/** Never an option, a forcing `+` or a refspec. Git checks the rest. */
const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_@./+#-]*$/u;

const text = { type: "string", minLength: 1 };
const flag = { type: "boolean" };
const paths = { type: "array", items: text, description: "files or folders, from repo; no patterns" };

function schema(properties: object, required: string[] = []): object {
  const repo = { ...text, default: ".", description: "a folder of the repository" };
  return { type: "object", properties: { ...properties, repo }, required };
}

function checked(value: string, pattern: RegExp, what: string, { fail }: ToolContext): string {
  if (pattern.test(value) && !value.includes("/..")) return value;
  return fail(`Cannot use ${JSON.stringify(value)}: it is not ${what}. Give a name such as "main".`);
}

function revisions(ref: string | undefined, context: ToolContext): string[] {
  return ref === undefined ? [] : ["--end-of-options", checked(ref, REVISION, "a revision", context)];
}

/** With a path outside the repository, `git diff` would compare any two files on the disk. */
function pathspecs(paths: string[], { fail }: ToolContext): string[] {
  const outside = paths.find((path) => /^([\\/]|[a-z]:)|(^|[\\/])\.\.([\\/]|$)/i.test(path));
  if (outside === undefined) return ["--", ...paths];
  return fail(
    `Cannot use the path ${JSON.stringify(outside)}: it may leave repo. Give a relative path below it.`,
  );
}

async function statusOf(git: Git): Promise<Status> {
  return parseStatus(await git(["status", "--porcelain=v2", "--branch", "--untracked-files=all", "-z"]));
}

/** A dry run starts no program, so what it finds is empty and says so. */
function looked(found: object, { dryRun }: ToolContext): object {
  return dryRun ? { ...found, skipped: true } : found;
}

const status: PluginToolDefinition<Place> = {
  description: "The current branch, how far it is from its upstream, and the changed files.",
  inputSchema: schema({}),
  readOnly: true,
  run: async (args, context) => looked(await statusOf(await open(args, "nothing", context)), context),
};

const diff: PluginToolDefinition<Place & { staged?: boolean; ref?: string; paths?: string[] }> = {
  description:
    "The unstaged changes as a patch, or the staged ones, or those since a revision or in a range.",
  inputSchema: schema({ staged: flag, ref: text, paths }),
  readOnly: true,
  async run({ staged, ref, paths = [], ...place }, context) {
    const subject = [...staged ? ["--cached"] : [], ...revisions(ref, context), ...pathspecs(paths, context)];
    const git = await open(place, "nothing", context);
    const plain = ["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short"];
    const files = parseNumstat(await git([...plain, "--numstat", "--no-renames", "-z", ...subject]));
    const patch = await git([...plain, ...subject], { settings: ["core.quotePath=false"] });
    const truncated = patch.length > MAX_PATCH_CHARS;
    return looked({ files, patch: patch.slice(0, MAX_PATCH_CHARS).toWellFormed(), truncated }, context);
  },
};

async function commitsOf(git: Git, limit: number, subject: string[]): Promise<object[]> {
  const plain = ["log", "--no-show-signature", "--no-color", "--encoding=UTF-8", "-z", LOG_FORMAT];
  return parseLog(await git([...plain, `--max-count=${limit}`, ...subject]));
}

const log: PluginToolDefinition<Place & { ref?: string; limit: number; paths?: string[] }> = {
  description: "The newest commits of the current branch, or of a revision or range.",
  inputSchema: schema({
    ref: text,
    limit: { type: "integer", minimum: 1, maximum: 1000, default: 20 },
    paths,
  }),
  readOnly: true,
  async run({ ref, limit, paths = [], ...place }, context) {
    const subject = [...revisions(ref, context), ...pathspecs(paths, context)];
    const git = await open(place, "nothing", context);
    const born = ref ?? await git(["rev-parse", "--quiet", "--verify", "HEAD"], { failing: [1] });
    return looked({ commits: born ? await commitsOf(git, limit, subject) : [] }, context);
  },
};

const branch: PluginToolDefinition<Place & { name?: string; create?: boolean; from?: string }> = {
  description:
    "List the branches. With name, switch to that one first; with create, make it, at from or here.",
  inputSchema: schema({ name: text, create: flag, from: text }),
  async run({ name, create, from, ...place }, context) {
    if (create && name === undefined || from !== undefined && !create) {
      context.fail("Cannot make the branch: create needs name, and from needs create. Give both.");
    }
    const target = name && checked(name, NAME, "a branch", context);
    const start = revisions(from, context);
    const git = await open(place, target ? "files" : "nothing", context);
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

const add: PluginToolDefinition<Place & { paths: string[] }> = {
  description: 'Stage files, also new and deleted ones; "." stages all. Gives the status.',
  inputSchema: schema({ paths: { ...paths, minItems: 1 } }, ["paths"]),
  async run({ paths, ...place }, context) {
    const subject = pathspecs(paths, context);
    const git = await open(place, "history", context);
    await git(["add", ...subject]);
    return await statusOf(git);
  },
};

const commit: PluginToolDefinition<Place & { message: string }> = {
  description: "Commit what is staged, and give the new commit.",
  inputSchema: schema({ message: text }, ["message"]),
  timeout: SLOW_MS,
  async run({ message, ...place }, context) {
    const git = await open(place, "history", context);
    await git(["commit", "--quiet", "--cleanup=whitespace", "--file=-"], { stdin: message });
    return (await commitsOf(git, 1, []))[0];
  },
};

const push: PluginToolDefinition<Place & { remote: string; branch?: string; setUpstream?: boolean }> = {
  description: "Push a branch, by default the current one, to a configured remote. It never forces.",
  inputSchema: schema({
    remote: { ...text, default: "origin" },
    branch: text,
    setUpstream: flag,
  }),
  destructive: true,
  timeout: SLOW_MS,
  async run({ remote, branch, setUpstream, ...place }, context) {
    checked(remote, NAME, "a remote", context);
    if (branch !== undefined) checked(branch, NAME, "a branch", context);
    const git = await open(place, "history", context);
    const remotes = (await git(["remote"])).split("\n").filter(Boolean);
    if (!remotes.includes(remote)) {
      context.fail(
        `Cannot push to ${JSON.stringify(remote)}: the remotes are ${JSON.stringify(remotes)}. ` +
          'Name one, or add it with "git remote add".',
      );
    }
    const name = branch ?? (await git(["branch", "--show-current"])).trim();
    if (!name) context.fail("Cannot push: no branch is checked out. Name one.");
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
