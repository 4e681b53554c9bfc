import assert from "node:assert/strict";
import * as fc from "fast-check";
import { createFiles } from "../api/system.ts";
import { lineRange, replaceText } from "../core/lines.ts";
import { entryInfo } from "../core/paths.ts";
import { MAX_CONTENT_BYTES } from "../runtime/limits.ts";
import { openSession } from "../session/session.ts";
import { tempFolder } from "./support/folder.ts";

const denied = { code: "denied" };

/** The working folder is `in`, which is granted; `out/secret.txt` is not. */
function filesTest(name, files, body, deny = {}) {
  Deno.test(`files: ${name}`, async () => {
    const inside = Object.entries(files).map(([name, content]) => [`in/${name}`, content]);
    using folder = tempFolder({ "out/secret.txt": "needle secret", ...Object.fromEntries(inside) });
    const permissions = { allow: { read: ["."], write: ["."] }, deny };
    await using session = openSession({ cwd: folder.at("in"), permissions, yes: true });
    await body(createFiles(session.call), folder, session);
  });
}

filesTest("text and bytes go out and come back", { "bom.txt": "\uFEFFa\r\nb\r\nc" }, async (fs) => {
  await fs.writeText("new/deep/a.txt", "é😀\n");
  await fs.writeText("new/deep/a.txt", "more", { append: true });
  assert.equal(await fs.readText("new/deep/a.txt"), "é😀\nmore");
  assert.equal(await fs.readText("bom.txt", { endLine: 1 }), "a\r\n");
  assert.equal(await fs.readText("bom.txt", { startLine: 2 }), "b\r\nc");
  await fs.writeBytes("b", new Uint8Array([0, 255]));
  assert.deepEqual(await fs.readBytes("b"), new Uint8Array([0, 255]));
  await fs.mkdir("x/y");
  assert.deepEqual((await fs.list()).map((e) => `${e.name} ${e.type}`), [
    "b file",
    "bom.txt file",
    "new folder",
    "x folder",
  ]);
});

filesTest("what cannot be read says why", { b: new Uint8Array([255]), big: "" }, async (fs, folder) => {
  Deno.truncateSync(folder.at("in/big"), MAX_CONTENT_BYTES + 1);
  new Deno.Command("mkfifo", { args: [folder.at("in/pipe")] }).outputSync();
  await assert.rejects(fs.readText("no"), { message: 'Cannot read "no": there is no such file or folder.' });
  await assert.rejects(fs.readText("."), /it is a folder/);
  await assert.rejects(fs.readText("b"), /not UTF-8/);
  await assert.rejects(fs.readBytes("big"), /limit of 64 MiB/);
  await assert.rejects(fs.readText("pipe"), /not a regular file/);
  await assert.rejects(fs.writeText("pipe", ""), /not a regular file/);
});

filesTest(
  "an edit is exact and keeps line ends and BOM",
  { a: "\uFEFFone\r\ntwo\r\none\r\n" },
  async (fs, folder) => {
    await assert.rejects(fs.edit("a", { oldText: "one", newText: "" }), /occurs 2 times/);
    await assert.rejects(fs.edit("a", { oldText: "Two", newText: "" }), /is not in it/);
    assert.equal(await fs.edit("a", { oldText: "one\ntwo", newText: "$&\n2\none" }), 1);
    assert.equal(await fs.edit("a", { oldText: "one", newText: "1", all: true }), 2);
    assert.equal(folder.read("in/a"), "\uFEFF$&\r\n2\r\n1\r\n1\r\n");
  },
);

const tree = { "a.txt": "Needle\r\n", "d/b.csv": "x\nneedle.", "d/e/c.txt": "needle", "bin": "needle\0" };

filesTest("search and glob find what is there", tree, async (fs) => {
  const places = async (...args) => (await fs.search(...args)).matches.map((m) => `${m.path}:${m.line}`);
  assert.deepEqual(await places("needle"), ["d/b.csv:2", "d/e/c.txt:1"]);
  assert.deepEqual(await places("e."), ["d/b.csv:2"]);
  assert.deepEqual(await places(/^needle$/i, { glob: "*.txt" }), ["a.txt:1", "d/e/c.txt:1"]);
  assert.deepEqual(await places("x", { path: "d/b.csv" }), ["d/b.csv:1"]);
  assert.deepEqual(await fs.search("needle", { limit: 1 }), {
    matches: [{ path: "d/b.csv", line: 2, text: "needle." }],
    truncated: true,
    skipped: 1,
  });
  assert.deepEqual(await fs.glob("**/*.txt"), ["a.txt", "d/e/c.txt"]);
  assert.deepEqual(await fs.glob("d/*.{csv,txt}"), ["d/b.csv"]);
  assert.deepEqual(await fs.glob("none/*"), []);
  await assert.rejects(fs.glob("../out/*"), denied);
});

filesTest(
  "a pattern that backtracks for ever ends at the deadline",
  { a: `${"a".repeat(80)}!` },
  async (fs) => {
    await assert.rejects(fs.search(/^(a+)+$/, { timeout: 200 }), { code: "timeout" });
  },
);

filesTest("links lead nowhere outside the grants", { "d/a.txt": "needle" }, async (fs, folder) => {
  folder.link("in/d/file", folder.at("out/secret.txt"));
  folder.link("in/d/folder", folder.at("out"));
  folder.link("in/d/dangling", folder.at("out/new"));
  await assert.rejects(fs.readText("d/file"), denied);
  await assert.rejects(fs.list("d/folder"), denied);
  await assert.rejects(fs.writeText("d/dangling", "x"), denied);
  await assert.rejects(fs.copy("d/file", "x"), denied);
  await assert.rejects(fs.copy("d/a.txt", "d/file", { overwrite: true }), denied);
  await assert.rejects(fs.move("d/folder/secret.txt", "x"), denied);
  await assert.rejects(fs.move("d/a.txt", "d/folder/x"), denied);
  assert.deepEqual((await fs.search("needle")).matches.map((m) => m.path), ["d/a.txt"]);
  assert.deepEqual(await fs.glob("**/*.txt"), ["d/a.txt"]);
  await fs.copy("d", "copy");
  await fs.move("copy/file", "moved");
  await assert.rejects(fs.readText("moved"), denied);
  await fs.remove("d/folder", { recursive: true });
  await fs.remove("copy", { recursive: true });
  assert.equal(folder.read("out/secret.txt"), "needle secret");
  assert.deepEqual([...Deno.readDirSync(folder.at("out"))].map((e) => e.name), ["secret.txt"]);
});

filesTest("a denied folder is not reached through its parent", { "d/private/a": "needle" }, async (fs) => {
  assert.deepEqual((await fs.search("needle")).matches, []);
  assert.deepEqual(await fs.glob("**"), ["d"]);
  await assert.rejects(fs.copy("d", "e"), denied);
  await assert.rejects(fs.move("d", "e"), denied);
  await assert.rejects(fs.remove("d", { recursive: true }), denied);
}, { read: ["d/private"], write: ["d/private"] });

filesTest(
  "nothing is replaced or emptied unless asked",
  { a: "a", b: "b", "d/c": "c" },
  async (fs, folder) => {
    await assert.rejects(fs.move("a", "b"), /Set "overwrite"/);
    await assert.rejects(fs.copy("a", "a", { overwrite: true }), /is the source/);
    await assert.rejects(fs.copy("d", "d/inner"), /inside it/);
    await assert.rejects(fs.move("a", "d", { overwrite: true }), /not merged/);
    await assert.rejects(fs.remove("d"), /not empty/);
    await assert.rejects(fs.remove(""), /it is empty/);
    await fs.move("a", "b", { overwrite: true });
    assert.equal(folder.read("in/b"), "a");
  },
);

filesTest("a folder moves to another device", { "d/e/a": "a" }, async (fs, folder, session) => {
  const other = Deno.makeTempDirSync({ dir: "/dev/shm" });
  try {
    session.permissions.grant("write", other);
    await fs.move("d", `${other}/d`);
    assert.equal(Deno.readTextFileSync(`${other}/d/e/a`), "a");
    assert.equal(entryInfo(folder.at("in/d")), undefined);
  } finally {
    Deno.removeSync(other, { recursive: true });
  }
});

const text = (minLength = 0) => fc.string({ unit: fc.constantFrom("a", "b", "\n", "$&"), minLength });

Deno.test("lines: two ranges that meet make up the text", () => {
  fc.assert(
    fc.property(text(), fc.integer({ min: 1, max: 8 }), (whole, cut) => {
      assert.equal(lineRange(whole, 1, cut) + lineRange(whole, cut + 1, Infinity), whole);
      assert.equal(lineRange(whole, cut, cut), whole.split(/(?<=\n)/)[cut - 1] ?? "");
    }),
    { seed: 3 },
  );
});

Deno.test("lines: replacing in CRLF text is replacing in LF text", () => {
  fc.assert(
    fc.property(text(), text(1), text(), (start, oldText, newText) => {
      const whole = `${start}${oldText}\n`;
      const expected = whole.replaceAll(oldText, () => newText);
      const crlf = (lf) => lf.replaceAll("\n", "\r\n");
      assert.equal(replaceText(whole, { oldText, newText }).text, expected);
      assert.equal(replaceText(crlf(whole), { oldText, newText }).text, crlf(expected));
    }),
    { seed: 4, numRuns: 500 },
  );
});
