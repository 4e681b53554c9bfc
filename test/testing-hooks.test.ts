// Groups, hooks, skips, retries and the assertions on plain values.
import assert from "node:assert/strict";
import { casesIn } from "./support/junit.ts";
import { workplace } from "./support/workplace.ts";

const PRELUDE = `const { test, expect } = agent;
  const log = (word) => agent.fs.writeText("log", word + " ", { append: true });`;
const verdicts = (stdout) =>
  [...stdout.matchAll(/^([A-Z]+) \S+ "(.*)"/gm)].map(([, word, name]) => `${word} ${name}`);

Deno.test("test: hooks run around each test of their group, after any kind of failure too", async () => {
  using place = workplace({
    "a.test.ts": `${PRELUDE}
      let shared;
      test.beforeEach(() => { shared = "B"; return log("before"); });
      test.afterEach(() => log("after" + shared + "\\n"));
      test.describe("outer", () => {
        test.afterEach(() => log("innerAfter"));
        test.describe("inner", () => test("passes", () => log("body")));
        test.beforeEach(() => log("innerBefore"));
      });
      test("throws", () => { throw new Error("boom"); });
      test("times out", async () => { try { await agent.run("sleep", ["99"], { timeout: 99_000 }); } finally { await log("zombie"); } }, { timeout: 3000 });
      test("never settles", () => new Promise(() => {}));
      test("forgets await", () => { agent.fs.readText("none"); });
      test.describe("bad before", () => { test.beforeEach(() => { throw 1; }); test("t", () => log("body")); });
      test.describe("bad after", () => {
        test.afterEach(() => { throw new Error("in hook"); });
        test("passes", () => {});
        test("fails", () => { throw new Error("in test"); });
      });`,
  });
  const { code, stdout } = await place.agent("test", "-A", "--junit=j.xml");
  assert.equal(code, 1);
  assert.deepEqual(place.work.read("log").split("\n "), [
    "before innerBefore body innerAfter afterB",
    ...Array(7).fill("before afterB"),
    "",
  ]);
  assert.deepEqual(verdicts(stdout).filter((line) => line.startsWith("PASS")), [
    "PASS outer › inner › passes",
  ]);
  assert.match(
    casesIn(place.work.at("j.xml")).at(-1).failure,
    /^Error: in test[^]*afterEach failed too: Error: in hook/,
  );
});

Deno.test("test: skipped tests are counted as such, only spans files, and a run of skips alone fails", async () => {
  using place = workplace({
    "a.test.ts": `${PRELUDE}
      test("runs", () => { test.skip(false); return log("runs"); });
      test.skip("declared", () => log("no"));
      test("at run time", async () => { test.skip(true, "no printer"); await log("no"); });
      test.describe.skip("group", () => test("inside", () => log("no")));
      test.describe("by condition", () => { test("inside", () => log("no")); test.skip(1 < 2); });`,
    "only/b.test.ts":
      `${PRELUDE} test.describe.only("chosen", () => test("t", () => log("only"))); test("other", () => log("no"));`,
  });
  const plain = await place.agent("test", "-A", "a.test.ts", "--junit=j.xml");
  assert.deepEqual([plain.code, plain.stdout.split("\n").at(-2)], [0, "1 passed, 0 failed, 4 skipped."]);
  assert.match(plain.stdout, /SKIP .*"at run time".*\n +no printer/);
  assert.deepEqual(casesIn(place.work.at("j.xml")).map((testCase) => "skipped" in testCase), [
    false,
    true,
    true,
    true,
    true,
  ]);
  assert.match((await place.agent("test", "-A")).stdout, /^1 passed, 0 failed, 6 skipped\.$/m);
  assert.equal(place.work.read("log"), "runs only ");
  assert.equal((await place.agent("test", "-A", "a.test.ts", "--filter=declared")).code, 1);
  assert.match(
    (await place.agent("test", "only", "--forbid-only")).stdout,
    /^ERROR[^]*"chosen › t" is marked as only/,
  );
});

Deno.test("test: a pass on a retry is flaky, and a test that always fails uses up its retries", async () => {
  using place = workplace({
    "a.test.ts": `${PRELUDE}
      test("second time", async () => {
        if (await agent.fs.exists("tried")) return;
        await agent.fs.writeText("tried", "");
        throw new Error("first time");
      });
      test("never", async () => { await log("try"); expect(1).toBe(2); });`,
  });
  const { code, stdout, stderr } = await place.agent("test", "-A", "--retries=2", "--junit=j.xml");
  assert.deepEqual([code, verdicts(stdout)], [1, ["FLAKY second time", "FAIL never"]]);
  assert.match(stdout, /FLAKY .*attempt 2\)\n +Error: first time/);
  assert.match(stderr, /^0 passed, 1 failed, 1 flaky\.$/m);
  assert.equal(place.work.read("log"), "try try try ");
  const [flaky, never] = casesIn(place.work.at("j.xml"));
  assert.deepEqual([flaky.failure, /first time/.test(flaky.flakyFailure), /to be 2/.test(never.failure)], [
    undefined,
    true,
    true,
  ]);
  Deno.removeSync(place.work.at("tried"));
  assert.equal((await place.agent("test", "-A", "--retries=1", "--filter=second")).code, 0);
});

Deno.test("expect on plain values passes and fails as in Jest, and refuses a forgotten await", async () => {
  const holding = [
    "expect({ a: [1] }).toEqual({ a: [1], b: undefined })",
    "expect({ a: 1 }).not.toStrictEqual({ a: 1, b: undefined })",
    'expect("abc").toContain("b")',
    "expect([{ a: 1, b: 2 }]).toMatchObject([{ a: 1 }])",
    'expect("12,50").toMatch(/,\\d\\d$/)',
    "expect(0.1 + 0.2).toBeCloseTo(0.3)",
    "expect(new Set([1])).not.toEqual(new Set([2]))",
    'expect(() => { throw new RangeError("far"); }).toThrow(RangeError)',
    "await expect(Promise.resolve(1)).resolves.not.toBe(2)",
    'await expect(agent.fs.readText("a")).rejects.toThrow(/not granted/)',
  ];
  const failing = {
    'expect("1").toBe(1)': /expected '1' to be 1/,
    "expect([1]).not.toHaveLength(1)": /not\.toHaveLength failed/,
    'expect({ a: 1, b: "x".repeat(60) }).toEqual({ a: 1 })':
      /Expected: { a: 1 } Received: { +a: 1, +b: 'x{60}'/,
    "expect(Promise.resolve(false)).toBeTruthy()": /is a promise/,
    "await expect(Promise.resolve(1)).rejects.toThrow()": /the promise gave/,
    'expect("text").not.toBeVisible()': /expected a locator/,
  };
  const lines = [...holding, ...Object.keys(failing)].map((check) =>
    `try { ${check}; console.log("held"); } catch (error) { console.log(error.message.replaceAll("\\n", " ")); }`
  );
  using place = workplace();
  const { stdout, stderr } = await place.agent(
    place.script(`const { expect } = agent;\n${lines.join("\n")}`),
  );
  const results = stdout.trimEnd().split("\n");
  assert.deepEqual(results.splice(0, holding.length), holding.map(() => "held"), stderr);
  for (const [index, message] of Object.values(failing).entries()) assert.match(results[index], message);
});
