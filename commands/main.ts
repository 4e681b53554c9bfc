import { AgentError, exitStatus, messageOf } from "../base/errors.ts";
import manifest from "../deno.json" with { type: "json" };
import { openSession, type Session } from "../tools/session.ts";
import { parseCommandLine } from "./arguments.ts";
import { helpText } from "./help.ts";
import { note, print } from "./output.ts";
import { COMMANDS } from "./table.ts";

const STOP_SIGNALS: Deno.Signal[] = Deno.build.os === "windows"
  ? ["SIGINT", "SIGBREAK"]
  : ["SIGINT", "SIGTERM", "SIGHUP"];

/** The first signal stops the session in good order. A second Ctrl+C does not wait for that. */
function stopOnSignals(session: Session): void {
  let interrupts = 0;
  for (const signal of STOP_SIGNALS) {
    Deno.addSignalListener(signal, () => {
      const reason = new AgentError(`Stopped by ${signal}.`, "stopped");
      if (signal === "SIGINT" && ++interrupts > 1) Deno.exit(exitStatus(reason));
      session.stop(reason);
    });
  }
}

async function dispatch(argv: string[]): Promise<void> {
  const { command, args, flags, permissions, timeout } = parseCommandLine(argv);
  if (flags.version) return print(`agent ${manifest.version} (Deno ${Deno.version.deno})`);
  if (flags.help || command === undefined) return print(helpText(command));
  await using session = openSession({
    permissions,
    timeout,
    virtual: flags.virtual === true,
    onAction: flags.quiet ? undefined : note,
  });
  stopOnSignals(session);
  try {
    await (await COMMANDS[command].load()).default({ args, flags, session });
  } catch (error) {
    // What breaks because of a stop is not worth reporting.
    if (!session.signal.aborted) throw error;
  }
  session.signal.throwIfAborted();
}

function report(error: unknown): number {
  if (error instanceof SuppressedError) {
    report(error.error);
    return report(error.suppressed);
  }
  const unexpected = error instanceof Error && !(error instanceof AgentError);
  note(unexpected ? error.stack ?? error.message : messageOf(error));
  return exitStatus(error);
}

/** Runs one command line and gives its exit status. */
export function main(argv: string[]): Promise<number> {
  return dispatch(argv).then(() => 0, report);
}
