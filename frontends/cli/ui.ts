/** `agent ui`: serves the local settings page until it is stopped. */
import { configFile } from "../../core/folders.ts";
import { catalogueFile } from "../../plugins/market/catalogue.ts";
import { servePage } from "../ui/server.ts";
import { parseCommandLine, parsePort } from "./arguments.ts";
import type { Invocation } from "./command.ts";
import { checkModel } from "./doctor.ts";
import { note, print } from "./output.ts";

export default async function ui({ flags, session, config, options }: Invocation): Promise<void> {
  const port = parsePort(flags.port ?? "0");
  await servePage(
    {
      configPath: config.path ?? configFile(),
      catalogue: catalogueFile(flags.catalogue),
      // Only the command line's permissions are passed: the page changes those of the config, so it reads
      // them anew for each request. No question is put to the terminal.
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
    port,
    (url) => {
      note("Open this address in your browser, and keep it to yourself. Ctrl+C ends the page.");
      print(url);
    },
  );
}
