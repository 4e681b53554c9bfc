// Random operations on random trees, with a kill or a full disk at a random step, judged by a model in memory.
// MODEL_SEEDS=FIRST-LAST tries other seeds.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { runAgent } from "./support/cli.ts";
import {
  applyRandomOperation,
  describe,
  randomTree,
  readTree,
  seededRandom,
  writeTree,
} from "./support/tree-model.ts";
import { tempFolder } from "./support/folder.ts";

const [FIRST_SEED, LAST_SEED] = (Deno.env.get("MODEL_SEEDS") ?? "1-36").split("-").map(Number);
const OPERATIONS = 10;
/** About as many steps reach the disk or the journal in ten operations, and in their undo. */
const STEPS = { run: 85, undo: 25 };
const command = [
  ...["sh", "-c", 'umask 022; exec "$@"', "-", Deno.execPath(), "run", "-A"],
  fileURLToPath(new URL("fixtures/faulty-disk/main.ts", import.meta.url)),
];

function without(tree, isLeftOut) {
  return Object.fromEntries(Object.entries(tree).filter(([path]) => !isLeftOut(path)));
}

/** After a kill, an operation is done or not. A move between file systems may have left both of its ends. */
function assertWhole(found, before, after, { call: [method, , target], inPlace = [] }) {
  const end = ["copy", "move"].includes(method) ? target : undefined;
  const isNewParent = (path) =>
    !before[path] && after[path]?.startsWith("d") && !(end && `${path}/`.startsWith(`${end}/`));
  const comparable = (tree) =>
    without(tree, (path) => path.includes("/.deskhand-") || isNewParent(path) || inPlace.includes(path));
  const states = [before, after, ...method === "move" ? [{ ...before, ...after }] : []].map(comparable);
  if (!states.some((state) => isDeepStrictEqual(comparable(found), state))) {
    assert.deepEqual(comparable(found), states[1]);
  }
}

for (let seed = FIRST_SEED; seed <= LAST_SEED; seed++) {
  const fault = ["kill", "full", "kill"][seed % 3];
  // Hard links to what lies outside a tree cannot be kept between file systems, so only one layout has them.
  const layout = ["one file system", "one file system", "two file systems", "a journal elsewhere"][seed % 4];
  Deno.test(`seed ${seed}: a ${fault === "kill" ? "kill" : "full disk"} with ${layout}`, async () => {
    const random = seededRandom(seed);
    using here = tempFolder();
    using elsewhere = tempFolder({}, "/dev/shm");
    if (layout === "two file systems") here.link("far", elsewhere.path);
    const home = (layout === "a journal elsewhere" ? elsewhere : here).at("home");
    const run = (job) => runAgent([], { command, cwd: here.path, home, stdin: JSON.stringify(job) });

    const model = randomTree(random, { hardLinks: layout === "one file system" });
    model.hasTwoFileSystems = layout === "two file systems";
    writeTree(model, here.path);
    const states = [describe(model)];
    assert.deepEqual(readTree(here.path), states[0]);
    const operations = Array.from({ length: OPERATIONS }, () => {
      const operation = applyRandomOperation(model, random);
      states.push(describe(model));
      return operation;
    });

    const faultAt = 6 + random.below(STEPS.run);
    const { stdout, stderr } = await run({ operations: operations.map(({ call }) => call), fault, faultAt });
    assert.equal(stderr, "");
    const lines = stdout.split("\n").slice(0, -1).map((line) => JSON.parse(line));
    const endings = lines.filter((line) => "error" in line && !/no space/i.test(line.error));
    for (const [index, { error }] of endings.entries()) {
      assert.equal(
        error !== null,
        Boolean(operations[index].isRefused),
        `${operations[index].call}: ${error}`,
      );
    }
    const done = endings.length;
    if (fault === "full" || done === OPERATIONS) assert.deepEqual(readTree(here.path), states[done]);
    else assertWhole(readTree(here.path), states[done], states[done + 1], operations[done]);

    const dryRun = await runAgent(["undo", "last", "--dry-run"], { home });
    assert.equal(dryRun.code, 0, dryRun.stderr);
    await run({ fault, faultAt: 1 + random.below(STEPS.undo) });
    const undo = await runAgent(["undo", "last"], { home });
    assert.equal(undo.code, 0, undo.stderr);
    assert.deepEqual(readTree(here.path), states[0]);
  });
}
