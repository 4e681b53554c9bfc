// Follows both tutorials as they are written, and compares the outputs that they show with the real ones.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import assert from "node:assert/strict";
import { guiTest, onVirtualDesktop } from "../support/desktop.ts";
import { examples, steps } from "../support/manual.ts";
import { assertShown, readerOf } from "../support/walkthrough.ts";

// The commands share one desktop, as they do for a reader who has a display.
onVirtualDesktop();

const TUTORIAL = "docs/tutorial.md";

/** Closes the calculator that a script has left open, and returns the text that its display had. */
async function closeCalculator(reader) {
  Deno.writeTextFileSync(
    reader.work.at("close.ts"),
    `const calc = agent.app("gnome-calculator");
    console.log(await calc.getByRole("textbox").first().text());
    await calc.close();`,
  );
  return (await reader.run({ code: "agent --quiet --allow-app=gnome-calculator close.ts" })).trim();
}

guiTest("the tutorial's commands print what the page shows", async () => {
  using reader = readerOf(TUTORIAL);
  const [doctor, look, multiply, save, denied, wrongName, wrongResult, report, ...rest] = reader.commands;
  assert.deepEqual(rest, []);
  assert.deepEqual(reader.commands.filter(({ shown }) => !shown), []);

  for (const command of [doctor, look, multiply, save]) await reader.run(command);
  assert.equal(reader.work.read("answer.txt"), "The answer is 42.");

  await reader.run(denied, 3);
  await reader.run(wrongName, 1);
  assert.equal(await closeCalculator(reader), "");
  await reader.run(wrongResult, 1);
  const html = reader.work.read((await reader.run(report)).trim());
  assert.match(html, /6×7/);
  assert.match(html, /data:image\//);
  assert.equal(await closeCalculator(reader), "6×7");
});

guiTest("without a display, the tutorial's script runs with --virtual", async () => {
  using reader = readerOf(TUTORIAL);
  const { code, shown } = reader.commands.find(({ code }) => code.includes("multiply.ts"));
  const headless = code.replace("agent", "agent --virtual");
  await reader.run({ code: `unset DISPLAY DBUS_SESSION_BUS_ADDRESS\n${headless}`, shown });
});

// The test makes the page's calls itself. It proves the config and the results, and no model or host takes part.
guiTest("the MCP tutorial's config starts a server that answers as the page shows", async () => {
  const page = "docs/tutorial-mcp.md";
  using reader = readerOf(page);
  const [printConfig, lookBack] = reader.commands;
  const { type, command, args } = JSON.parse(await reader.run(printConfig)).mcpServers.deskhand;
  const shownServer = JSON.parse(examples(page, "json")[0]).mcpServers.deskhand;
  assert.deepEqual([type, args.slice(args.indexOf("serve"))], [shownServer.type, shownServer.args]);

  // The server gets the variables of the test's desktop, so that it does not search for another desktop.
  const env = { ...Deno.env.toObject(), AGENT_HOME: reader.agentHome };
  const client = new Client({ name: "tutorial", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env, stderr: "ignore" }));
  try {
    const offered = (await client.listTools()).tools.map(({ name }) => name);
    // Another version of the calculator numbers its elements differently, so the page's ref is translated.
    let displayRef;
    for (const { code, shown } of steps(page, "tool")) {
      const [, name, json] = /^(\w+) (.*)/.exec(code);
      assert.ok(offered.includes(name), name);
      const given = JSON.parse(json);
      const result = await client.callTool({
        name,
        arguments: given.ref ? { ...given, ref: displayRef } : given,
      });
      const text = result.content.map(({ text }) => text).join("");
      assertShown(text, shown);
      assert.equal(result.isError ?? false, shown.startsWith("Cannot"));
      displayRef ??= /textbox \[focused\] \[ref=(\w+)\]/.exec(text)[1];
    }
    const history = await reader.run(lookBack);
    assert.match(history, /gui_fill +done[^]*gui_click +failed[^]*gui_launch +denied[^]*^report-\w+\.html$/m);
  } finally {
    await client.close();
  }
  assert.equal(await closeCalculator(reader), "209236");
});
