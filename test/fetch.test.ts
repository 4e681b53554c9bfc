import assert from "node:assert/strict";
import { outputOf, runScript } from "./support/script.ts";

/** Redirects to `?to=`, never answers `/hang`, and otherwise describes the request. */
function serve() {
  const paths = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname, searchParams } = new URL(request.url);
    paths.push(pathname);
    const to = searchParams.get("to");
    if (to) {
      return new Response(null, {
        status: Number(searchParams.get("status") ?? 302),
        headers: { location: to },
      });
    }
    if (pathname === "/hang") return new Response(new ReadableStream());
    return Response.json([request.method, await request.text(), request.headers.get("authorization")]);
  });
  const host = `127.0.0.1:${server.addr.port}`;
  return { host, url: `http://${host}`, paths, [Symbol.asyncDispose]: () => server.shutdown() };
}

Deno.test("fetch: requests, answers and redirects work as on the web", async () => {
  await using one = serve();
  await using two = serve();
  const output = await outputOf(
    `const post = { method: "POST", body: "é", headers: { Authorization: "key" } };
     for (const query of ["", "?to=/x&status=307", "?to=/x&status=303", "?to=${two.url}&status=307"]) {
       console.log(await (await fetch("${one.url}/" + query, post)).text());
     }
     const response = await fetch(new URL("${one.url}/?to=/end"));
     console.log(response.ok, response.redirected, response.headers.get("Content-Type"), (await response.json())[0]);
     await fetch("${one.url}/hang", { timeout: 100 }).catch((error) => console.log(error.code));`,
    { flags: ["--allow-net=127.0.0.1"] },
  );
  assert.deepEqual(output.split("\n"), [
    '["POST","é","key"]',
    '["POST","é","key"]',
    '["GET","","key"]',
    '["POST","é",null]',
    "true true application/json GET",
    "timeout",
  ]);
});

Deno.test("fetch: each redirect needs a grant", async () => {
  await using granted = serve();
  await using other = serve();
  const { code, stderr } = await runScript(`await fetch("${granted.url}/?to=${other.url}");`, {
    flags: [`--allow-net=${granted.host}`],
  });
  assert.equal(code, 3);
  assert(stderr.includes(`Add --allow-net=${other.host}`), stderr);
  assert.deepEqual([granted.paths, other.paths], [["/"], []]);
});

Deno.test("fetch: there is no file:, also by a redirect", async () => {
  await using server = serve();
  for (const address of ["import.meta.url", `"${server.url}/?to=" + import.meta.url`]) {
    const { code, stderr } = await runScript(`await fetch(${address});`, { flags: ["-A"] });
    assert.equal(code, 1);
    assert.match(stderr, /not an http: or https: address/);
  }
});
