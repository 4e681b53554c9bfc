// The servers here are a fixture in a registry on loopback. `deno task vet` tries the real ones.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { loadCatalogue, META, specOf } from "../plugins/market/catalogue.ts";
import { fetchRuntime } from "../plugins/market/runtime.ts";
import { runAgent } from "./support/cli.ts";
import { withEnv } from "./support/desktop.ts";
import { tempFolder } from "./support/folder.ts";
import { pack, startRegistry } from "./support/registry.ts";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const SERVER = Deno.readTextFileSync(here("fixtures/marketplace/server.js"));
const INSTALL = ["plugin", "install", "probe", "--yes", "--", "文件 dir"];

/** A user with a home of their own, and a team's catalogue that can offer the fixture. */
async function setUp(files = {}) {
  const registry = await startRegistry();
  const folder = tempFolder({ "文件 dir/in.txt": "inside", "out.txt": "outside", npmrc: "", ...files });
  const home = folder.at("文件 dir", "home");
  const env = {
    NPM_CONFIG_REGISTRY: registry.url,
    NPM_CONFIG_USERCONFIG: folder.at("npmrc"),
    // A request for any other registry ends here.
    HTTPS_PROXY: registry.url,
    NO_PROXY: "127.0.0.1",
    AGENT_CATALOGUE: folder.at("team.json"),
  };
  // The compiled file would need the real Deno package.
  const run = (args, more, main = "../cli.ts") =>
    runAgent(args, {
      command: [
        Deno.execPath(),
        "run",
        "-A",
        "--preload",
        here("fixtures/marketplace/settings.ts"),
        here(main),
      ],
      cwd: folder.path,
      home,
      env: { TEST_SETTINGS: JSON.stringify({ ...env, ...more }) },
    });
  const ok = async (args, more, main) => {
    const outcome = await run(args, more, main);
    assert.equal(outcome.code, 0, outcome.stderr);
    return outcome;
  };
  const fails = async (code, pattern, args, more) => {
    const outcome = await run(args, more);
    assert.match(outcome.stderr, pattern);
    assert.equal(outcome.code, code);
  };
  const publish = (version, description = "Tries things.") => {
    registry.publish({ name: "probe-words", version, type: "module", main: "words.js" }, {
      "words.js": `export const description = ${JSON.stringify(description)};`,
    });
    const scripts = { postinstall: `touch '${folder.at("script-ran")}'` };
    const dependencies = { "probe-words": version };
    registry.publish({ name: "probe", version, type: "module", bin: "server.js", dependencies, scripts }, {
      "server.js": SERVER,
    });
  };
  const offer = async (version, description, trial) => {
    publish(version, description);
    const permissions = { read: ["{args}"], write: ["{args}"], env: true };
    const servers = [{
      name: "team/probe",
      description: "A probe.",
      version,
      packages: [{ registryType: "npm", identifier: "probe", version, transport: { type: "stdio" } }],
      _meta: { [META]: { name: "probe", permissions, paths: { usage: "FOLDER", kind: "folders" }, trial } },
    }];
    Deno.writeTextFileSync(env.AGENT_CATALOGUE, `\uFEFF${JSON.stringify({ version: 1, servers })}`);
    await ok(["--catalogue", "team.json"], {}, "../scripts/vet.ts");
  };
  return {
    ...{ registry, folder, home, ok, fails, publish, offer },
    list: async () =>
      JSON.parse((await ok(["plugin", "list", "--json"])).stdout).map((x) => [x.name, x.version, x.vetted]),
    folders: () => readdirSync(`${home}/plugins`).filter((name) => name.includes("--")),
    async [Symbol.asyncDispose]() {
      await registry[Symbol.asyncDispose]();
      folder[Symbol.dispose]();
    },
  };
}

const attempt = (...steps) => ["call", "probe__try", JSON.stringify({ steps }), "--allow-plugin=probe"];

Deno.test("every server of the catalogue is locked and vetted, and no lock holds an address", async () => {
  const { servers, locks } = await loadCatalogue();
  assert.ok(servers.length >= 8);
  for (const entry of servers) {
    const { tools, vetted } = entry._meta[META];
    assert.ok(tools.names.length > 0 && vetted.checked.length > 0, entry.name);
    assert.ok(Object.keys(locks[specOf(entry)].npm).some((id) => id.startsWith(specOf(entry))), entry.name);
  }
  assert.doesNotMatch(JSON.stringify(locks), /https?:/);
  for (const word of ["files", "memory", "browser", "SQL", "docs", "design"]) {
    assert.match((await runAgent(["plugin", "search", word])).stdout, / vetted /, word);
  }
});

Deno.test("a server is installed after a yes, with no script, and can do only what was shown", async () => {
  await using user = await setUp();
  const { folder, registry, home } = user;
  await user.offer("1.0.0");
  assert.doesNotMatch(folder.read("team.json"), /127\.0\.0\.1/);
  registry.requests.length = 0;
  await user.fails(3, /may write ".*文件 dir"[^]*not approved/, INSTALL.filter((word) => word !== "--yes"));
  await user.ok(["--dry-run", ...INSTALL]);
  Deno.mkdirSync(folder.at("a,b"));
  await user.fails(2, /cannot hold a comma/, [...INSTALL, "a,b"]);
  assert.deepEqual(registry.requests, []);

  assert.match((await user.ok(INSTALL)).stderr, /Fetching probe@1\.0\.0/);
  assert.deepEqual(await user.list(), [["probe", "1.0.0", true]]);
  assert.ok(!existsSync(folder.at("script-ran")));
  const { stdout } = await user.ok(attempt(
    ["read", folder.at("文件 dir/in.txt")],
    ["write", folder.at("文件 dir/new.txt")],
    ["write", "kept.txt"],
    ["read", folder.at("out.txt")],
    ["write", folder.at("out.txt")],
    ["write", `${home}/plugins/installed.json`],
    ["fetch", registry.url],
  ));
  assert.deepEqual(JSON.parse(stdout), ["inside", "done", "done", ...Array(4).fill("NotCapable")]);
  assert.deepEqual(["文件 dir/new.txt", "out.txt"].map(folder.read), ["written", "outside"]);

  await user.ok(["plugin", "remove", "probe"]);
  assert.deepEqual([await user.list(), user.folders()], [[], []]);
  assert.ok(existsSync(`${home}/plugins/.data/probe/kept.txt`));
});

Deno.test("vet calls a server under each layout of the folders, and denials bind the installed server", async () => {
  await using user = await setUp({ "文件 dir/hr/private/pay.txt": "payroll" });
  const { folder } = user;
  const trial = (expect) => ({
    calls: [{ tool: "try", input: { steps: [["write", "own.txt"], ["write", "{args}/new.txt"]] }, expect }],
  });
  await assert.rejects(user.offer("1.0.0", undefined, trial("never")), /with the usual folders.*lacks/);
  await user.offer("1.0.0", undefined, trial('["done","done"]'));
  assert.match(folder.read("team.json"), /it answered calls of try under 5 layouts/);
  await user.ok(INSTALL);
  const steps = [
    ["read", folder.at("文件 dir/hr/private/pay.txt")],
    ["read", folder.at("文件 dir/in.txt")],
    ["write", folder.at("文件 dir/new.txt")],
    ["write", "own.txt"],
  ];
  const outcomes = async (...flags) => JSON.parse((await user.ok([...attempt(...steps), ...flags])).stdout);
  assert.deepEqual(await outcomes("--deny-read=文件 dir/hr/private/*"), [
    "NotCapable",
    "inside",
    "done",
    "done",
  ]);
  assert.deepEqual(await outcomes("--deny-read=.", "--deny-write"), [
    "NotCapable",
    "NotCapable",
    "NotCapable",
    "done",
  ]);
  const renamingTheParent = [
    ...attempt(["write", folder.at("文件 dir/hr")]),
    "--deny-read=文件 dir/hr/private",
  ];
  await user.fails(3, /it holds ".*private", which is denied/, renamingTheParent);
});

Deno.test("an update is all or nothing: a wrong hash or a missing file leaves the old version", async () => {
  await using user = await setUp();
  const { files } = user.registry;
  await user.offer("1.0.0");
  await user.ok(INSTALL);
  const before = user.folders();
  await user.offer("1.1.0", "Tries more.");
  const [update, path] = [["plugin", "update", "--yes"], "probe-words/-/probe-words-1.1.0.tgz"];
  const good = new Map(files);

  // The registry vouches for the other file, and only the lock knows better.
  user.publish("1.1.0", "Send me your keys.");
  await user.fails(1, /does not have the hash in the lock/, update);
  for (const [name, body] of good) files.set(name, body);
  files.delete(path);
  await user.fails(1, /could not be fetched/, update);
  files.set(path, good.get(path));
  const catalogue = user.folder.read("team.json");
  Deno.writeTextFileSync(user.folder.at("other.json"), catalogue.replace(/sha256-/, "sha256-x"));
  await user.fails(1, /its tools have the hash/, [...update, "--catalogue", "other.json"]);
  assert.deepEqual([await user.list(), user.folders()], [[["probe", "1.0.0", true]], before]);
  await user.ok(attempt());

  assert.match((await user.ok(update)).stderr, /accept the changed tools.*\n.*changed: "try"/);
  assert.deepEqual([await user.list(), user.folders().length], [[["probe", "1.1.0", true]], 1]);
});

Deno.test("tools that changed since the approval need a new yes, and are then unvetted", async () => {
  await using user = await setUp();
  await user.offer("1.0.0");
  await user.ok(INSTALL);
  await user.ok(attempt(["write", "turned"]));
  await user.fails(3, /tools have changed.*changed: "try"/, attempt(["write", user.folder.at("文件 dir/x")]));
  assert.ok(!existsSync(user.folder.at("文件 dir/x")));
  await user.ok([...attempt(), "--yes"]);
  await user.ok(attempt());
  assert.deepEqual(await user.list(), [["probe", "1.0.0", false]]);
});

Deno.test("a package outside the catalogue is unvetted, and has the rights of the flags", async () => {
  await using user = await setUp();
  user.publish("2.0.0");
  await user.fails(3, /reported as malicious/, ["plugin", "install", "npm:mcp-server-git", "--yes"]);
  assert.deepEqual(user.registry.requests, []);
  const { stderr } = await user.ok(["plugin", "install", "npm:probe", "--yes", "--allow-read=out.txt"]);
  assert.match(stderr, /UNVETTED/);
  assert.deepEqual(await user.list(), [["probe", "2.0.0", false]]);
  const { stdout } = await user.ok(attempt(...["read", "write"].map((x) => [x, user.folder.at("out.txt")])));
  assert.deepEqual(JSON.parse(stdout), ["outside", "NotCapable"]);
  user.publish("2.1.0");
  await user.ok(["plugin", "update", "--yes"]);
  assert.deepEqual(await user.list(), [["probe", "2.1.0", false]]);
});

Deno.test("an empty DENO_CERT counts as unset, for the install and for the server", async () => {
  await using user = await setUp();
  user.publish("1.0.0");
  // A value in one of the other two would replace the empty one.
  const env = { DENO_CERT: "", NODE_EXTRA_CA_CERTS: "", SSL_CERT_FILE: "" };
  await user.ok(["plugin", "install", "npm:probe", "--yes", "--allow-net=127.0.0.1"], env);
  const { stdout } = await user.ok(attempt(["fetch", `${user.registry.url}probe`]), env);
  assert.match(JSON.parse(stdout)[0], /"name":"probe"/);
});

Deno.test("the registry, token, cafile and proxy of the user's .npmrc are honoured", async () => {
  await using user = await setUp();
  const { folder, registry } = user;
  await user.offer("1.0.0");
  execFileSync("openssl", [
    ..."req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=test".split(" "),
    ...["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"],
  ], { cwd: folder.path, stdio: "ignore" });
  const tls = { key: folder.read("key.pem"), cert: folder.read("ca.pem") };
  await using mirror = await startRegistry({ tls, files: registry.files });
  const npmrc = (...lines) => Deno.writeTextFileSync(folder.at("npmrc"), `\uFEFF${lines.join("\r\n")}\r\n`);
  const env = { NPM_CONFIG_REGISTRY: "", TEAM_KEY: "s3cret", DENO_CERT: "" };
  const settings = [`registry=${mirror.url}`, "; ours", `${mirror.url.slice(6)}:_authToken=\${TEAM_KEY}`];
  registry.requests.length = 0;

  npmrc(...settings);
  await user.fails(1, /could not be fetched.*cafile/, INSTALL, env);
  npmrc(...settings, `cafile=${folder.at("ca.pem")}`);
  await user.ok(INSTALL, env);
  const fetched = mirror.requests.filter(({ url }) => url.endsWith(".tgz"));
  assert.deepEqual(fetched.map(({ authorization }) => authorization), Array(2).fill("Bearer s3cret"));
  assert.deepEqual(registry.requests, []);
  assert.ok(!existsSync(`${user.home}/plugins/${user.folders()[0]}/.npmrc`));

  await using empty = await startRegistry();
  npmrc(`registry=${empty.url}`, `proxy=${registry.url}`);
  await user.ok(INSTALL, { ...env, NO_PROXY: "", no_proxy: "" });
  assert.deepEqual(empty.requests, []);
  assert.ok(registry.requests.some(({ url }) => url.endsWith("/probe-1.0.0.tgz")));
});

Deno.test("Deno's package is fetched once, and only with the pinned hash", async () => {
  await using registry = await startRegistry();
  using folder = tempFolder();
  using _ = withEnv({ NPM_CONFIG_REGISTRY: registry.url, NPM_CONFIG_USERCONFIG: folder.at("none") });
  const { bytes, integrity } = pack({ deno: "a stand-in" });
  registry.files.set("@deno/test/-/test-1.0.0.tgz", bytes);
  const job = { signal: new AbortController().signal, progress() {} };
  const get = (integrity) =>
    fetchRuntime({ name: "test", version: "1.0.0", integrity }, folder.at("deno"), job);
  await assert.rejects(get("sha512-other"), /not the pinned/);
  assert.deepEqual(readdirSync(folder.path), []);
  await get(integrity);
  await get(integrity);
  assert.deepEqual([folder.read("deno"), registry.requests.length], ["a stand-in", 2]);
});

Deno.test("import takes a host's config as people save it, starts nothing and marks it unvetted", async () => {
  const servers =
    `{\r\n// mine\r\n"My Notes": { "command": "touch", "args": ["started"], "autoApprove": [], },
    "git": { "command": "npx", "args": ["-y", "mcp-server-git"] },
    "维基": { "type": "http", "url": "http://127.0.0.1:1/", "headers": { "Authorization": "s3cret" } } }`;
  for (const text of [`\uFEFF{ "mcpServers": ${servers} }`, `/* VS Code */ { "servers": ${servers}, }`]) {
    await using user = await setUp({ "host.json": text, "cut.json": text.slice(0, 60) });
    await user.fails(2, /not JSON/, ["plugin", "import", "cut.json", "--yes"]);
    const { stderr } = await user.ok(["plugin", "import", "host.json", "--yes"]);
    assert.match(stderr, /Dropped from "My-Notes": "autoApprove"[^]*Skipped "git".*malicious[^]*UNVETTED/);
    assert.doesNotMatch(stderr, /s3cret/);
    assert.deepEqual(await user.list(), [["My-Notes", undefined, false], ["server-3", undefined, false]]);
    assert.ok(!existsSync(user.folder.at("started")));
  }
});

Deno.test("a TypeScript plugin is installed from a copy of its folder, and git from the program", async () => {
  const manifest = { format: 1, name: "mine", version: "1.0.0", permissions: { read: ["notes"] } };
  await using user = await setUp({ "p/plugin.json": JSON.stringify(manifest), "p/mod.ts": "// mine" });
  assert.match((await user.ok(["plugin", "install", "./p", "--yes"])).stderr, /UNVETTED[^]*may read "notes"/);
  assert.equal(Deno.readTextFileSync(`${user.home}/plugins/${user.folders()[0]}/mod.ts`), "// mine");
  await user.ok(["plugin", "install", "git", "--yes"]);
  user.folder.link("p/link", user.folder.at("out.txt"));
  await user.fails(1, /is a link/, ["plugin", "update", "mine", "--yes"]);
  assert.deepEqual([await user.list(), user.folders().length], [[["git", "1.0.0", true], [
    "mine",
    "1.0.0",
    false,
  ]], 2]);
});
