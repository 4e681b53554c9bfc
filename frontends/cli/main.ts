/** Runs a command line: loads the config, opens the session, runs the command and reports its error. */
import { AgentError, exitStatus, messageWithLog } from "../../core/errors.ts";
import { STOP_SIGNALS } from "../../core/stop-signals.ts";
import { shellWord } from "../../core/text.ts";
import { type Config, loadConfig } from "../../runtime/config/config.ts";
import { typosquatWarning } from "../../runtime/config/typosquats.ts";
import { mergeRules } from "../../runtime/permissions.ts";
import { endSpareGuest } from "../../sandbox/spawn.ts";
import type { DesktopHolder } from "../../session/desktop-holder.ts";
import type { SessionOptions } from "../../session/options.ts";
import { openSession, type Session } from "../../session/session.ts";
import type { LiveView } from "../live-view/server.ts";
import type { Resumption } from "../replay/resume.ts";
import { type CommandLine, parseCommandLine } from "./arguments.ts";
import { denialWarnings } from "./denial-warnings.ts";
import { helpText } from "./help.ts";
import { modelSettings } from "./model-flags.ts";
import { note, print } from "./output.ts";
import { askYesNo, canAsk } from "./prompt.ts";
import { withoutQuotations } from "./self-test/quotations.ts";
import { type CommandEntry, COMMANDS } from "./table.ts";
import manifest from "../../deno.json" with { type: "json" };

/** A launcher such as npm's passes on the Ctrl+C that the terminal has also sent, so one press can come twice. */
const SAME_INTERRUPT_MS = 250;

/** The first signal stops the session and lets it clean up. A second Ctrl+C exits at once. */
function stopOnSignals(session: Session, { handlesInterrupt }: CommandEntry): void {
  let firstInterrupt: number | undefined;
  for (const signal of STOP_SIGNALS) {
    if (signal === "SIGINT" && handlesInterrupt) continue;
    Deno.addSignalListener(signal, () => {
      const reason = new AgentError(`Stopped by ${signal}.`, "stopped");
      if (signal === "SIGINT") {
        firstInterrupt ??= performance.now();
        if (performance.now() - firstInterrupt > SAME_INTERRUPT_MS) Deno.exit(exitStatus(reason));
      }
      session.stop(reason);
    });
  }
}

/** Flags win over the config, but the grants and denials of both add up. */
function sessionOptions(line: CommandLine, config: Config): SessionOptions {
  const { flags, permissions, timeout, pace } = line;
  return {
    model: modelSettings(line, config.model),
    permissions: mergeRules(config.permissions, permissions),
    protect: config.path === undefined ? [] : [config.path],
    timeout: timeout ?? config.timeout,
    pace: pace ?? config.pace,
    yes: line.yes,
    dryRun: flags["dry-run"] === true,
    virtual: flags.virtual === true,
    trace: flags.trace === true,
    controls: config.controls,
    hotkeys: config.hotkeys,
    sight: config.sight,
    limits: config.limits,
    plugins: { servers: config.mcpServers, timeout: config.mcpTimeout, installed: true },
    // A self-test prints its actions in its report, where they have been cleared of private text.
    onAction: flags.quiet && !flags["dry-run"] || flags["self-test"] ? undefined : note,
    onNotice: flags["self-test"] ? (line) => note(withoutQuotations(line)) : note,
  };
}

/** Joins the arguments as they would be typed in a shell. */
export function formatCommandLine(argv: string[]): string {
  return argv.map(shellWord).join(" ");
}

function checkWatchable({ flags }: CommandLine): void {
  const goal = "use --watch";
  if (flags.session) throw new AgentError({ goal, found: "a named session has no live view", code: "usage" });
  if (flags.virtual || flags.workers) return;
  throw new AgentError({
    goal,
    found: "it shows only a private desktop",
    hint: "Add --virtual.",
    code: "usage",
  });
}

/** `agent test` is no run itself, and shows the session of each test. */
async function startLiveView(session: Session, { unrecorded }: CommandEntry): Promise<LiveView> {
  const { serveLiveView } = await import("../live-view/server.ts");
  const view = await serveLiveView();
  if (!unrecorded) view.show(session);
  note(`Watch the private desktop at ${view.url}`);
  return view;
}

/** Set for a command that a named session runs for another process. */
interface RemoteCaller {
  desktop: DesktopHolder;
  canAsk: boolean;
  /** Aborted when that process has gone. */
  signal: AbortSignal;
}

/** Returns an exit status only if another process has run the command, and has reported its error. */
async function dispatch(
  argv: string[],
  { resumption, remote }: { resumption?: Resumption; remote?: RemoteCaller },
): Promise<number | void> {
  const line = parseCommandLine(argv, canAsk() ? "chat" : undefined);
  const { command, args, flags } = line;
  if (flags.version) return print(`agent ${manifest.version} (Deno ${Deno.version.deno})`);
  if (flags.help || command === undefined) return print(helpText(command));
  // A wrong guess of cli.ts must not leave a guest waiting for the length of the command.
  if (command !== "run") await endSpareGuest();
  if (flags.watch) checkWatchable(line);
  if (typeof flags.session === "string" && !remote) {
    const { runInSession } = await import("./named-session/client.ts");
    return await runInSession(flags.session, argv, { virtual: flags.virtual === true });
  }
  const entry = COMMANDS[command];
  if (!entry.load) {
    const { prepareResume } = await import("./resume.ts");
    const resumed = await prepareResume(line, argv);
    return await dispatch(resumed.argv, { resumption: resumed.resumption });
  }
  const config = await loadConfig(flags.config as string | undefined, { mayBeMissing: command === "init" });
  for (const server of config.mcpServers) {
    const warning = typosquatWarning(server);
    if (warning) note(warning);
  }
  const options = sessionOptions(line, config);
  if (!entry.unrecorded) {
    options.journal = { command: formatCommandLine(argv), maxBytes: config.journalBytes };
  }
  if ((remote?.canAsk ?? canAsk()) && !entry.unattended) {
    options.confirm = askYesNo;
    options.ask = (question) => askYesNo(question, session.signal);
  }
  const session = openSession({ ...options, keptDesktop: remote?.desktop });
  const appGrant = config.permissions.allow?.app;
  const configuredApps = Array.isArray(appGrant) ? appGrant : [];
  for (const app of [...line.namedApps, ...configuredApps]) {
    session.permissions.grant("app", app);
  }
  for (
    const warning of denialWarnings(session.permissions.denied(), {
      cwd: session.cwd,
      configPath: config.path,
    })
  ) note(warning);
  if (remote) remote.signal.addEventListener("abort", () => session.stop(remote.signal.reason));
  else stopOnSignals(session, entry);
  const job = { argv, resumes: resumption?.run.id };
  let failure: unknown;
  try {
    remote?.signal.throwIfAborted();
    // The earlier run's steps are copied first, so that this run can itself be resumed wherever it ends.
    for (const step of resumption?.steps ?? []) await session.recorder?.copyResumedStep(step);
    using liveView = flags.watch ? await startLiveView(session, entry) : undefined;
    const { default: runCommand } = await entry.load();
    await runCommand({
      args,
      flags,
      session,
      config,
      options,
      limits: config.limits,
      job,
      resumption,
      liveView,
    });
    if (!entry.endsByStop) session.signal.throwIfAborted();
  } catch (error) {
    // An error that a stop has caused is not worth reporting, so the stop's reason takes its place.
    failure = session.signal.aborted ? session.signal.reason : error;
    throw failure;
  } finally {
    await closeSession(session, failure);
  }
}

/** An error in closing must not hide the command's own failure, so it is then printed and not thrown. */
async function closeSession(session: Session, failure: unknown): Promise<void> {
  try {
    await session.close(failure);
  } catch (error) {
    if (failure === undefined) throw error;
    reportError(error);
  }
}

/** Prints the error and returns its exit status. An unexpected error is printed with its stack. */
function reportError(error: unknown): number {
  if (error instanceof SuppressedError) {
    reportError(error.error);
    return reportError(error.suppressed);
  }
  const unexpected = error instanceof Error && !(error instanceof AgentError);
  note(unexpected ? error.stack ?? error.message : messageWithLog(error));
  return exitStatus(error);
}

/** Runs one command line and returns its exit status. */
export async function main(argv: string[], remote?: RemoteCaller): Promise<number> {
  try {
    return await dispatch(argv, { remote }) ?? 0;
  } catch (error) {
    return reportError(error);
  }
}
