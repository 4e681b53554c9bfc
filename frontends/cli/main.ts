import { AgentError, exitStatus, messageWithLog } from "../../core/errors.ts";
import { shellWord } from "../../core/text.ts";
import { type Config, loadConfig } from "../../runtime/config/config.ts";
import { typosquatWarning } from "../../runtime/config/typosquats.ts";
import { mergeRules } from "../../runtime/permissions.ts";
import type { SessionOptions } from "../../session/options.ts";
import { openSession, type Session } from "../../session/session.ts";
import type { Resumption } from "../replay/resume.ts";
import { type CommandLine, parseCommandLine } from "./arguments.ts";
import { helpText } from "./help.ts";
import { modelSettings } from "./model-flags.ts";
import { note, print } from "./output.ts";
import { askYesNo, canAsk } from "./prompt.ts";
import { type CommandEntry, COMMANDS } from "./table.ts";
import manifest from "../../deno.json" with { type: "json" };

const STOP_SIGNALS: Deno.Signal[] = Deno.build.os === "windows"
  ? ["SIGINT", "SIGBREAK"]
  : ["SIGINT", "SIGTERM", "SIGHUP"];

/** The first signal stops the session in good order. A second Ctrl+C does not wait for that. */
function stopOnSignals(session: Session, { handlesInterrupt }: CommandEntry): void {
  let interrupts = 0;
  for (const signal of STOP_SIGNALS) {
    if (signal === "SIGINT" && handlesInterrupt) continue;
    Deno.addSignalListener(signal, () => {
      const reason = new AgentError(`Stopped by ${signal}.`, "stopped");
      if (signal === "SIGINT" && ++interrupts > 1) Deno.exit(exitStatus(reason));
      session.stop(reason);
    });
  }
}

/** Flags win over the config. Grants and denials of both add up. */
function settings(line: CommandLine, config: Config): SessionOptions {
  const { flags, permissions, timeout, pace } = line;
  return {
    model: modelSettings(line, config.model),
    permissions: mergeRules(config.permissions, permissions),
    protect: config.path === undefined ? [] : [config.path],
    timeout: timeout ?? config.timeout,
    pace: pace ?? config.pace,
    yes: flags.yes === true,
    dryRun: flags["dry-run"] === true,
    virtual: flags.virtual === true,
    trace: flags.trace === true,
    controls: config.controls,
    hotkeys: config.hotkeys,
    sight: config.sight,
    limits: config.limits,
    plugins: { servers: config.mcpServers, timeout: config.mcpTimeout, installed: true },
    onAction: flags.quiet && !flags["dry-run"] ? undefined : note,
    onNotice: note,
  };
}

export function asTyped(argv: string[]): string {
  return argv.map(shellWord).join(" ");
}

async function dispatch(argv: string[], resumption?: Resumption): Promise<void> {
  const line = parseCommandLine(argv, canAsk() ? "chat" : undefined);
  const { command, args, flags } = line;
  if (flags.version) return print(`agent ${manifest.version} (Deno ${Deno.version.deno})`);
  if (flags.help || command === undefined) return print(helpText(command));
  const entry = COMMANDS[command];
  if (!entry.load) return await dispatch(...await (await import("./resume.ts")).takeUp(line, argv));
  const config = await loadConfig(flags.config as string | undefined, { mayBeMissing: command === "init" });
  config.mcpServers.flatMap((server) => typosquatWarning(server) ?? []).forEach(note);
  const options = settings(line, config);
  if (!entry.unrecorded) options.journal = { command: asTyped(argv), maxBytes: config.journalBytes };
  if (canAsk() && !entry.unattended) {
    options.confirm = askYesNo;
    options.ask = (question) => askYesNo(question, session.signal);
  }
  const session = openSession(options);
  const configured = config.permissions.allow?.app;
  for (const app of [...line.namedApps, ...Array.isArray(configured) ? configured : []]) {
    session.permissions.grant("app", app);
  }
  stopOnSignals(session, entry);
  const job = { argv, resumes: resumption?.run.id };
  let failure: unknown;
  try {
    // First, so that this run can be resumed in turn wherever it ends.
    for (const step of resumption?.steps ?? []) await session.recorder?.recalled(step);
    await (await entry.load()).default({
      args,
      flags,
      session,
      config,
      options,
      limits: config.limits,
      job,
      resumption,
    });
    if (!entry.endsByStop) session.signal.throwIfAborted();
  } catch (error) {
    // What breaks because of a stop is not worth reporting.
    failure = session.signal.aborted ? session.signal.reason : error;
    throw failure;
  } finally {
    await session.close(failure).catch((error) =>
      failure === undefined ? Promise.reject(error) : report(error)
    );
  }
}

function report(error: unknown): number {
  if (error instanceof SuppressedError) {
    report(error.error);
    return report(error.suppressed);
  }
  const unexpected = error instanceof Error && !(error instanceof AgentError);
  note(unexpected ? error.stack ?? error.message : messageWithLog(error));
  return exitStatus(error);
}

/** Runs one command line and gives its exit status. */
export function main(argv: string[]): Promise<number> {
  return dispatch(argv).then(() => 0, report);
}
