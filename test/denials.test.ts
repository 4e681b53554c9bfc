// A denial protects, or says that it cannot.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { ownPaths } from "../core/folders.ts";
import { isInside } from "../core/paths.ts";
import { parseCommandLine } from "../frontends/cli/arguments.ts";
import { createAgent } from "../mod.ts";
import { permissionFlags } from "../plugins/market/confine.ts";
import { loadConfig } from "../runtime/config/config.ts";
import { allGrants, Permissions } from "../runtime/permissions.ts";
import { withEnv } from "./support/desktop.ts";
import { tempFolder } from "./support/folder.ts";
import { seededRandom } from "./support/tree-model.ts";
import { workplace } from "./support/workplace.ts";

/** The permissions that each way of giving one denial leads to: the config, the flag and the library. */
const WAYS = {
  async config(home, kind, value) {
    Deno.writeTextFileSync(
      home.at("config.json"),
      JSON.stringify({ permissions: { deny: { [kind]: [value] } } }),
    );
    return (await loadConfig(home.at("config.json"))).permissions.deny;
  },
  flag: (_, kind, value) => parseCommandLine([`--deny-${kind}=${value}`, "job.ts"]).permissions.deny,
  library: (_, kind, value) => ({ [kind]: [value] }),
};

for (const [way, rulesFor] of Object.entries(WAYS)) {
  Deno.test(`a denial in the ${way} works as people write it, or is refused by name`, async () => {
    using home = tempFolder({ "private/s": "", "Smith, J/s": "", "open/s": "", "star*/s": "" });
    using _ = withEnv({ HOME: home.path, PLACE: home.at("private") });
    const denying = async (value, kind = "read") =>
      new Permissions({ allow: allGrants(), deny: await rulesFor(home, kind, value) }, home.path);
    for (
      const [value, folder = "private"] of [
        ...[
          "~/private/*",
          "~/private/**",
          "~/private/**/*",
          "$HOME/private",
          "${HOME}/private/",
          "%USERPROFILE%/private",
        ],
        ...[
          '"~/private"',
          "'$PLACE'",
          "“~/private”",
          " ~/private ",
          "~/Private",
          `file://${home.path}/private`,
        ],
      ].map((value) => [value]).concat([["~/Smith, J", "Smith, J"], ["~/star*", "star*"]])
    ) {
      const permissions = await denying(value);
      assert.deepEqual([`${folder}/s`, "open/s"].map((path) => permissions.allows("read", path)), [
        false,
        true,
      ], value);
    }
    for (
      const [value, cause, kind] of [
        ["~/*.key", /wildcard/],
        ["**/.env", /wildcard/],
        ["$NO_SUCH_PLACE/a", /NO_SUCH_PLACE is not set/],
        ['"~/private', /stray quote/],
        ["~/a;~/b", /several values/],
        ["private open/s", /several values/],
        ["~/a ~/b", /several values/],
        ["~\\private", /home folder|backslash/],
        ["libre*", /wildcard/, "app"],
        ["*.example.com", /wildcard/, "net"],
      ]
    ) await assert.rejects(denying(value, kind), { code: "usage", message: cause }, value);
    if (way === "flag") assert.ok(!(await denying("~/a, ~/private")).allows("read", "private/s"));
    else await assert.rejects(denying("~/a, ~/private"), /"~\/a, ~\/private".*several values/);
    assert.ok(!(await denying(' "Mousepad"', "app")).allowsApp(["mousepad"]));
    assert.ok(!(await denying("*", "app")).allowsApp(["mousepad"]));
  });
}

Deno.test("an app also goes by a command that leads to it through links and wrapper scripts", async () => {
  using root = tempFolder({
    "lib/suite": '#!/bin/sh\nexec "$folder/splash" "$@"\n',
    "lib/suite.bin": "",
    "lib/other": "",
    "applications/suite-text.desktop": "[Desktop Entry]\nName=Suite Text\nExec=office --text %U\n",
    "bin/tool": '#!/bin/sh\nexec python3 tool.py "$@"\n',
  });
  root.link("bin/office", "../lib/suite");
  Deno.writeTextFileSync(root.at("bin/calc"), `#!/bin/sh\n${root.at("lib/suite")} --calc "$@"\n`);
  using _ = withEnv({ PATH: `${root.at("bin")}:${Deno.env.get("PATH")}`, XDG_DATA_HOME: root.path });
  const granted = new Permissions({ allow: { app: ["office", "calc", "tool"] } });
  assert.deepEqual(granted.commandsOfApp(["suite.bin"]), ["office", "calc"]);
  assert.deepEqual(granted.commandsOfApp(["other", "python3", "python3.11"]), []);
  const denied = new Permissions({ allow: { run: true }, deny: { app: ["office"] } });
  await assert.rejects(denied.launch("calc"), /--deny-app=office forbids it/);
  await denied.launch("tool");
  for (const name of ["Office", "suite-text", "suite text"]) {
    assert.deepEqual(new Permissions({ deny: { app: [name] } }).commandsOfApp(["suite.bin"]), [name]);
  }
});

Deno.test("a denial that names nothing gets a warning", async () => {
  using place = workplace({ "project/.env": "" });
  const { stderr } = await place.run("", "--deny-read=.env,Project", "--deny-app=sh,no-such-app");
  assert.match(
    stderr,
    /^Warning: the denied path ".*\/\.env" does not exist.*\nWarning: the denied app "no-such-app".*\n$/,
  );
});

Deno.test("Deno enforces a server's flags as meant, however its folders and the denials lie", () => {
  const probe = `console.log(JSON.stringify(Deno.args.map((path) => {
    try { Deno.writeTextFileSync(path + "/no/such", ""); } catch ({ name }) { return name !== "NotCapable"; }
  })))`;
  using folder = tempFolder({ "probe.js": probe });
  for (let seed = 1; seed <= 40; seed++) {
    const { pick, below } = seededRandom(seed);
    const somewhere = (depth) => folder.at(...Array.from({ length: depth }, () => pick(["a", "m", "z"])));
    using _ = withEnv({
      HOME: somewhere(2),
      AGENT_HOME: somewhere(2),
      XDG_CACHE_HOME: somewhere(1 + below(3)),
    });
    const data = `${Deno.env.get("AGENT_HOME")}/plugins/.data/server`;
    const granted = below(6) ? [somewhere(1), somewhere(2)] : true;
    const denied = Array.from({ length: below(4) }, () => somewhere(1 + below(3)));
    const flags = permissionFlags({ write: granted }, { code: folder.path, data }, {
      deny: { write: denied },
    });
    const paths = [data, ...ownPaths(), ...denied, ...Array.from({ length: 12 }, () => somewhere(3))];
    const isIn = (folders, path) => folders === true || folders.some((root) => isInside(path, root));
    const args = ["run", "--no-config", "--no-prompt", ...flags, folder.at("probe.js"), ...paths];
    assert.deepEqual(
      JSON.parse(
        execFileSync(Deno.execPath(), args, { encoding: "utf8", env: { DENO_DIR: folder.at("cache") } }),
      ),
      paths.map((path) => path === data || isIn(granted, path) && !isIn([...denied, ...ownPaths()], path)),
      `seed ${seed}: ${flags.join(" ")}`,
    );
  }
});

Deno.test("a server that is not confined is said to be beyond the denials", async () => {
  const notices = [];
  const server = { name: "free", type: "stdio", command: "true", args: [], env: {}, cwd: "." };
  await using agent = createAgent({
    permissions: { allow: { plugin: ["free"] }, deny: { read: ["/private"] } },
    plugins: { servers: [server] },
    onNotice: (line) => notices.push(line),
  });
  await assert.rejects(agent.plugin("free").tools());
  assert.match(notices[0], /"free" is not confined, so --deny-read cannot bind it/);
});
