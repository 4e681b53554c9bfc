import { Client, SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { agentCommand, spawnAgent } from "./cli.ts";
import { tempFolder } from "./folder.ts";
import { readUntil } from "./processes.ts";

export const TOKEN = "a-token-for-the-tests";

/**
 * `approve` answers the server's questions, with a boolean or a whole answer; without it the client cannot be asked.
 * A `modern` client speaks only the revision 2026-07-28.
 */
async function connect(transport, { approve, name = "test", modern } = {}) {
  const client = new Client({ name, version: "1" }, {
    capabilities: approve ? { elicitation: { form: {} } } : {},
    versionNegotiation: { mode: modern ? { pin: "2026-07-28" } : "legacy" },
  });
  if (approve) {
    client.setRequestHandler("elicitation/create", async ({ params }) => {
      const answer = await approve(params.message);
      return typeof answer === "boolean" ? { action: "accept", content: { approve: answer } } : answer;
    });
  }
  await client.connect(transport);
  return {
    client,
    async call(name, args, options) {
      const result = await client.callTool({ name, arguments: args }, options);
      return { ...result, text: result.content.map(({ text }) => text ?? "").join("") };
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

/** Starts `agent serve` as a host does: with a handful of variables, and no display among them. */
export async function stdioClient(flags, { cwd, prefix = [], env = {}, ...options } = {}) {
  const home = tempFolder();
  const [command, ...args] = [...prefix, ...agentCommand(), "serve", ...flags];
  const cache = Deno.env.get("DENO_DIR");
  const variables = { AGENT_HOME: home.path, ...env, ...cache && { DENO_DIR: cache } };
  const peer = await connect(
    new StdioClientTransport({ command, args, cwd, env: variables, stderr: "ignore" }),
    options,
  );
  return { ...peer, [Symbol.asyncDispose]: () => peer.client.close().then(() => home[Symbol.dispose]()) };
}

export async function httpServer(flags, { cwd } = {}) {
  const child = spawnAgent(["serve", "--http", "--port=0", ...flags], { cwd, env: { AGENT_TOKEN: TOKEN } });
  const url = new URL(/http:\S+/.exec(await readUntil(child.stderr, "/mcp"))[0]);
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
  return {
    url,
    connect: (kind, options) =>
      connect(
        kind === "sse"
          ? new SSEClientTransport(new URL("/sse", url), { requestInit })
          : new StreamableHTTPClientTransport(url, { requestInit }),
        options,
      ),
    async [Symbol.asyncDispose]() {
      child.kill();
      await Promise.all([child.status, child.stdout.cancel(), child.stderr.cancel()]);
    },
  };
}
