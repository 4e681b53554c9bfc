import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { withPlugin } from "./support/plugins.ts";
import { contents } from "./support/workplace.ts";

const test = (name, fn) => Deno.test({ name, fn, sanitizeOps: false, sanitizeResources: false });
const ENV = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_SYSTEM: "/dev/null" };
const gitIn = (cwd) => (...args) =>
  execFileSync("git", args, { cwd, env: { ...Deno.env.toObject(), ...ENV }, encoding: "utf8", stdio: "pipe" })
    .trimEnd();

/** A repository without commits and its bare remote, served to a client that gives `answers` in turn. */
async function repository(files) {
  const stack = new AsyncDisposableStack();
  const place = stack.use(await withPlugin("git", files, ENV));
  const bare = stack.use(tempFolder());
  const [git, remote] = [gitIn(place.work.path), gitIn(bare.path)];
  remote("init", "--bare");
  git("init", "--initial-branch=main");
  git("config", "user.name", "Ada");
  git("config", "user.email", "ada@example.com");
  git("remote", "add", "origin", bare.path);
  const answers = [];
  const peer = stack.use(await place.serve(["--allow-plugin=git"], () => answers.shift() ?? false));
  const attempt = (tool, args = {}) => peer.call(`git__${tool}`, args);
  return {
    place,
    bare,
    git,
    remote,
    answers,
    attempt,
    async call(tool, args) {
      const { isError, text, structuredContent } = await attempt(tool, args);
      assert.ok(!isError, text);
      return structuredContent.result;
    },
    write: (name, text) => Deno.writeTextFileSync(place.work.at(name), text),
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

test("git: from a new file to the remote, with a yes for the push", async () => {
  const name = "报告 one.txt";
  await using repo = await repository({ [name]: "one\n" });
  const { call, attempt, git, remote, answers } = repo;
  assert.deepEqual(await call("log"), { commits: [] });
  assert.deepEqual((await call("status")).files, [{ path: name, staged: null, unstaged: "untracked" }]);
  await call("add", { paths: [name] });
  assert.match((await call("diff", { staged: true })).patch, /报告 one.txt[^]*\+one/);
  const first = await call("commit", { message: "First\n\n# Why" });
  assert.deepEqual([first.hash, first.body], [git("rev-parse", "HEAD"), "# Why"]);
  assert.match((await attempt("commit", { message: "Empty" })).text, /nothing to commit/);

  assert.match((await attempt("push")).text, /not confirmed/);
  assert.equal(remote("for-each-ref"), "");
  answers.push(true, true);
  assert.equal((await call("push", { setUpstream: true })).updated, true);
  assert.equal(remote("rev-parse", "main"), first.hash);
  assert.equal((await call("push")).updated, false);

  const { branches } = await call("branch", { name: "topic/a", create: true, from: "main" });
  assert.deepEqual(branches.map(({ name, current, upstream }) => [name, current, upstream]), [
    ["main", false, "origin/main"],
    ["topic/a", true, null],
  ]);
  repo.write(name, "two\nthree\n");
  assert.deepEqual((await call("diff")).files, [{ path: name, added: 2, removed: 1 }]);
  await call("add", { paths: ["."] });
  await call("commit", { message: "Second" });
  assert.deepEqual((await call("log", { ref: "main..HEAD" })).commits.map((one) => one.subject), ["Second"]);
  await call("branch", { name: "main" });
  assert.equal(repo.place.work.read(name), "one\n");

  git("commit", "--amend", "--message=Rewritten");
  answers.push(true);
  assert.match((await attempt("push")).text, /rejected/);
  assert.equal(remote("rev-parse", "main"), first.hash);
  git("mv", name, "moved.txt");
  assert.deepEqual(await call("status"), {
    branch: "main",
    upstream: "origin/main",
    ahead: 1,
    behind: 1,
    files: [{ path: "moved.txt", from: name, staged: "renamed", unstaged: null }],
  });
});

test("git: arguments stay data", async () => {
  await using repo = await repository({ "--all": "", "*": "", "other.txt": "" });
  const { call, attempt, git, answers, bare, place } = repo;
  await call("add", { paths: ["--all", "*"] });
  assert.equal(git("ls-files"), "*\n--all");
  const message = "--amend $(touch made) `touch made`";
  await call("commit", { message });
  assert.equal(git("log", "--format=%s"), message);

  const before = [contents(place.work.path), contents(bare.path)];
  for (
    const [tool, args] of [
      ["diff", { ref: "--output=made" }],
      ["log", { ref: "--output=made" }],
      ["diff", { paths: [bare.at("HEAD"), bare.at("config")] }],
      ["add", { paths: ["../x"] }],
      ["branch", { name: "--orphan=x" }],
      ["branch", { name: "x", create: true, from: "--discard-changes" }],
      ["push", { remote: "--receive-pack=touch made" }],
      ["push", { remote: bare.path }],
      ["push", { branch: "+main" }],
      ["push", { branch: "main:other" }],
    ]
  ) {
    answers.push(true);
    assert.match((await attempt(tool, args)).text, /^Cannot use /, JSON.stringify(args));
  }
  assert.equal((await attempt("log", { repo: bare.path })).structuredContent.error, "denied");
  assert.deepEqual([contents(place.work.path), contents(bare.path)], before);
});

test("git: a dry run changes nothing, and a repository above the working folder is refused", async () => {
  await using repo = await repository({ "sub/a.txt": "a", "b.txt": "b", "c.txt": "c" });
  const { git, place, bare } = repo;
  git("add", "sub");
  git("commit", "--message=First");
  git("add", "b.txt");
  const before = [contents(place.work.path), contents(bare.path)];
  const dry = await place.run(
    `const git = agent.plugin("git");
    await git.call("add", { paths: ["."] });
    await git.call("commit", { message: "Second" });
    await git.call("branch", { name: "new", create: true });
    await git.call("push");
    console.log((await git.call("status")).data.skipped);`,
    "--dry-run",
    "--yes",
  );
  assert.deepEqual([dry.code, dry.stdout], [0, "true\n"], dry.stderr);
  assert.match(dry.stderr, /\[DRY-RUN\] call git__push.*needs a yes/);

  const unasked = await place.agent("call", "git__push", "-A");
  assert.deepEqual([unasked.code, /--yes/.test(unasked.stderr)], [3, true]);
  const below = await runAgent(["call", "git__log", "-A"], { ...place.options, cwd: place.work.at("sub") });
  assert.equal(below.code, 3);
  assert.match(below.stderr, /holds the whole repository\.\n$/);
  assert.deepEqual([contents(place.work.path), contents(bare.path)], before);
});
