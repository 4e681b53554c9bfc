// What a change keeps of a file, and what it refuses. files-model.test.ts tries kills at random points.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { createAgent } from "../mod.ts";
import { allGrants } from "../runtime/permissions.ts";
import { agentCommand, runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { stdioClient } from "./support/mcp.ts";
import { contents, workplace } from "./support/workplace.ts";

const python = (cwd, code) =>
  execFileSync("/usr/bin/python3", ["-c", `import os\n${code}`], { cwd, encoding: "utf8" });
/** The superuser gives up its right to ignore modes. */
const asOrdinaryUser = [
  ...Deno.uid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner,-chown"] : [],
  ...agentCommand(),
];

Deno.test("a write keeps the mode, both kinds of link, attributes and the BOM", async () => {
  using place = workplace({ plain: "old", linked: "old", bom: "\uFEFFa\r\nb\r\n" });
  const { work } = place;
  python(
    work.path,
    `os.chmod("plain", 0o751); os.setxattr("plain", "user.tag", b"red")
os.symlink("plain", "soft"); os.link("linked", "hard")`,
  );
  const { stderr } = await place.run(
    `const { fs } = agent;
     await fs.writeText("soft", "new");
     await fs.edit("linked", { oldText: "old", newText: "n" });
     await fs.writeText("bom", await fs.readText("bom") + "c");`,
    ...["--yes", "--quiet"],
  );
  assert.equal(stderr, "");
  const { plain, soft, hard } = contents(work.path);
  assert.deepEqual([plain, soft, hard.slice(4), work.read("bom")], [
    "751 new",
    "-> plain",
    "n",
    "\uFEFFa\r\nb\r\nc",
  ]);
  assert.equal(python(work.path, `print(os.getxattr("plain", "user.tag"))`), "b'red'\n");
});

Deno.test("a model's write keeps CRLF unless it says otherwise, and a script's writes what it is given", async () => {
  using folder = tempFolder({ a: "1\r\n", b: "1\r\n", c: "1\r\n" });
  await using peer = await stdioClient(["-A", "--yes"], { cwd: folder.path });
  assert.match((await peer.call("fs_write", { path: "a", content: "1\n2\n" })).text, /keeps its CRLF/);
  await peer.call("fs_write", { path: "b", content: "1\n", keepLineEnds: false });
  await peer.call("run_script", { code: `await agent.fs.writeText("c", "1\\n")` });
  assert.deepEqual(["a", "b", "c"].map(folder.read), ["1\r\n2\r\n", "1\n", "1\n"]);
});

Deno.test("a move between file systems keeps what mv keeps, and its undo too", async () => {
  using place = workplace({ "d/in/a": "a" });
  using far = tempFolder({}, "/dev/shm");
  const hasAttributes =
    python(far.path, `try: os.setxattr(".", "user.x", b""); print(1)\nexcept OSError: pass`) !== "";
  python(
    place.work.at("d"),
    `os.link("in/a", "b"); os.symlink("in/a", "l")
with open("sparse", "wb") as file: file.write(b"x"); file.truncate(50_000_000)
${hasAttributes ? 'os.setxattr("b", "user.tag", b"red")' : ""}
${Deno.uid() === 0 ? 'os.chown("b", 12, 34)' : ""}
os.chmod("b", 0o640); os.chmod("in", 0o710)
for path in ["b", "l", "in", "."]: os.utime(path, ns=(5, 1234567890123456789), follow_symlinks=False)`,
  );
  const facts = (folder) =>
    python(
      folder,
      `for path in [".", "in", "in/a", "b", "l", "sparse"]:
  s = os.lstat(path)
  print(path, s.st_mode, s.st_uid, s.st_gid, s.st_mtime_ns, s.st_blocks < 1000, os.listxattr(path, follow_symlinks=False))
print(os.path.samefile("in/a", "b"))`,
    );
  const before = facts(place.work.at("d"));
  await place.run(`await agent.fs.move("d", ${JSON.stringify(far.at("d"))});`);
  assert.deepEqual([facts(far.at("d")), readdirSync(place.work.path), (await place.history())[0].keptBytes], [
    before,
    [],
    0,
  ]);
  await place.agent("undo", "last");
  assert.deepEqual([facts(place.work.at("d")), readdirSync(far.path)], [before, []]);
});

Deno.test("a rename, an append and their undo keep the file itself and copy nothing", async () => {
  using place = workplace({ film: "" });
  Deno.truncateSync(place.work.at("film"), 2 ** 36);
  const { ino, size, mtime } = Deno.statSync(place.work.at("film"));
  await place.run(`await agent.fs.move("film", "holiday");
    for (const line of "123") await agent.fs.writeText("holiday", line, { append: true });`);
  assert.equal(Deno.statSync(place.work.at("holiday")).size, size + 3);
  assert.equal((await place.agent("undo", "last")).code, 0);
  assert.partialDeepStrictEqual(Deno.statSync(place.work.at("film")), { ino, size, mtime });
});

Deno.test("undo goes back through a write that left the content as it was", async () => {
  using place = workplace({ a: "same" });
  Deno.utimeSync(place.work.at("a"), 1000, 1000);
  await place.run(`await agent.fs.move("a", "b"); await agent.fs.writeText("b", "same");`, "--yes");
  assert.deepEqual([(await place.agent("undo", "last")).code, readdirSync(place.work.path)], [0, ["a"]]);
});

Deno.test("a name that is not UTF-8 stops a copy and a removal, and every listing says that it skipped it", async () => {
  using place = workplace({ "d/plain": "needle", "d/\uFEFFcaf\uFFFD": "" });
  python(
    place.work.path,
    `open(b"d/caf\\xe9", "w").write("needle"); os.mkdir("links"); os.symlink(b"caf\\xe9", b"links/l")`,
  );
  const { stdout, stderr } = await place.run(
    `const { fs } = agent;
     await fs.copy("d", "new/d").catch(({ message }) => console.log(message));
     await fs.remove("d", { recursive: true }).catch(({ message }) => console.log(message));
     await fs.copy("links", "new/l").catch(({ message }) => console.log(message));
     await fs.list("d"); await fs.readText("d/plain");
     console.log((await fs.search("needle", { path: "d" })).skipped, (await fs.glob("d/*", { partial: true })).skipped);`,
    "--yes",
  );
  assert.match(
    stdout,
    /^Cannot copy.* is not UTF-8.*\nCannot remove.* is not UTF-8.*\nCannot copy.*leads to a name that is not UTF-8.*\n1 1\n$/,
  );
  assert.match(stderr, /Skipped "d\/caf\uFFFD" \(its name is not UTF-8\)/);
  assert.deepEqual(
    python(place.work.path, `print(sorted(os.listdir()), len(os.listdir("d")))`),
    "['d', 'links'] 3\n",
  );
});

Deno.test("a file in a read-only folder is edited and restored, and a read-only file is not replaced", async () => {
  using place = workplace({ "d/a": "old", locked: "old" });
  const { work } = place;
  Deno.chmodSync(work.at("d"), 0o555);
  Deno.chmodSync(work.at("locked"), 0o444);
  using _ = { [Symbol.dispose]: () => Deno.chmodSync(work.at("d"), 0o755) };
  const agent = (...args) => runAgent(args, { ...place.options, command: asOrdinaryUser });
  const script = place.script(`await agent.fs.edit("d/a", { oldText: "old", newText: "newer" });
    await agent.fs.writeText("locked", "new");`);
  assert.match((await agent("-A", "--yes", script)).stderr, /Cannot overwrite .*locked.*permission denied/);
  assert.deepEqual(["d/a", "locked"].map(work.read), ["newer", "old"]);
  assert.deepEqual([(await agent("undo", "last")).code, work.read("d/a")], [0, "old"]);
});

Deno.test("on a real disk without room, an edit, an append and a copy change nothing", async () => {
  using place = workplace();
  const { work } = place;
  // A small disk where mounting is allowed, and else a limit on the size of files.
  const succeeds = (program, ...args) => new Deno.Command(program, { args }).outputSync().success;
  const mounted = succeeds("mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", work.path);
  using _disk = { [Symbol.dispose]: () => mounted && succeeds("umount", work.path) };
  const limit = mounted ? [] : ["bash", "-c", 'trap "" XFSZ; ulimit -f 1500; exec "$@"', "-"];
  using source = tempFolder({ "d/a": "a", "d/big": "x".repeat(3_000_000) });
  for (const name of ["plain", "linked"]) {
    Deno.writeTextFileSync(work.at(name), `HEAD\n${"row\n".repeat(3000)}`);
  }
  Deno.linkSync(work.at("linked"), work.at("hard"));
  const before = contents(work.path);
  const script = place.script(`const { fs } = agent, big = "x".repeat(3e6);
    for (const change of [
      () => fs.edit("plain", { oldText: "HEAD", newText: big }),
      () => fs.edit("linked", { oldText: "HEAD", newText: big }),
      () => fs.writeText("plain", big, { append: true }),
      () => fs.copy(${JSON.stringify(source.at("d"))}, "new/d"),
    ]) await change().catch(({ found }) => console.log(found));`);
  const { stdout } = await runAgent(["-A", script], {
    ...place.options,
    command: [...limit, ...agentCommand()],
  });
  assert.match(stdout, /^((no space left on device|file too large)\n){4}$/);
  assert.deepEqual(contents(work.path), before);
});

Deno.test("an edit keeps a change that was made after its plan, and a write follows no link made meanwhile", async () => {
  using folder = tempFolder({ "in/a": "one\n", "in/d/.keep": "", "out/.keep": "" });
  const { writeFile } = Deno;
  using _ = { [Symbol.dispose]: () => Deno.writeFile = writeFile };
  const meanwhile = (change) =>
    Deno.writeFile = async (...args) => {
      Deno.writeFile = writeFile;
      await writeFile(...args);
      change();
    };
  await using agent = createAgent({
    cwd: folder.at("in"),
    permissions: { allow: { read: ["."], write: ["."] } },
  });
  meanwhile(() => Deno.writeTextFileSync(folder.at("in/a"), "two\n", { append: true }));
  await agent.fs.edit("a", { oldText: "one", newText: "1" });
  assert.equal(folder.read("in/a"), "1\ntwo\n");
  meanwhile(() => {
    Deno.renameSync(folder.at("in/d"), folder.at("in/old"));
    folder.link("in/d", folder.at("out"));
  });
  await assert.rejects(agent.fs.writeText("d/new", "x"), /became a link/);
  assert.deepEqual(readdirSync(folder.at("out")), [".keep"]);
});

Deno.test("a copy or a link onto the same file is refused, and a move onto a hard link takes the source away", async () => {
  using folder = tempFolder({ a: "thesis" });
  Deno.linkSync(folder.at("a"), folder.at("b"));
  await using agent = createAgent({ cwd: folder.path, permissions: { allow: allGrants() }, yes: true });
  await assert.rejects(agent.fs.copy("a", "b", { overwrite: true }), /hard links to one file/);
  folder.link("soft", "a");
  await assert.rejects(agent.fs.move("soft", "a", { overwrite: true }), /a link to the target/);
  await agent.fs.remove("soft");
  await agent.fs.move("a", "b", { overwrite: true });
  assert.deepEqual([readdirSync(folder.path), folder.read("b")], [["b"], "thesis"]);
});

Deno.test("~ is the home folder, and --yes approves only the classes that it names", async () => {
  using place = workplace({ "home/notes": "old", gone: "" });
  const cache = JSON.parse(execFileSync(Deno.execPath(), ["info", "--json"], { encoding: "utf8" })).denoDir;
  Object.assign(place.options.env, { HOME: place.work.at("home"), DENO_DIR: cache });
  const code = `await agent.fs.writeText("~/notes", "new"); await agent.fs.remove("gone");`;
  const partly = await place.run(code, "--yes=overwrite");
  assert.match(partly.stderr, /Cannot remove .*add --yes=delete/);
  assert.deepEqual([partly.code, place.work.read("home/notes"), existsSync(place.work.at("gone"))], [
    3,
    "new",
    true,
  ]);
  assert.equal((await place.run(code, "--yes=Overwrite, delete")).code, 0);
  assert.match(
    (await place.run(code, "--yes=remove")).stderr,
    /"remove" is no class of action.*delete, overwrite/,
  );
});
