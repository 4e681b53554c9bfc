import type { Invocation } from "./command.ts";
import { setPrompter } from "./prompt.ts";
import { Repl } from "./repl/repl.ts";

export default async function repl({ session, limits }: Invocation): Promise<void> {
  await using repl = new Repl(session, limits);
  const interrupt = (): void => repl.interrupt();
  Deno.addSignalListener("SIGINT", interrupt);
  setPrompter((prompt, signal) => repl.ask(prompt, signal));
  try {
    // The tool table loads while the guest starts.
    await Promise.all([repl.run(), session.tools("")]);
  } finally {
    setPrompter(undefined);
    Deno.removeSignalListener("SIGINT", interrupt);
  }
}
