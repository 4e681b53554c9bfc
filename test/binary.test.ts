import assert from "node:assert/strict";
import { decodeImage } from "../vision/image.ts";
import { FORMS } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { NEEDS_BINARY, skipIf } from "./support/skip.ts";

const test = (name, fn) => Deno.test(skipIf(NEEDS_BINARY, name), fn);
const names = (path) => [...Deno.readDirSync(path)].map(({ name }) => name).sort();

/** Runs a copy of the binary with an empty home and no variable that leads to Deno, Node or a cache. */
function alone(files = {}) {
  const folder = tempFolder(files);
  for (const name of ["bin", "home", "work"]) Deno.mkdirSync(folder.at(name), { recursive: true });
  Deno.copyFileSync(FORMS.binary[0], folder.at("bin/agent"));
  async function run(args, PATH = "") {
    const options = { args, cwd: folder.at("work"), clearEnv: true, env: { HOME: folder.at("home"), PATH } };
    const { code, stdout, stderr } = await new Deno.Command(folder.at("bin/agent"), options).output();
    assert.equal(code, 0, new TextDecoder().decode(stderr));
    return new TextDecoder().decode(stdout);
  }
  return { ...folder, run };
}

test("binary: it is at most 145 MB", () => {
  assert(Deno.statSync(FORMS.binary[0]).size <= 145_000_000);
});

test("binary: it runs TypeScript from disk by itself and writes nothing", async () => {
  using agent = alone({
    "work/main.ts": "import { n } from './n.ts'; console.log(n);",
    "work/n.ts": "export const n: number = 4;",
  });
  assert.equal(await agent.run(["main.ts"]), "4\n");
  assert.deepEqual([names(agent.at("bin")), names(agent.at("work"))], [["agent"], ["main.ts", "n.ts"]]);
});

test(
  "binary: two first screenshots at once unpack sharp into the cache folder",
  async () => {
    using agent = alone();
    const files = ["a.png", "b.png"];
    await Promise.all(
      files.map((file) => agent.run(["--virtual", "screenshot", "-o", file], "/usr/bin:/bin")),
    );
    for (const file of files) {
      assert(
        (await decodeImage(Deno.readFileSync(agent.at("work", file)))).width > 100,
      );
    }
    assert.match(names(agent.at("home/.cache/deskhand")).join(), /^sharp-\w+$/);
    assert.deepEqual([names(agent.at("bin")), names(agent.at("work"))], [["agent"], files]);
  },
);
