import { configFile } from "../../core/folders.ts";
import { catalogueFile } from "../../plugins/market/catalogue.ts";
import { servePage } from "../ui/server.ts";
import { parseCommandLine, portOf } from "./arguments.ts";
import type { Invocation } from "./command.ts";
import { checkModel } from "./doctor.ts";
import { note, print } from "./output.ts";

export default async function ui({ flags, session, config, options }: Invocation): Promise<void> {
  const port = portOf(flags.port ?? "0");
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
    port,
    (url) => {
      note("Open this address in your browser, and keep it to yourself. Ctrl+C ends the page.");
      print(url);
    },
  );
}
