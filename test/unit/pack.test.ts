import assert from "node:assert/strict";
import process from "node:process";
import { runInThisContext } from "node:vm";
import { chunkAsScript } from "../../scripts/pack/chunks.ts";

const run = (code, chunks = {}) =>
  runInThisContext(chunkAsScript(code))({
    $import: (name) => chunks[name],
    $builtIn: process.getBuiltinModule,
    $meta: { url: "here" },
  });

Deno.test("pack: a chunk keeps its imports and exports as a script", async () => {
  const code = `#!/bin/sh
    var first = [a, c, posix.sep, path.posix.sep, all.posix.sep];
    import { a, b as c } from "./one.js";
    import path, { posix } from "node:path";
    import * as all from "node:path";
    var later = (await import("./two.js")).default, url = import.meta.url;
    export { first, later as default, url };`;
  assert.deepEqual(await run(code, { "./one.js": { a: 1, b: 2 }, "./two.js": { default: 3 } }), {
    first: [1, 2, "/", "/", "/"],
    default: 3,
    url: "here",
  });
});

Deno.test("pack: a chunk stays in strict mode", async () => {
  assert.deepEqual(await run("export default (function () { return this; })();"), { default: undefined });
});

Deno.test("pack: an export that changes later is refused, since importers get a copy", () => {
  for (const change of ["count++", "count = 2"]) {
    assert.throws(
      () => chunkAsScript(`var count = 0, add = () => ${change}; export { count, add };`),
      /count/,
    );
  }
});
