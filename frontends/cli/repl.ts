/** `agent repl`: runs script lines in the sandbox as they are typed. */
import type { Invocation } from "./command.ts";
import { Repl } from "./repl/repl.ts";

export default async function repl({ session, limits }: Invocation): Promise<void> {
  await using repl = new Repl(session, limits);
  // The tool table loads while the guest starts.
  await Promise.all([repl.run(), session.tools("")]);
}
