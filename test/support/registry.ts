import { createHash } from "node:crypto";
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { createSync } from "tar";
import { tempFolder } from "./folder.ts";

/** An npm package's file and its hash. */
export function pack(files) {
  using folder = tempFolder(Object.fromEntries(Object.entries(files).map(([k, v]) => [`package/${k}`, v])));
  createSync({ gzip: true, cwd: folder.path, file: folder.at("p.tgz") }, ["package"]);
  const bytes = Deno.readFileSync(folder.at("p.tgz"));
  return { bytes, integrity: `sha512-${createHash("sha512").update(bytes).digest("base64")}` };
}

/** An npm registry on loopback. Asked as a proxy, it answers from its own files and forwards nothing. */
export async function startRegistry({ tls, files = new Map() } = {}) {
  const requests = [];
  const answer = (request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization });
    const body = files.get(decodeURIComponent(new URL(request.url, url).pathname.slice(1)));
    response.writeHead(body ? 200 : 404, { connection: "close" }).end(body);
  };
  const server = tls ? https.createServer(tls, answer) : http.createServer(answer);
  server.on("connect", (_, socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}/`;
  return {
    url,
    files,
    requests,
    publish(manifest, contents) {
      const { name, version } = manifest;
      const { bytes, integrity } = pack({ "package.json": JSON.stringify(manifest), ...contents });
      const path = `${name}/-/${name}-${version}.tgz`;
      const versions = JSON.parse(files.get(name) ?? "{}").versions ?? {};
      versions[version] = { ...manifest, dist: { integrity, tarball: url + path } };
      files.set(path, bytes).set(name, JSON.stringify({ name, versions, "dist-tags": { latest: version } }));
    },
    [Symbol.asyncDispose]: () => new Promise((resolve) => server.close(resolve)),
  };
}
