import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { createAgent } from "../mod.ts";
import { newServer } from "./fixtures/mcp-client/sdk-servers.ts";
import { waitUntil } from "./support/processes.ts";

const SERVERS = fileURLToPath(new URL("fixtures/mcp-client/sdk-servers.ts", import.meta.url));

const agentWith = (server) =>
  createAgent({
    permissions: { allow: { plugin: true } },
    plugins: { servers: [{ name: "peer", disabled: false, ...server }] },
  });
const stdio = (kind) => ({
  type: "stdio",
  command: Deno.execPath(),
  args: ["run", "-A", SERVERS, kind],
  env: {},
  cwd: import.meta.dirname,
});

for (const [kind, era] of [["1.x", "1.x"], ["only-new", "modern"], ["slow", "modern"]]) {
  Deno.test(`a server on stdio of the kind ${kind} is used`, async () => {
    await using agent = agentWith(stdio(kind));
    assert.equal((await agent.plugin("peer").call("era")).text, era);
  });
}

Deno.test("a server of the new revision is asked for the changes of its tools", async () => {
  await using agent = agentWith(stdio("only-new"));
  const peer = agent.plugin("peer");
  await peer.call("grow");
  await waitUntil("see the new tool", async () => (await peer.tools()).some(({ name }) => name === "grown"));
});

for (const legacy of ["stateless", "reject"]) {
  Deno.test(`over HTTP the new revision is used, with its headers (older clients: ${legacy})`, async () => {
    const handler = createMcpHandler(newServer, { legacy });
    const server = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      (request) => handler.fetch(request),
    );
    try {
      await using agent = agentWith({
        type: "http",
        url: `http://127.0.0.1:${server.addr.port}/mcp`,
        headers: {},
      });
      assert.equal((await agent.plugin("peer").call("era", { region: " 北" })).text, "modern 北");
    } finally {
      await handler.close();
      await server.shutdown();
    }
  });
}
