import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => Deno.readTextFileSync(posix.join(ROOT, path));

/** The rows of the table in the manual, each with its files and folders. */
const LAYERS = read("docs/architecture.md").split("## Folders")[1].split("\n## ")[0].split("\n")
  .filter((line) => line.startsWith("| `"))
  .map((line) => [...line.split("|")[1].matchAll(/`([^`]+)`/g)].map(([, place]) => place));
/** Words that all layers share. */
const VOCABULARY = /^desktop\/(geometry|element|target|keys|finding|sight\/preference)\.ts$/;
const IMPORT = /^(?:import|export) (type )?(?:[^;"]*from )?"(\.[^"]+\.ts)"|\bimport\("(\.[^"]+\.ts)"\)/gm;

const all = globSync("**/*.ts", { cwd: ROOT });
const product = all.filter((path) => !/^(test|bench|scripts|examples|dist)\/|node_modules/.test(path));
const layerOf = (path) => LAYERS.findIndex((places) => places.some((place) => path.startsWith(place)));
const imports = product.flatMap((from) =>
  [...read(from).matchAll(IMPORT)].map(([, type, fixed, lazy]) => ({
    from,
    to: posix.join(posix.dirname(from), fixed ?? lazy),
    type,
    lazy,
  }))
);

Deno.test("the manual's table of folders holds all source", () => {
  assert.ok(imports.length > 1000);
  assert.deepEqual([...product, ...imports.map(({ to }) => to)].filter((path) => layerOf(path) < 0), []);
});

Deno.test("imports point down that table", () => {
  const upward = imports.filter(({ from, to, type, lazy }) =>
    !type && layerOf(to) < layerOf(from) && !VOCABULARY.test(to) && !(lazy && from.startsWith("tools/"))
  );
  assert.deepEqual(upward, []);
});

Deno.test("the shared words import nothing but each other and base/", () => {
  const own = imports.filter(({ from, type }) => VOCABULARY.test(from) && !type);
  assert.deepEqual(own.filter(({ to }) => !VOCABULARY.test(to) && !to.startsWith("base/")), []);
});

Deno.test("every export has a user in another file", () => {
  const words = all.map((path) => [path, new Set(read(path).match(/\w+/g))]);
  // The bundler puts that file in place of one of Node's own.
  const unused = product.filter((path) => path !== "vision/embedded-sharp.ts").flatMap((path) =>
    [...read(path).matchAll(/^export (?:async )?(?:function\*?|const|class) (\w+)/gm)]
      .filter(([, name]) => !words.some(([other, used]) => other !== path && used.has(name)))
      .map(([, name]) => `${path}: ${name}`)
  );
  assert.deepEqual(unused, []);
});
