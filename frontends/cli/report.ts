/** `agent report`: writes a run as one HTML file. */
import { AgentError, explained } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { findRun, journalFor } from "../../runtime/journal/runs.ts";
import { reportPage } from "../report/page.ts";
import type { Invocation } from "./command.ts";
import { print } from "./output.ts";

export default async function report({ args: [name], flags }: Invocation): Promise<void> {
  if (flags.output !== undefined && !/\.html?$/i.test(flags.output)) {
    throw new AgentError({
      goal: `save as ${quote(flags.output)}`,
      found: "use a name that ends in .html",
      code: "usage",
    });
  }
  using db = await explained("read the journal", () => journalFor(name));
  const run = findRun(db, name);
  const path = flags.output ?? `report-${run.id}.html`;
  const page = reportPage(db, run);
  await explained(`write ${quote(path)}`, () => Deno.writeTextFile(path, page));
  print(path);
}
