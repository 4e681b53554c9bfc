/** Serves a task's page on loopback. The server is also Firefox's proxy, and refuses every other address. */

const PRELUDE = `<!doctype html><meta charset="utf-8">
<script>const log = (event, value) => fetch("/log", { method: "POST", body: JSON.stringify([event, value]) });</script>`;

export function servePage(page: string, logPath: string): Deno.HttpServer<Deno.NetAddr> {
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen: () => {} }, async (request) => {
    const url = URL.parse(request.url);
    const path = url?.hostname === "127.0.0.1" ? url.pathname : undefined;
    if (path === "/") return new Response(PRELUDE + page, { headers: { "content-type": "text/html" } });
    if (path !== "/log") return new Response(null, { status: 404 });
    await Deno.writeTextFile(logPath, `${await request.text()}\n`, { append: true });
    return new Response(null, { status: 204 });
  });
}
