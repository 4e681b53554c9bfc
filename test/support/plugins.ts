import assert from "node:assert/strict";
import { stdioClient } from "./mcp.ts";
import { workplace } from "./workplace.ts";

/** A workplace in which `agent plugin install` has installed `source`. */
export async function withPlugin(source, files = {}, env = {}) {
  const place = workplace(files, env);
  const { code, stderr } = await place.agent("plugin", "install", source, "--yes");
  assert.equal(code, 0, stderr);
  return {
    ...place,
    serve: (flags, approve) =>
      stdioClient(flags, { cwd: place.work.path, approve, env: { ...env, AGENT_HOME: place.home.path } }),
  };
}
