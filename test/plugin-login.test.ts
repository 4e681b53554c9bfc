import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { newServer } from "./fixtures/mcp-client/sdk-servers.ts";
import { runAgent, spawnAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";
import { readUntil } from "./support/processes.ts";

/** An MCP server with its own authorization server, which enforces PKCE, the redirect address and the resource. */
function protectedServer() {
  const handler = createMcpHandler(newServer);
  const state = { valid: undefined, refresh: undefined, issued: 0, refuses: false };
  let redirects, challenge;
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname, searchParams: query } = new URL(request.url);
    const refusal = Response.json({ error: "invalid_grant" }, { status: 400 });
    if (pathname === "/metadata") return Response.json({ resource: url, authorization_servers: [origin] });
    if (pathname === "/.well-known/oauth-authorization-server") {
      return Response.json({
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      });
    }
    if (pathname === "/register") {
      const metadata = await request.json();
      redirects = metadata.redirect_uris;
      return Response.json({ ...metadata, client_id: "client" }, { status: 201 });
    }
    if (pathname === "/authorize") {
      if (!redirects.includes(query.get("redirect_uri")) || query.get("resource") !== url) return refusal;
      challenge = query.get("code_challenge");
      const outcome = state.refuses ? "error=access_denied" : "code=code";
      return Response.redirect(`${query.get("redirect_uri")}?${outcome}&state=${query.get("state")}`);
    }
    if (pathname === "/token") {
      const form = await request.formData();
      const proof = createHash("sha256").update(form.get("code_verifier") ?? "").digest("base64url");
      if (proof !== challenge && form.get("refresh_token") !== state.refresh) return refusal;
      state.issued++;
      Object.assign(state, {
        valid: `access-token-${state.issued}`,
        refresh: `refresh-token-${state.issued}`,
      });
      return Response.json({ access_token: state.valid, refresh_token: state.refresh, token_type: "Bearer" });
    }
    if (request.headers.get("authorization") === `Bearer ${state.valid}`) return await handler.fetch(request);
    const headers = { "www-authenticate": `Bearer resource_metadata="${origin}/metadata"` };
    return new Response(null, { status: 401, headers });
  });
  const origin = `http://127.0.0.1:${server.addr.port}`;
  const url = `${origin}/mcp`;
  return { url, state, [Symbol.asyncDispose]: () => handler.close().then(() => server.shutdown()) };
}

/** Plays the person: follows the printed address as a browser does. */
async function logIn(home) {
  const child = spawnAgent(["plugin", "login", "wiki"], { home });
  const address = new URL((await readUntil(child.stdout, "\n")).trim());
  const forged = await fetch(`${address.searchParams.get("redirect_uri")}?code=other&state=guess`);
  assert.deepEqual([forged.status, await forged.text()], [400, "No such sign-in."]);
  await (await fetch(address)).text();
  const { code, stderr } = await child.output();
  return { code, stderr: new TextDecoder().decode(stderr) };
}

Deno.test("a remote server of the catalogue is installed, signed in to, renewed and signed out of", async () => {
  await using server = protectedServer();
  const remoteServers = [{
    name: "org.example/wiki",
    description: "A wiki.",
    remotes: [{ type: "streamable-http", url: server.url }],
    _meta: { "deskhand/plugin": { name: "wiki" } },
  }];
  using home = tempFolder({ "team.json": JSON.stringify({ version: 1, servers: [], remoteServers }) });
  const run = (...args) => runAgent(args, { home: home.path });
  const call = () => run("call", "wiki__era", "--allow-plugin=wiki");
  assert.equal(
    (await run("plugin", "install", "wiki", "--yes", `--catalogue=${home.at("team.json")}`)).code,
    0,
  );
  assert.match((await call()).stderr, /HTTP status 401.*run "agent plugin login wiki"/);

  assert.equal((await logIn(home.path)).code, 0);
  assert.equal((await call()).stdout, "modern\n");
  server.state.valid = "expired";
  assert.equal((await call()).stdout, "modern\n");
  assert.equal(server.state.issued, 2);

  const [{ name }] = Deno.readDirSync(home.at("data/credentials/sign-ins"));
  const path = home.at(`data/credentials/sign-ins/${name}`);
  assert.equal(Deno.statSync(path).mode & 0o777, 0o600);
  assert.match((await run("call", "fs_read", JSON.stringify({ path }), "-A")).stderr, /no grant covers/);

  server.state.refuses = true;
  assert.match((await logIn(home.path)).stderr, /Cannot sign in to the plugin "wiki".*access_denied/);
  assert.equal((await call()).stdout, "modern\n");

  Object.assign(server.state, { valid: "expired", refresh: "revoked" });
  assert.match((await call()).stderr, /run "agent plugin login wiki"/);
  assert.equal((await run("plugin", "logout", "wiki")).stdout, "Signed out of wiki.\n");
  assert.match((await run("plugin", "login", "wika")).stderr, /The nearest is "wiki"/);
});
