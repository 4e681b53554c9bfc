/** The runs that decide what the code caches hold: V8 caches the functions that have been called. */
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** The calls on the desktop load its code, and then fail, as the run is given no display. */
const SCRIPT = `import { twice } from "./twice.ts";
interface Row { name: string; amount?: number }
const rows: Row[] = [{ name: "a", amount: 1.5 }, { name: 'b' }];
for (const { name, amount = 0 } of rows) {
  if (amount > 1 && !/b/.test(name)) console.log(\`\${name}: \${twice(amount)}\`);
}
await agent.fs.writeText("rows.json", JSON.stringify(rows.map((row) => row.name as string)));
agent.expect(await agent.fs.readText("rows.json")).toContain("a");
if (Deno_build_os === "linux") {
  const button = agent.app("none").getByRole("button", { name: "OK" });
  try {
    await button.click({ timeout: 1 });
  } catch {
    await agent.expect(button).toHaveText("OK", { timeout: 1 }).catch(() => {});
  }
}`.replace("Deno_build_os", JSON.stringify(Deno.build.os));

function environmentIn(folder: string): Record<string, string> {
  const systemRoot = Deno.env.get("SystemRoot");
  const home = join(folder, "home");
  return { AGENT_HOME: home, HOME: home, USERPROFILE: home, ...systemRoot && { SystemRoot: systemRoot } };
}

/** Runs a script in the sandbox. `folder` takes all that the run writes. */
export function trainScript(program: string, folder: string): void {
  Deno.writeTextFileSync(join(folder, "main.ts"), SCRIPT);
  Deno.writeTextFileSync(
    join(folder, "twice.ts"),
    "export function twice(n: number): number { return 2 * n; }",
  );
  const args = ["--allow-read=.", "--allow-write=rows.json", "--allow-app=none", "--yes", "main.ts"];
  const { status, stderr } = spawnSync(program, args, { cwd: folder, env: environmentIn(folder) });
  if (status !== 0) throw new Error(`Cannot compile: the program failed to run a script.\n${stderr}`);
}

/** Asks the MCP server for its tools. A virtual desktop would start only at the first call. */
export async function trainServer(program: string, folder: string): Promise<void> {
  const server = spawn(program, ["serve", "--allow-all", "--virtual"], {
    cwd: folder,
    env: environmentIn(folder),
    stdio: ["pipe", "pipe", "inherit"],
  });
  const ended = once(server, "close");
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const clientInfo = { name: "build", version: "1" };
  for (
    const message of [
      {
        id: 1,
        method: "initialize",
        params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
      },
      { method: "notifications/initialized" },
      { id: 2, method: "tools/list" },
    ]
  ) {
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    if (message.id) await replies.next();
  }
  server.stdin.end();
  const [status] = await ended;
  if (status !== 0) throw new Error("Cannot compile: the program failed to list its tools.");
}
