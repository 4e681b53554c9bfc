import assert from "node:assert/strict";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { outputOf, runScript } from "./support/script.ts";

Deno.test("script: TypeScript, top-level await and arguments work from any folder", async () => {
  using folder = tempFolder({
    "deno.json": "{ broken",
    "package.json": '{ "type": "commonjs" }',
    "it's (é) here/main.ts": "\uFEFF#!/usr/bin/env agent\r\nenum E { A = 2 }\r\n" +
      "const n: number = await Promise.resolve(E.A);\r\nconsole.log(n, agent.args.join(), import.meta.main);\r\n" +
      "throw new Error('end');\r\n",
  });
  const { stdout, stderr } = await runAgent(["it's (é) here/main.ts", "--help", "b"], { cwd: folder.path });
  assert.equal(stdout, "2 --help,b true\n");
  assert.equal(stderr, "Error: end\n  at it's (é) here/main.ts:5\n    5 | throw new Error('end');\n");
});

Deno.test("script: modules load once, with live bindings, cycles and JSON", async () => {
  const output = await outputOf(
    `import greet, { count, bump, type Shape } from "./lib/a.ts";
     import * as all from "./lib/all.js";
     import data from "./data.json" with { type: "json" };
     bump();
     const again = await import("./lib/" + "a.ts");
     console.log(greet(), count, all.count, again.count, data.n, (await import("./data.json")).default === data);`,
    {
      files: {
        "lib/a.ts": `import { name } from "./b.ts"; console.log("once"); export interface Shape {}
          export let count = await 1; export function bump() { count++; } export default () => name();`,
        "lib/b.ts": `import { count } from "../lib/a.ts"; export const name = () => "b" + count;`,
        "lib/all.js": `export * from "./a.ts";`,
        "data.json": '\uFEFF{ "n": "import(x) -->" }',
      },
    },
  );
  assert.equal(output, "once\nb2 2 2 2 import(x) --> true");
});

Deno.test("script: the documented globals are real", async () => {
  const output = await outputOf(
    `class Mine extends Error { constructor() { super("m"); this.name = "Mine"; } }
     console.log(Date.now() > 1e12, new Date(0).getHours(), Math.random() < 1, (1234.5).toLocaleString("de"));
     console.log(new Intl.NumberFormat("en").format(1e4), new Float64Array([0.5])[0], new Mine().name);
     console.log(new URL("/a?b=1", "http://x.test"), new TextDecoder().decode(new TextEncoder().encode("é")));
     console.log(crypto.randomUUID().length, (await crypto.subtle.digest("SHA-256", new Uint8Array(1))).byteLength);
     console.log(structuredClone(new Map([[1, { a: [2] }]])), atob(btoa("x")), eval("1 + 1"), new Set([1]));
     console.log("%s!", String(new Error("e")), new Date(0));
     console.log(new RangeError("shown"));
     console.table([{ a: 1 }]);
     { using _ = { [Symbol.dispose]: () => console.log("disposed") }; }`,
    { env: { TZ: "Asia/Tokyo" } },
  );
  assert.deepEqual(output.split("\n").slice(0, 7), [
    "true 9 true 1.234,5",
    "10,000 0.5 Mine",
    "http://x.test/a?b=1 é",
    "36 32",
    "Map(1) { 1 => { a: [ 2 ] } } x 2 Set(1) { 1 }",
    "Error: e! 1970-01-01T00:00:00.000Z",
    "RangeError: shown",
  ]);
  assert.match(output, /│ a │[^]*disposed$/);
});

Deno.test("script: text that ses rejects works in strings, templates, patterns and comments", async () => {
  const output = await outputOf([
    "// import('x') <!-- --> eval(1)",
    "/* import(x) */ let n = 2; while (n-->0);",
    "const o = { import() { return 'eval(' } };",
    "console.log('import(a) <!-- -->', `import(${n}) -->`, String.raw`\\import(${n}) <!--\\n`, o.import());",
    "console.log(/import(s)? -->/.source, /<!--/g.test('<!--'));",
  ].join("\n"));
  assert.equal(output, "import(a) <!-- --> import(-1) --> \\import(-1) <!--\\n eval(\nimport(s)? --> true");
});

Deno.test("script: a missing global can be asked about and defined", async () => {
  const output = await outputOf(
    `import "./uses.ts";
     globalThis.cache ??= 1;
     Object.assign(globalThis, { extra: 2 });
     console.log(typeof absent, cache, extra);`,
    { files: { "uses.ts": "export const f = () => [absent, cache];" } },
  );
  assert.equal(output, "undefined 1 2");
});

Deno.test("script: it ends when its timers and un-awaited calls have", async () => {
  const output = await outputOf(
    `clearTimeout(setTimeout(() => console.log("never"), 1e9));
     let ticks = 0;
     const id = setInterval((word) => {
       if (++ticks < 3) return;
       clearInterval(id);
       agent.fs.writeBytes("a", new Uint8Array(300000).fill(200)).then(() => agent.fs.readBytes("a"))
         .then((bytes) => console.log(word, bytes instanceof Uint8Array, bytes.length, bytes.at(-1)));
     }, 1, "late");`,
    { flags: ["-A"] },
  );
  assert.equal(output, "late true 300000 200");
});

const FAILURES = {
  "a thrown error": [
    "interface A {\n  a: 1;\n}\nnull.x;",
    1,
    /^TypeError: .*\n {2}at main.ts:4\n {4}4 \| null.x;\n$/,
  ],
  "a syntax error": [
    "console.log('ran');\nconst = 1;",
    1,
    /^SyntaxError: .*\n {2}at main.ts:2\n {4}2 \| const = 1;/,
  ],
  "a name declared twice": ["let a;\nlet a;", 1, /already been declared\n {2}at main.ts:2/],
  "an error in a module": [
    "import { f } from './lib.ts';\nf();",
    1,
    /at lib.ts:2\n.*throw.*\n {2}at main.ts:2/,
  ],
  "a syntax error in a module": [
    "import './bad.ts';\nconsole.log('ran');",
    1,
    /^SyntaxError.*\n {2}at bad.ts:2/,
  ],
  "broken JSON": ["import './bad.json';", 1, /^SyntaxError.*\n {2}at bad.json:2/],
  "a missing export": ["\nimport { g } from './lib.ts'; g();", 1, /no such export.*"f".\n {2}at main.ts:2/],
  "a missing module": ["\nimport './none.ts';", 1, /no such file.*\n {2}at main.ts:2/],
  "a package import": ["\nawait import('node:fs');", 1, /not in the sandbox.*\n {2}at main.ts:2/],
  "a denied call": ["\nawait agent.fs.readText('a');", 3, /^Cannot read .*--allow-read=.*\n {2}at main.ts:2/],
  "a call that is not awaited": ["\nagent.fs.readText('a');", 3, /^Cannot read .*\n {2}at main.ts:2/],
  "a bad argument": ["await agent.fs.readText(1);", 1, /expected string.*\n {2}at main.ts:1/],
  "an unhandled rejection": ["setInterval(() => {}, 9);\nPromise.reject(new Error('x'));", 1, /at main.ts:2/],
  "an error in a timer": ["setTimeout(() => {\n  throw new Error('x');\n});", 1, /at main.ts:2/],
  "a thrown value": ["throw { a: 1 };", 1, /^Uncaught { a: 1 }/],
  "an endless wait": ["await new Promise(() => {});", 1, /nothing will settle/],
  "an unknown name": [
    "\nconsole.log(misspelt);",
    1,
    /^ReferenceError: misspelt is not defined\n {2}at main.ts:2/,
  ],
};

for (const [name, [script, status, message]] of Object.entries(FAILURES)) {
  Deno.test(`script: ${name} is reported`, async () => {
    const files = {
      "lib.ts": "export function f(): void {\n  throw new Error('inner');\n}",
      "bad.ts": "\nlet (;",
      "bad.json": '{\n"a": 1,}',
    };
    const { code, stdout, stderr } = await runScript(script, { files });
    assert.match(stderr, message);
    assert.deepEqual([code, stdout], [status, ""]);
  });
}

Deno.test("a hidden file or folder beside a script needs a grant to be imported", async () => {
  const files = { ".tool/config.json": '{"key":1}', ".env.json": "2", "data/open.json": "3" };
  const code = `for (const path of ${JSON.stringify(Object.keys(files))}) {
    console.log(await import("./" + path).then(() => "read", (error) => error.code));
  }`;
  assert.equal(await outputOf(code, { files }), "denied\ndenied\nread");
  assert.equal(await outputOf(code, { files, flags: ["--allow-read=.tool"] }), "read\ndenied\nread");
});
