// The tests that need Windows run there, and under Wine from test/windows/host.test.ts.
import assert from "node:assert/strict";
import { join } from "node:path";
import { Deadline } from "../core/deadline.ts";
import { spawnPiped } from "../core/piped-process.ts";
import { NotYet, until } from "../core/retry.ts";
import { networkPath, plainWindowsPath } from "../core/windows-paths.ts";
import { batchLine } from "../runtime/batch-file.ts";
import { Permissions } from "../runtime/permissions.ts";
import { startProcessGroup } from "../runtime/process-group.ts";
import { readImport } from "../sandbox/sources.ts";
import { NEEDS_WINDOWS, skipIf } from "./support/skip.ts";

const onWindows = (name, fn, reason = NEEDS_WINDOWS) =>
  Deno.test(
    { ...skipIf(reason, name), sanitizeOps: false, sanitizeResources: false },
    async () => {
      const folder = Deno.realPathSync(Deno.makeTempDirSync());
      try {
        await fn(folder);
      } finally {
        await Deno.remove(folder, { recursive: true }).catch(() => {});
      }
    },
  );

/** Wine has no junctions, and its cmd.exe reads quotes and % in another way. */
const inWine = Deno.env.has("WINEPREFIX");

const start = (command, args, cwd) => {
  const env = Deno.env.toObject();
  const name = Object.keys(env).find((key) => key.toUpperCase() === "PATH");
  return startProcessGroup(command, {
    args,
    cwd,
    env: { ...env, [name]: `${cwd};${env[name]}` },
    stdin: "null",
  });
};

Deno.test("windows paths: spellings that hide a file's name are refused", () => {
  const refused = String
    .raw`a.json. a\b.\c a.json::$DATA C:\a:b NUL a\con.txt \\.\C:\a \??\C:\a \\?\GLOBALROOT\a //localhost/c$/a`;
  for (const path of [...refused.split(" "), "a.json "]) {
    assert.throws(() => plainWindowsPath(path), /usual path/, path);
  }
  for (const path of String.raw`. ..\a C: C:a C:\a.b\.c \\host\share\a 文档\console.txt`.split(" ")) {
    assert.equal(plainWindowsPath(path), path);
  }
  assert.equal(plainWindowsPath(String.raw`\\?\C:\a/b`), String.raw`C:\a\b`);
  assert.equal(networkPath(String.raw`\\?\UNC\host\share\a\..\b`), String.raw`\\host\share\b`);
  assert.equal(networkPath("C:/a"), undefined);
});

Deno.test("batch files: every sign of cmd.exe stays inside quotes, and a line end is refused", () => {
  const line = batchLine("a.cmd", ['x" & calc', "%PATH%", "b\\"]);
  assert.equal(line, String.raw`/e:on /v:off /d /s /c ""a.cmd" "x"" & calc" "%%cd:~,%PATH%%cd:~,%" "b\\""`);
  assert.throws(() => batchLine("a.cmd", ["x\ncalc"]), /line end/);
});

onWindows(
  "a grant ignores case and slashes, and a denial holds for what does not exist yet",
  async (folder) => {
    Deno.mkdirSync(join(folder, "Open Folder"));
    const open = join(folder, "open folder");
    const permissions = new Permissions({
      allow: { write: [open], run: true },
      deny: { write: [join(open, "secret")], run: ["cmd"] },
    }, folder);
    await permissions.path("write", join(open, "a.txt").toUpperCase().replaceAll("\\", "/"));
    await permissions.path("write", `\\\\?\\${open}\\a.txt`);
    for (
      const path of [
        "Open Folder\\SECRET\\a",
        "Open Folder\\..\\a",
        "Open Folder2\\a",
        "\\\\host.invalid\\share\\a",
      ]
    ) {
      await assert.rejects(permissions.path("write", path), { code: "denied" }, path);
    }
    await assert.rejects(permissions.require("run", "CMD.EXE"), { code: "denied" });
  },
);

onWindows("a junction does not lead out of a granted folder", async (folder) => {
  const open = join(folder, "open");
  Deno.mkdirSync(open);
  Deno.symlinkSync(folder, join(open, "up"), { type: "junction" });
  const permissions = new Permissions({ allow: { write: [open] } }, folder);
  await assert.rejects(permissions.path("write", join(open, "up", "a")), { code: "denied" });
}, inWine ? "They need junctions, which Wine lacks. Run them on Windows." : NEEDS_WINDOWS);

onWindows("a short name is checked as the long one", async (folder) => {
  const long = join(folder, "a long secret name");
  Deno.mkdirSync(long);
  using kernel = ((library) => ({ ...library.symbols, [Symbol.dispose]: () => library.close() }))(
    Deno.dlopen("kernel32.dll", {
      GetShortPathNameW: { parameters: ["buffer", "buffer", "u32"], result: "u32" },
    }),
  );
  const out = new Uint16Array(1000);
  const length = kernel.GetShortPathNameW(
    Uint16Array.from(`${long}\0`, (char) => char.charCodeAt(0)),
    out,
    out.length,
  );
  const short = String.fromCharCode(...out.subarray(0, length));
  const permissions = new Permissions({ allow: { read: true }, deny: { read: [long] } }, folder);
  await assert.rejects(permissions.path("read", join(short, "a")), { code: "denied" }, short);
});

onWindows("a .cmd file on the PATH gets its arguments as they are", async (folder) => {
  Deno.writeTextFileSync(join(folder, "echo.js"), "console.log(JSON.stringify(Deno.args))");
  Deno.writeTextFileSync(join(folder, "server.cmd"), `@"${Deno.execPath()}" run "%~dp0echo.js" %*\r\n`);
  const args = [
    "two words",
    "a&echo>planted",
    "(x)|^<",
    "",
    "ends\\",
    "!PATH!",
    ...inWine ? [] : ['x" & calc', "%PATH%"],
  ];
  const { child } = start("server", args, folder);
  const [stdout, stderr] = await Promise.all(
    [child.stdout, child.stderr].map((stream) => new Response(stream).bytes()),
  );
  assert.deepEqual(
    JSON.parse(new TextDecoder().decode(stdout) || "null"),
    args,
    new TextDecoder().decode(stderr),
  );
  assert.equal([...Deno.readDirSync(folder)].length, 2);
});

onWindows("a job ends a grandchild that has detached itself", async (folder) => {
  const grandchild =
    "const { port } = Deno.listen({ hostname: '127.0.0.1', port: 0 }).addr; Deno.writeTextFileSync('port', String(port)); setTimeout(() => {}, 60000)";
  const child = `new Deno.Command(Deno.execPath(), { args: ["eval", ${
    JSON.stringify(grandchild)
  }], detached: true }).spawn()`;
  const family = start(Deno.execPath(), ["eval", child], folder);
  const eventually = (goal, attempt) =>
    until(new Deadline(30_000), { goal }, async () => await attempt() || new NotYet("not so"));
  const port = await eventually(
    "read the port",
    () => Deno.readTextFile(join(folder, "port")).then(Number, () => 0),
  );
  const listens = () =>
    Deno.connect({ hostname: "127.0.0.1", port }).then((socket) => !socket.close(), () => false);
  assert.ok(await listens());
  family.end();
  await eventually("see it end", async () => !await listens());
});

onWindows("an import from a network share is refused before the share is looked at", async (folder) => {
  const scope = { folder, cwd: folder, permissions: new Permissions({}, folder) };
  const { lstatSync } = Deno;
  const lookedAt = [];
  Deno.lstatSync = (path) => {
    lookedAt.push(path);
    throw new Deno.errors.NotFound();
  };
  try {
    const request = { specifier: String.raw`\\localhost\share\x.ts`, from: `${folder}\\main.ts` };
    await assert.rejects(readImport(request, scope), { code: "denied" });
  } finally {
    Deno.lstatSync = lstatSync;
  }
  assert.deepEqual(lookedAt, []);
});

onWindows("more children than Deno has threads are all read and written", async (folder) => {
  const echo = "for await (const chunk of Deno.stdin.readable) Deno.stdout.writeSync(chunk)";
  using groups = new DisposableStack();
  for (let count = 0; count <= 2 * navigator.hardwareConcurrency; count++) {
    const options = { args: ["eval", echo], cwd: folder, env: Deno.env.toObject(), stdin: "piped" };
    const { child } = groups.adopt(startProcessGroup(Deno.execPath(), options), (group) => group.end());
    new Response(child.stderr).text().catch(() => {});
    const echoed = new Promise((write) => child.stdout.pipeTo(new WritableStream({ write })).catch(() => {}));
    child.stdin.getWriter().write(Uint8Array.of(count));
    assert.equal((await new Deadline(60_000).race(echoed))?.[0], count);
  }
});

onWindows("a child's output may be cancelled just as it ends", async () => {
  for (let delay = 0; delay < 15; delay++) {
    const child = spawnPiped("cmd", { args: ["/c", "echo a"], env: Deno.env.toObject(), stdin: "piped" });
    // This thread blocks, so that the output and its end arrive together.
    new Deno.Command("cmd", { args: ["/c", "cmd /c exit"] }).outputSync();
    const reader = child.stdout.getReader();
    await reader.read();
    for (let step = 0; step < delay; step++) await Promise.resolve();
    await reader.cancel();
    await child.stdin.close().catch(() => {});
    assert.equal((await child.status).code, 0);
  }
});
