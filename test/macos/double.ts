/** Builds the double of macOS, and opens the driver on it. It imports no npm package, so that it runs under qemu. */
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { cString } from "../../ffi/library.ts";
import { macosDriver } from "../../ffi/macos/driver.ts";
import { tempFolder } from "../support/folder.ts";

export function run(program, args, env = {}) {
  const { success, stdout, stderr } = new Deno.Command(program, { args, env }).outputSync();
  const said = new TextDecoder().decode(stdout);
  assert.ok(success, said + new TextDecoder().decode(stderr));
  return said;
}

const source = (name) => fileURLToPath(new URL(`../fixtures/macos/${name}`, import.meta.url));
const folder = tempFolder();
const compiler = Deno.env.get("DOUBLE_COMPILER") ?? "gcc";
const file = folder.at(`${Deno.build.arch}.so`);
run(compiler, ["-shared", "-fPIC", "-O1", "-Wall", "-Werror", "-o", file, source("double.c")]);
run("gcc", ["-O1", "-o", folder.at("screencapture"), source("screencapture.c")]);
Deno.env.set("DOUBLE_FOLDER", folder.path);
addEventListener("unload", () => {
  Deno.env.delete("DOUBLE_FOLDER");
  folder[Symbol.dispose]();
});
const { swapIn } = await import("./swap.ts");
const { symbols } = Deno.dlopen(file, {
  double_reset: { parameters: [], result: "void" },
  double_set: { parameters: ["buffer", "i32"], result: "void" },
  double_enhanced: { parameters: [], result: "i32" },
  double_live: { parameters: [], result: "i64" },
});

/** A fresh desktop. Closing it fails on any leak, and on any fault that the double saw. */
export function openDouble({ running = true } = {}) {
  symbols.double_reset();
  Deno.writeTextFileSync(folder.at("log"), "");
  Deno.writeTextFileSync(folder.at("opened"), "");
  if (!running) Deno.removeSync(folder.at("opened"));
  const [swapped, before] = [swapIn(), symbols.double_live()];
  const env = { ...Deno.env.toObject(), TMPDIR: folder.path };
  const driver = macosDriver(env);
  const events = () => folder.read("log").split("\n").slice(0, -1).map((line) => JSON.parse(line));
  const logged = (event) => events().filter(([kind]) => kind === event).map(([, value]) => value);
  async function close() {
    await driver.close().finally(() => swapped.dispose());
    assert.deepEqual([...new Set(logged("fault"))], []);
    assert.equal(symbols.double_live() - before, 0n, "objects leaked");
  }
  return {
    driver,
    env,
    title: "Form",
    events,
    logged,
    opened: () => folder.read("opened").trimEnd().split("\n"),
    set: (name, value = 1) => symbols.double_set(cString(name), value),
    isEnhanced: () => symbols.double_enhanced() !== 0,
    close,
    [Symbol.asyncDispose]: close,
  };
}
