import assert from "node:assert/strict";
import * as fc from "fast-check";
import { KINDS } from "../core/grants.ts";
import { isInside, realPath } from "../core/paths.ts";
import { parseCommandLine } from "../frontends/cli/arguments.ts";
import { allGrants, flagFor, Permissions } from "../runtime/permissions.ts";
import { tempFolder } from "./support/folder.ts";

const denied = (message = /./) => ({ code: "denied", message });

Deno.test("permissions: nothing is granted by default, and a denial wins over everything", async () => {
  for (const kind of KINDS) {
    await assert.rejects(new Permissions().require(kind), denied(new RegExp(`Add --allow-${kind}$`)));
    assert(new Permissions({ allow: allGrants() }).allows(kind, "x"));
    const permissions = new Permissions({ allow: allGrants(), deny: { [kind]: ["x"] } });
    permissions.grant(kind, "x");
    await assert.rejects(permissions.require(kind, "x"), denied(new RegExp(`--deny-${kind}=\\S*x forbids`)));
    assert(permissions.allows(kind, "y"));
    assert(!permissions.allows(kind));
  }
});

Deno.test("permissions: a path is judged by where it really leads", async () => {
  using folder = tempFolder({ "in/a": "", "in-sibling/a": "", "out/deep/a": "" });
  folder.link("in/link", "../out/deep");
  folder.link("in/dangling", folder.at("out/new"));
  folder.link("in/loop", "loop");
  folder.link("alias", "in");
  const permissions = new Permissions({ allow: { write: ["alias"] } }, folder.path);
  assert.equal(await permissions.path("write", "out/../alias/new/file"), folder.at("in/new/file"));
  for (
    const path of ["in/../out", "in-sibling/a", "in/link/a", "in/link/../x", "in/dangling", "in/no/../link/a"]
  ) {
    await assert.rejects(permissions.path("write", path), denied(), path);
  }
  await assert.rejects(permissions.path("read", "in/a"), denied(/Add --allow-read=\/.*\/in\/a$/));
  await assert.rejects(permissions.path("write", "in/loop"), /form a loop/);
  assert.equal(await permissions.tree("write", "in/link"), folder.at("in/link"));
});

Deno.test("permissions: real paths agree with the system's", () => {
  using folder = tempFolder({ "a/b/file": "", "c/file": "" });
  folder.link("a/up", "..");
  folder.link("c/b", "../a/b");
  folder.link("a/b/c", folder.at("c"));
  folder.link("up", "a/gone");
  const part = fc.constantFrom("a", "b", "c", "up", "..", ".", "gone");
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 7 }), (parts) => {
      const path = parts.join("/");
      const { stdout } = new Deno.Command("realpath", { args: ["-m", path], cwd: folder.path }).outputSync();
      assert.equal(realPath(path, folder.path), new TextDecoder().decode(stdout).trimEnd());
    }),
    { seed: 1, numRuns: 200 },
  );
  assert(isInside("/a", "/"));
});

Deno.test("permissions: the flag in a denial survives a shell and grants that value", () => {
  const unit = fc.constantFrom(..."ab ,'\"$`\\*;é=");
  fc.assert(
    fc.property(fc.string({ unit, minLength: 1 }), (name) => {
      const args = ["-c", `printf %s ${flagFor("allow", "env", name)}`];
      const flag = new TextDecoder().decode(new Deno.Command("sh", { args }).outputSync().stdout);
      assert.deepEqual(parseCommandLine([flag, "x.ts"]).permissions.allow.env, [name]);
    }),
    { seed: 2 },
  );
});

Deno.test("permissions: an app goes by any of its names, and any denied name denies", async () => {
  const permissions = new Permissions({
    allow: { app: ["/opt/x/Editor", "calc"] },
    deny: { app: ["secret"] },
  });
  assert(permissions.allowsApp(["org.x.Thing", "editor"]));
  assert(!permissions.allowsApp(["calc", "SECRET"]));
  assert(!permissions.allowsApp(["other/calc"]));
  assert(!permissions.allowsApp([]));
  await assert.rejects(permissions.app(["My App", "my"]), denied(/Add --allow-app='My App'$/));
});

Deno.test("permissions: launching needs the program's own name", async () => {
  using folder = tempFolder();
  const launch = (rules, command) => new Permissions(rules, folder.path).launch(command);
  await launch({ allow: { app: ["foo"] } }, "foo");
  await launch({ allow: { app: ["./bin/foo"] } }, folder.at("bin/foo"));
  await launch({ allow: { run: true } }, "./evil/foo");
  await assert.rejects(launch({ allow: { app: true } }, "foo"), denied(/only attaches.*--allow-app=foo$/));
  await assert.rejects(launch({ allow: { app: ["foo"], run: ["foo"] } }, "./evil/foo"), denied());
  await assert.rejects(launch({ allow: { app: ["./bin/foo"] } }, "foo"), denied());
  await assert.rejects(
    launch({ allow: allGrants(), deny: { app: ["foo"] } }, "/x/foo"),
    denied(/--deny-app/),
  );
  await assert.rejects(
    launch({ allow: allGrants(), deny: { run: ["foo"] } }, "/x/foo"),
    denied(/--deny-run/),
  );
});

Deno.test("permissions: a host is matched whole, with its port if one is given", () => {
  const permissions = new Permissions({ allow: { net: ["Example.test", "localhost:80", "[::1]"] } });
  for (const host of ["example.test:443", "example.test.:1", "localhost:80", "[::1]:5"]) {
    assert(permissions.allows("net", host), host);
  }
  for (const host of ["a.example.test:443", "example.test.evil:443", "localhost:8080"]) {
    assert(!permissions.allows("net", host), host);
  }
  assert.throws(() => permissions.grant("net", "https://example.test"), /expected HOST or HOST:PORT/);
});
