/** The script API is typed from the tools' schemas. These tests change a copy of the source, and check it. */
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { tempFolder } from "./support/folder.ts";

const COPIED = ["api", "core", "desktop", "ffi", "runtime", "tools", "vision", "deno.json", "deno.lock"];

Deno.test("a renamed tool or argument does not compile, also where the API passes it on among options", async () => {
  using copy = tempFolder();
  for (const name of COPIED) {
    cpSync(new URL(`../${name}`, import.meta.url), copy.at(name), { recursive: true });
  }
  const rename = (file, word, other) => {
    const text = copy.read(file);
    assert.match(text, word);
    Deno.writeTextFileSync(copy.at(file), text.replace(word, other));
  };
  rename("tools/files.ts", /\bstartLine\b/g, "firstLine");
  rename("tools/system.ts", /\bcommand:/, "program:");
  rename("tools/gui/clipboard.ts", /"clipboard_read"/, '"clipboard_get"');
  const { stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["check", "--quiet", "api/agent.ts"],
    cwd: copy.path,
    env: { NO_COLOR: "1" },
  }).output();
  const errorsInApi = new TextDecoder().decode(stderr).split("\n\n").filter((error) =>
    error.includes("/api/")
  ).join();
  for (const tool of ["fs_read", "shell_run", "clipboard_read"]) {
    assert.ok(errorsInApi.includes(`call("${tool}"`), tool);
  }
  assert.ok(!errorsInApi.includes('call("fs_list"'));
});
