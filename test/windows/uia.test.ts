/** UI Automation: our tables against the system's headers, and the suites that run under Wine. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { guid } from "../../ffi/windows/uia/com.ts";
import { CONTROL, ENUM, EVENT, HRESULT, LAYOUT, PATTERN, PROPERTY } from "../../ffi/windows/uia/constants.ts";
import { BHID, CLSID, HANDLERS, IID, METHODS } from "../../ffi/windows/uia/interfaces.ts";
import { command, fixture } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { compileForWindows, inWine, windowsPath } from "../support/wine.ts";
import { onWineDesktop, wineTest } from "../support/wine-test.ts";

const CACHE = Deno.env.get("XDG_CACHE_HOME") ?? join(homedir(), ".cache");

onWineDesktop();

/** Debian 12's are too old, so they come from the Debian 13 that Wine runs in. */
async function headers() {
  const folder = join(CACHE, "deskhand/uia-headers");
  if (existsSync(folder)) return folder;
  // This builds that Debian if it is not there yet.
  await inWine(["--version"]);
  Deno.mkdirSync(dirname(folder), { recursive: true });
  const script = `set -e; work=$(mktemp -d "$1.XXXXXX"); trap 'rm -rf "$work"' EXIT; cd "$work"
    apt-get -qq -o Dir="$0" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= download mingw-w64-common
    dpkg-deb --extract ./*.deb all
    mkdir kept; mv all/usr/share/mingw-w64/include/uiautomation*.h kept; mv -T kept "$1"`;
  command("bash", "-c", script, join(CACHE, "wine10-root"), folder);
  return folder;
}

async function build(source, output, ...flags) {
  const libraries = ["-lole32", "-loleaut32", "-luuid"];
  compileForWindows(source, output, ["-Werror", "-isystem", await headers(), ...flags, ...libraries]);
  return windowsPath(output);
}

const buildDouble = (folder) => build(fixture("windows/uia-double.c"), folder.at("double.dll"), "-shared");

async function passes(suite, program, env = {}) {
  const { code, stdout, stderr } = await inWine(
    ["deno.exe", "test", "-A", "--no-check", `test/windows/${suite}`],
    { env: { AGENT_TEST_PROGRAM: program, ...env } },
  );
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /ok \| [1-9]\d* passed/);
}

/** Each number of ours, by the C expression that must give it. */
function claims() {
  const named = (table, name) => Object.entries(table).map(([key, value]) => [name(key), value]);
  const slot = (type, method) => `offsetof(${type}Vtbl, ${method}) / sizeof(void *)`;
  const words = (prefix, table) =>
    Object.entries(table).flatMap(([name, text]) =>
      [...new Uint32Array(guid(text).buffer)].map((word, n) => [`((DWORD *)&${prefix}_${name})[${n}]`, word])
    );
  return Object.fromEntries([
    ...named(PROPERTY, (name) => `UIA_${name}PropertyId`),
    ...named(PATTERN, (name) => `UIA_${name}PatternId`),
    ...named(EVENT, (name) => `UIA_${name}EventId`),
    ...named(CONTROL, (name) => `UIA_${name}ControlTypeId`),
    ...named(ENUM, (name) => `(int)${name}`),
    ...named(HRESULT, (name) => `(DWORD)${name}`),
    ...words("IID", IID),
    ...words("CLSID", CLSID),
    ...words("BHID", BHID),
    ...Object.entries(LAYOUT).flatMap(([type, fields]) =>
      named(fields, (field) => field === "size" ? `sizeof(${type})` : `offsetof(${type}, ${field})`)
    ),
    ...Object.entries(METHODS).flatMap(([type, methods]) =>
      Object.entries(methods).map(([method, [index]]) => [slot(type, method), index])
    ),
    ...Object.entries(HANDLERS).flatMap(([type, method]) => [
      [slot(type, method), 3],
      [`sizeof(${type}Vtbl) / sizeof(void *)`, 4],
    ]),
  ]);
}

wineTest("every slot, GUID, id and layout of UI Automation is the compiler's", async () => {
  const ours = claims();
  using folder = tempFolder({
    "numbers.c": [
      "#define _WIN32_WINNT 0x0A00",
      ...["initguid", "windows", "uiautomation", "shlobj", "shlguid", "stddef", "stdio"].map((name) =>
        `#include <${name}.h>`
      ),
      "int main(void) {",
      ...Object.keys(ours).map((expression) => `printf("%lld ", (long long)(${expression}));`),
      "}",
    ].join("\n"),
  });
  const program = await build(folder.at("numbers.c"), folder.at("numbers.exe"), "-fno-strict-aliasing");
  const theirs = (await inWine([program])).stdout.split(" ");
  assert.deepEqual(ours, Object.fromEntries(Object.keys(ours).map((key, n) => [key, parseInt(theirs[n])])));
});

wineTest("another process's provider is read through Wine's UI Automation", async () => {
  using folder = tempFolder();
  await passes("uia-provider.ts", await build(fixture("windows/uia-provider.c"), folder.at("provider.exe")));
});

wineTest("patterns, pages and events work against a double of UI Automation", async () => {
  using folder = tempFolder();
  await passes(
    "uia-double.ts",
    await buildDouble(folder),
  );
});

async function passesOnDouble(suite) {
  using folder = tempFolder();
  await passes(suite, await buildDouble(folder), {
    AGENT_TEST_FORM: await build(fixture("windows/uia-form.c"), folder.at("modern.exe"), "-mwindows"),
    AGENT_TEST_SHELL: await build(
      fixture("windows/shell.c"),
      folder.at("shell.exe"),
      "-municode",
      "-mwindows",
    ),
    AGENT_HOME: windowsPath(folder.at("home")),
  });
}

wineTest(
  "both contracts hold for real windows that the double describes as WinUI would",
  () => passesOnDouble("modern.wine.ts"),
);
wineTest(
  "stand-ins for Notepad, the shell's surfaces, Windows Terminal and Store apps are worked",
  () => passesOnDouble("shell.wine.ts"),
);
