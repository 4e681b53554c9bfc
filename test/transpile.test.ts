import assert from "node:assert/strict";
import * as fc from "fast-check";
import { encode, Inbox } from "../core/messages.ts";
import { parseModule, transpile } from "../sandbox/guest/transpile.ts";

const tricky = fc.string({
  unit: fc.constantFrom("import", "(x)", " ", "<!--", "-->", "--", ">", "eval(1)", "\\\\", "\\n", "$", "é"),
});

/** Expressions around a text, some of them over several lines. */
const FORMS = [
  (text) => `"${text}"`,
  (text) => `\`${text}\n\${1}${text}\``,
  (text) => `String.raw\`${text}\n\${String.raw\`${text}\`}\n${text}\${1, 2}\``,
  (text) => `((strings) => [...strings])\`${text}\``,
  (text) => `/a${text}/g.source`,
  (text) => `/* ${text}\n */ 1 // ${text}\n`,
  (text) => `Object.keys({ "${text}": 1, import() {}, $import() {} })`,
  (text) => `((n) => [n-->0, 1<! --n, "${text}"])(1)`,
];

Deno.test("transpile: values and lines stay, and nothing that ses rejects is left", async () => {
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...FORMS), tricky, async (form, text) => {
      const source = `export const value: unknown = ${form(text)};\nexport const end = "END";`;
      const { code, literals } = transpile(source, { typescript: true });
      assert.doesNotMatch(code, /\bimport\s*(\(|\/[/*])|<!--|-->/);
      assert.equal(code.split("\n").findIndex((line) => line.includes("END")), source.split("\n").length - 1);
      const exports = {};
      await (0, eval)(code)(exports, undefined, { literals })();
      assert.deepEqual(exports.value, (0, eval)(`(${form(text)})`));
    }),
    { seed: 5, numRuns: 1000 },
  );
});

Deno.test("protocol: messages survive any cut into chunks", () => {
  const message = fc.record({ text: fc.string({ unit: "binary" }), bytes: fc.uint8Array() });
  fc.assert(
    fc.property(fc.array(message), fc.integer({ min: 1, max: 50 }), (values, size) => {
      const messages = values.map((value, id) => ({ id, value: { ...value } }));
      const bytes = new Uint8Array(messages.flatMap((message) => [...encode(message)]));
      const inbox = new Inbox();
      const received = [];
      for (let at = 0; at < bytes.length; at += size) {
        received.push(...inbox.take(bytes.subarray(at, at + size)));
      }
      assert.deepEqual(received, messages);
    }),
    { seed: 6 },
  );
  assert.throws(() => [...new Inbox(4).take(new Uint8Array(5))], /over 4 bytes/);
});

Deno.test("a namespace with values and a decorator are refused by name, and a namespace of types is not", () => {
  const parse = (text) => () => parseModule(text, { typescript: true });
  assert.throws(parse("\nnamespace A { namespace B { export const x = 1; } }"), {
    message: /namespace/,
    line: 2,
  });
  assert.throws(parse("class A { @log run() {} }"), /cannot use decorators/);
  assert.doesNotThrow(
    parse("namespace A { /* types */ export type T = 1; }\nconst code = `namespace B { int x; }`;"),
  );
});
