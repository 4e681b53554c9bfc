import { configFile } from "../base/folders.ts";
import { AgentError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { catalogueFile } from "../plugins/market/catalogue.ts";
import { servePage } from "../ui/server.ts";
import { parseCommandLine } from "./arguments.ts";
import type { Invocation } from "./command.ts";
import { checkModel } from "./doctor.ts";
import { note, print } from "./output.ts";

export default async function ui({ flags, session, config, options }: Invocation): Promise<void> {
  const { port = "0" } = flags;
  if (!/^\d+$/.test(port) || Number(port) > 65535) {
    throw new AgentError(`Cannot use --port ${quote(port)}: expected a number up to 65535.`, "usage");
  }
  await servePage(
    {
      configPath: config.path ?? configFile(),
      catalogue: catalogueFile(flags.catalogue),
      // The config's rules are read anew for each request, as the page changes them. The terminal is not asked.
      options: {
        ...options,
        permissions: parseCommandLine(Deno.args).permissions,
        ask: undefined,
        confirm: undefined,
      },
      cwd: session.cwd,
      signal: session.signal,
      checkModel,
    },
    Number(port),
    (url) => {
      note("Open this address in your browser, and keep it to yourself. Ctrl+C ends the page.");
      print(url);
    },
  );
}
