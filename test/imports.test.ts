import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => Deno.readTextFileSync(posix.join(ROOT, path));

/**
 * The layers, from the top down. A file may import from its own folder and from any later row, and from
 * nowhere else. Types and lazy imports count like all others. Folders in one row do not import each other.
 */
const LAYERS = [
  ["cli.ts", "mod.ts"],
  ["clients/node/"],
  ["frontends/cli/", "frontends/client-host/"],
  ["frontends/ui/", "frontends/test-runner/", "frontends/live-view/"],
  ["frontends/mcp/", "frontends/replay/", "frontends/report/"],
  ["session/"],
  ["model/", "plugins/"],
  ["sandbox/"],
  ["api/"],
  ["tools/"],
  ["desktop/", "runtime/"],
  ["ffi/wayland/", "ffi/windows/", "ffi/macos/", "ffi/files.ts", "vision/"],
  ["ffi/x11/"],
  ["ffi/atspi/"],
  ["ffi/linux/virtual.ts"],
  ["ffi/dbus/"],
  ["ffi/linux/"],
  ["ffi/library.ts", "ffi/spawn.ts"],
  ["core/"],
];
/** A relative path of a module, in an import, an export, a type or a `new URL`. */
const MODULE_PATH = /(?:from |import |import\(|new URL\()\s*"(\.[^"]+\.ts)"/g;

const all = globSync("**/*.ts", { cwd: ROOT });
const product = all.filter((path) => !/^(test|bench|scripts|examples|dist)\/|node_modules/.test(path));
const placeOf = (path) => LAYERS.flat().find((place) => path.startsWith(place));
const rowOf = (path) => LAYERS.findIndex((places) => places.includes(placeOf(path)));
const imports = product.flatMap((from) =>
  [...read(from).matchAll(MODULE_PATH)].map(([, path]) => ({
    from,
    to: posix.join(posix.dirname(from), path),
  }))
);

Deno.test("the table of layers holds all source", () => {
  assert.ok(imports.length > 1000);
  assert.deepEqual([...product, ...imports.map(({ to }) => to)].filter((path) => !placeOf(path)), []);
});

Deno.test("every import points down the table", () => {
  const others = imports.filter(({ from, to }) => placeOf(from) !== placeOf(to) && rowOf(to) <= rowOf(from));
  assert.deepEqual(others, []);
});

Deno.test("the script API takes only types from outside core/, so that a sandbox loads no tool", () => {
  const loaded = product.filter((path) => path.startsWith("api/")).flatMap((path) =>
    [...read(path).matchAll(/^import (?!type )[^;]*from "(\.\.\/(?!core\/)[^"]+)"/gm)].map(([, to]) => ({
      path,
      to,
    }))
  );
  assert.deepEqual(loaded, []);
});

Deno.test("the gate, the journal and the MCP server name no tool", async () => {
  const { sessionTools } = await import("../session/tools.ts");
  // The journal defines the names of the rows that mark steps and items, as those are part of its format.
  const marks = ["step_mark", "job_items", "job_mark"];
  const names = sessionTools({ timeout: 1 }).map(({ name }) => name).filter((name) => !marks.includes(name));
  const toolName = new RegExp(`["'\`/^(|](${names.join("|")}|(gui|fs|net|shell)_)["'\`/$()|]|"__"`);
  const withoutComments = (source) => source.replace(/\/\*[^]*?\*\/|^ *\/\/.*/gm, "");
  const generic = product.filter((path) => /^(runtime|session|frontends\/mcp)\//.test(path));
  assert.ok(generic.length > 30);
  assert.deepEqual(generic.filter((path) => toolName.test(withoutComments(read(path)))), []);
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
