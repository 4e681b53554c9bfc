/** Starts `agent ui`, and opens its page in a headless Chromium. */
import assert from "node:assert/strict";
import { spawnAgent } from "./cli.ts";
import { chromiumArguments, command } from "./desktop.ts";
import { tempFolder } from "./folder.ts";
import { PATIENCE_MS, readUntil } from "./processes.ts";

/** `files` are put in a folder that is the working one, and whose "home" is AGENT_HOME. */
export async function startUi(files = {}, { args = [], ...options } = {}) {
  const folder = tempFolder(files);
  const place = { cwd: folder.path, home: folder.at("home") };
  const child = spawnAgent(["ui", ...args], { ...place, ...options });
  const stderr = new Response(child.stderr).text();
  const url = (await readUntil(child.stdout, "\n").catch(async () => assert.fail(await stderr))).trim();
  const { origin, hash } = new URL(url);
  const authorization = `Bearer ${hash.replace("#token=", "")}`;
  /** As the page asks. */
  async function ask(action, body = {}) {
    const request = { method: "POST", headers: { authorization }, body: JSON.stringify(body) };
    const response = await fetch(`${origin}/${action}`, request);
    const result = await response.json();
    if (!response.ok) throw Object.assign(new Error(result.error), { fields: result.fields });
    return result;
  }
  return {
    ...{ folder, place, url, origin, authorization, ask },
    async [Symbol.asyncDispose]() {
      child.kill("SIGINT");
      await child.stdout.cancel();
      assert.equal((await child.status).code, 0, await stderr);
      await stderr;
      folder[Symbol.dispose]();
    },
  };
}

/** An error of the page's code, or a breach of its Content-Security-Policy, fails the test. */
export async function openPage(url, options = {}) {
  const { chromium } = await import("playwright-core");
  const profile = tempFolder();
  const context = await chromium.launchPersistentContext(profile.path, {
    executablePath: command("which", "chromium").trim(),
    args: chromiumArguments(profile.path).filter((arg) => !arg.startsWith("--user-data-dir")),
    permissions: ["clipboard-read", "clipboard-write"],
    viewport: { width: 1280, height: 800 },
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const [page] = context.pages();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => /Content.Security|Trusted/.test(line.text()) && faults.push(line.text()));
  await page.goto(url);
  return {
    page,
    go: (name) => page.getByRole("link", { name, exact: true }).first().click(),
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    says: (text) => page.getByRole("status").filter({ hasText: text }).waitFor(),
    async [Symbol.asyncDispose]() {
      await context.close();
      command("rm", "-rf", profile.path);
      assert.deepEqual(faults, []);
    },
  };
}
