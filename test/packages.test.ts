import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import "date-fns/format";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { outputOf, runScript } from "./support/script.ts";

const require = createRequire(import.meta.url);

Deno.test("papaparse, date-fns and zod work in the sandbox without a grant", async () => {
  using folder = tempFolder({
    "main.ts": `import Papa from "papaparse";
      import { addDays, format } from "date-fns";
      import { de } from "date-fns/locale/de";
      import { z } from "zod";
      const document = Papa.parse("day;count\\n2024-02-28;3", { header: true });
      const Row = z.object({ day: z.iso.date(), count: z.coerce.number() });
      const { day, count } = Row.parse(document.data[0]);
      console.log(format(addDays(new Date(day + "T12:00"), count), "PPP", { locale: de }));
      try { Row.parse({ day: 1 }); } catch (error) { console.log(error instanceof z.ZodError, error.issues.length); }`,
  });
  for (const name of ["papaparse", "date-fns", "zod"]) {
    cpSync(dirname(require.resolve(`${name}/package.json`)), folder.at("node_modules", name), {
      recursive: true,
    });
  }
  const { code, stdout, stderr } = await runAgent(["main.ts"], { cwd: folder.path });
  assert.deepEqual([code, stdout], [0, "2. März 2024\ntrue 2\n"], stderr);
});

Deno.test("CommonJS modules run when they are required, with cycles, JSON and optional parts", async () => {
  const files = {
    "node_modules/@acme/old/package.json": '{ "main": "lib", "browser": { "fs": false } }',
    "node_modules/@acme/old/lib/index.js": `exports.first = "1";
      const { second } = require("./second");
      let optional; try { require("absent"); } catch { optional = "none"; }
      if (typeof window !== "undefined") require("./never");
      function Thing() {}
      Thing.prototype.constructor = Thing;
      module.exports = { second, optional, fs: require("fs"), data: require("./data"), modern: require("modern").word,
        mode: process.env.NODE_ENV, sameObject: global.Object === Object };`,
    "node_modules/@acme/old/lib/second.js": 'exports.second = require(".").first + "2";',
    "node_modules/@acme/old/lib/never.js": 'throw new Error("ran");',
    "node_modules/@acme/old/lib/data.json": "[3]",
    "node_modules/modern/package.json": '{ "exports": { "node": "./none.js", "default": "./a.mjs" } }',
    "node_modules/modern/a.mjs": 'export const word = "esm";',
    "own.cjs": "module.exports = () => 4;",
  };
  const code = `import old, { second } from "@acme/old"; import own from "./own.cjs";
    console.log(JSON.stringify(old), second, own(), (await import("@acme/old")).default === old);`;
  assert.equal(
    await outputOf(code, { files }),
    '{"second":"12","optional":"none","fs":{},"data":[3],"modern":"esm","mode":"production","sameObject":true} 12 4 true',
  );
});

Deno.test("an import that cannot work names its cause and its line", async () => {
  const files = {
    "node_modules/plain/index.js": "exports.parse = 1;",
    "node_modules/native/index.js": 'require("child_process");',
    "node_modules/bytes/index.js": 'Buffer.from("a");',
    "node_modules/closed/package.json": '{ "exports": "./index.js" }',
  };
  const cases = {
    'import { prase } from "plain"; prase;': /no such export\. The nearest is "parse"/,
    'import "absent";': /in no node_modules folder/,
    'import "native";': /"child_process": Node's own modules are not in the sandbox/,
    'import "bytes";': /Buffer is not defined/,
    'import "closed/inner";': /does not export it/,
    'import "npm:plain";': /import it by its name/,
  };
  for (const [code, message] of Object.entries(cases)) {
    const { code: status, stderr } = await runScript(code, { files });
    assert.equal(status, 1, code);
    assert.match(stderr, message);
    assert.match(stderr, /at \S+:1\n/);
  }
});

Deno.test("a package has no more rights than the script, in pnpm's layout too", async () => {
  using folder = tempFolder({
    "secret.json": '"outside"',
    "node_modules/above/index.js": 'module.exports = "above";',
    "job/.hidden/keys.json": '"hidden"',
    "job/node_modules/.pnpm/nosy@1/node_modules/nosy/index.js": `module.exports = [
      () => require("../../../../../../secret.json"), () => require("../../../../../.hidden/keys.json"),
      () => require("../../../../../../absent"), () => require("above/../../absent"), () => require("above"), () => global.Deno ?? self.process ?? "nothing",
    ].map((read) => { try { return read(); } catch (error) { return error.code; } });`,
    "job/main.ts": 'import nosy from "nosy"; console.log(nosy.join());',
  });
  folder.link("job/node_modules/nosy", ".pnpm/nosy@1/node_modules/nosy");
  const output = async (...flags) => (await runAgent([...flags, "job/main.ts"], { cwd: folder.path })).stdout;
  assert.equal(await output(), "denied,denied,denied,failed,denied,nothing\n");
  assert.equal(await output("--allow-read=node_modules"), "denied,denied,denied,failed,above,nothing\n");
});
