/**
 * Calls for a model or an MCP client. An action comes back with what it changed, which saves a second call.
 */
import type { ActionEvent } from "../core/action.ts";
import { factsOf, hasCode } from "../core/errors.ts";
import type { Profile, Remark, ToolFor } from "../core/tool.ts";
import { linesIn, type ScreenChanges, type SeenWindow } from "../desktop/screen-changes.ts";
import type { CallOptions } from "../runtime/gate.ts";
import type { ToolHost } from "./host.ts";
import { checkBetween } from "./replay-checks.ts";
import { ScreenWatch } from "./screen-watch.ts";
import type { Tool } from "./tool.ts";

/** How a call ended. Nothing in `result`, `screen` or `dialog` is masked yet. */
export interface Observed {
  tool: Tool;
  profile: Profile;
  result?: unknown;
  /** Set if the call failed. */
  error?: unknown;
  actions: ActionEvent[];
  remarks: Remark[];
  /** After an action on the desktop: how the windows changed. */
  screen?: ScreenChanges | "unreadable";
  /** After a failure: a modal dialog that neither the error nor `screen` shows. */
  dialog?: SeenWindow;
}

/** What one model was last told of the windows, so that it also learns of those that open between its calls. */
export interface ScreenMemory {
  windows?: SeenWindow[];
}

interface ObserveOptions extends Partial<CallOptions> {
  /** By default "program". */
  profile?: Profile;
  memory?: ScreenMemory;
}

const MAX_REMARKS = 10;

/** Adds to the journal a wait for the action's effect, with which a saved script checks that effect. */
async function recordCheck(
  host: ToolHost,
  watch: ScreenWatch,
  { before, after }: ScreenChanges,
): Promise<void> {
  const program = before.find(({ lines }) => lines);
  if (!program) return;
  const [oldWindows, newWindows] = [before, after].map((windows) =>
    windows.filter(({ pid }) => pid === program.pid)
  );
  if ([...oldWindows, ...newWindows].some(({ lines }) => lines === "unreadable")) return;
  const check = checkBetween(oldWindows.flatMap(linesIn), newWindows.flatMap(linesIn), host.secrets);
  if (check) await watch.journalCheck(program.app, check);
}

/** Looks at the screen once the call has ended, and adds what the caller should know of it. */
async function lookAfterwards(
  host: ToolHost,
  observed: Observed,
  { args, watch, memory }: { args: object; watch: ScreenWatch; memory?: ScreenMemory },
): Promise<void> {
  const { tool, profile, error, actions, result } = observed;
  const { code, sent } = factsOf(error);
  const hasFailed = error !== undefined;
  if (hasFailed && profile === "program") return;
  const hasActed = Boolean(sent) || actions.some(({ surface }) => surface === "desktop");
  if (!hasActed && (code === "usage" || code === "denied")) return;
  if (tool.startsApp && !hasFailed) watch.include(Object(result).pid);
  // A toolkit shows a button as pressed for a while, if a key or an accessibility action has pressed it.
  const mayStartLate = actions.at(-1)?.route !== "pointer";
  const screen = watch.hasBegun
    ? await watch.changes({ known: memory?.windows, settle: hasActed, mayStartLate })
    : undefined;
  observed.screen = screen;
  const changes = screen === "unreadable" ? undefined : screen;
  if (memory && (screen || tool.view)) {
    memory.windows = changes?.after.map((window) => ({ ...window, lines: undefined }));
  }
  if (changes && !hasFailed && host.hasJournal && !tool.checksItself && tool.surface === "desktop") {
    await recordCheck(host, watch, changes);
  }
  if (!hasFailed || code === "blocked" || !screen && tool.surface !== "desktop") return;
  const dialog = changes
    ? changes.after.find(({ modal, lines }) => modal && lines)
    : await watch.dialogOf(args);
  const hasJustOpened = changes && !changes.before.some(({ id }) => id === dialog?.id);
  // A call that names the dialog, or an element in it, has not overlooked it.
  const { ref, window } = Object(args);
  const isNamed = dialog &&
    (window === dialog.title || linesIn(dialog).some((line) => ref && line.ref === ref));
  if (!hasJustOpened && !isNamed) observed.dialog = dialog;
}

/** A failure comes back as `error`. Only a stop is thrown. */
export async function callObserved(
  host: ToolHost,
  { tool, args }: { tool: Tool; args: Record<string, unknown> },
  { profile = "program", memory, ...options }: ObserveOptions,
): Promise<Observed> {
  const observed: Observed = { tool, profile, actions: [], remarks: [] };
  const { actions, remarks } = observed;
  const watch = new ScreenWatch(host, options.signal);
  const watchesScreen = !options.dryRun && !host.dryRun &&
    (profile === "model" || tool.surface === "desktop");
  function beforeDesktopCall({ effect, startsApp }: ToolFor<never>, input: object): Promise<void> {
    if (effect === "change") watch.beforeAction(startsApp ? undefined : input);
    return watch.ready;
  }
  try {
    observed.result = await host.callByName(tool.name, { ...tool.modelArgs, ...args }, {
      ...options,
      chosenByModel: true,
      mayHoldMask: true,
      readByModel: profile === "model",
      beforeDesktopCall: watchesScreen ? beforeDesktopCall : undefined,
      onAction(event) {
        actions.push(event);
        options.onAction?.(event);
      },
      onRemark(remark) {
        if (remarks.length < MAX_REMARKS && !remarks.some(({ text }) => text === remark.text)) {
          remarks.push(remark);
        }
      },
    });
  } catch (error) {
    if (options.signal?.aborted || hasCode(error, "stopped")) throw error;
    observed.error = error;
  }
  await lookAfterwards(host, observed, { args, watch, memory: profile === "model" ? memory : undefined });
  return observed;
}
