// Runs the MCP conformance suite against `agent serve --http`. Arguments go to the suite.
// The suite sends no token, so a relay on loopback adds it.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { tempFolder } from "./support/folder.ts";
import { httpServer, TOKEN } from "./support/mcp.ts";

const SUITE = "npm:@modelcontextprotocol/conformance@0.2.0-alpha.12";

using folder = tempFolder();
await using server = await httpServer([`--allow-read=${folder.path}`]);
const relay = createServer((from, to) => {
  const headers = { ...from.headers, authorization: `Bearer ${TOKEN}` };
  for (const name of ["host", "origin"].filter((name) => headers[name])) {
    headers[name] = headers[name].replace(`:${relay.address().port}`, `:${server.url.port}`);
  }
  const onward = request(new URL(from.url, server.url), { method: from.method, headers }, (answer) => {
    to.writeHead(answer.statusCode, answer.headers).flushHeaders();
    answer.pipe(to);
  });
  from.pipe(onward.on("error", () => to.destroy()));
});
await once(relay.listen(0, "127.0.0.1"), "listening");
const url = `http://127.0.0.1:${relay.address().port}/mcp`;
const args = ["run", "-A", "--no-config", "--quiet", SUITE, "server", "--url", url, ...Deno.args];
Deno.exitCode = (await new Deno.Command(Deno.execPath(), { args, cwd: folder.path }).spawn().status).code;
relay.close();
relay.closeAllConnections();
