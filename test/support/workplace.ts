import assert from "node:assert/strict";
import { runAgent, spawnAgent } from "./cli.ts";
import { tempFolder } from "./folder.ts";

/** Every name below a folder, with its mode and its content or target. */
export function contents(root, prefix = "") {
  return Object.fromEntries([...Deno.readDirSync(root)].flatMap(({ name, isFile, isSymlink }) => {
    const path = `${root}/${name}`;
    if (isSymlink) return [[prefix + name, `-> ${Deno.readLinkSync(path)}`]];
    const mode = (Deno.statSync(path).mode & 0o777).toString(8);
    if (isFile) return [[prefix + name, `${mode} ${Deno.readTextFileSync(path)}`]];
    return [[prefix + name, mode], ...Object.entries(contents(path, `${prefix}${name}/`))];
  }));
}

/** A working folder, and an AGENT_HOME that lasts over several commands. */
export function workplace(files = {}, env = {}) {
  const work = tempFolder(files);
  const home = tempFolder();
  const scripts = tempFolder();
  const options = { cwd: work.path, home: home.path, env };
  const agent = (...args) => runAgent(args, options);
  const script = (code) => {
    const path = scripts.at(`${crypto.randomUUID()}.ts`);
    Deno.writeTextFileSync(path, code);
    return path;
  };
  return {
    work,
    home,
    options,
    agent,
    script,
    spawn: (code, ...flags) => spawnAgent(["-A", ...flags, script(code)], options),
    run: (code, ...flags) => agent("-A", ...flags, script(code)),
    async history(...args) {
      const { code, stdout, stderr } = await agent("history", "--json", ...args);
      assert.deepEqual([code, stderr], [0, ""]);
      return stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line));
    },
    [Symbol.dispose]: () => [work, home, scripts].forEach((folder) => folder[Symbol.dispose]()),
  };
}
