/** Tools that start and end programs, and that change their windows. */
import { basename } from "node:path";
import { z } from "zod";
import type { WindowChange } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { entryInfo, entryPath, isPath, realPath } from "../../core/paths.ts";
import { NotYet } from "../../core/retry.ts";
import { describeTarget } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import type { Plan } from "../../core/tool.ts";
import { describeWindow, isManaged } from "../../desktop/desktop.ts";
import { kill, launch } from "../../desktop/launch.ts";
import { activate, closeWindow, moveOrResize, setWindowState } from "../../desktop/windows.ts";
import { MODEL_COMMAND_RISK } from "../../runtime/guarded.ts";
import { timeout } from "../timeout.ts";
import { type GuiCall, guiTool, type ProgramCall, toolsOfKind } from "../tool.ts";
import { windowSummary } from "./reading.ts";
import { recordSubject } from "./subject.ts";
import { findWindow, planOnWindow, queueKey, scope, type TargetArguments, targetOf } from "./target.ts";

const launcherTool = toolsOfKind<GuiCall & ProgramCall>({ surface: "desktop", needs: ["app", "run"] });

/** Variables that choose which code a program runs. Setting one needs the grant to run that program. */
const LOADS_CODE =
  /^(LD_|DYLD_|BASH_|(ENV|SHELL|COMSPEC)$)|(PATH|PATHEXT|MODULES?(_\w+)?|OPTIONS|OPTS?|LIB|(PYTHON|JAVA_)HOME)$/i;

/** The addresses of the pages of each system's settings. Other schemes stay refused, as some of them run programs. */
const SETTINGS_PAGES: Record<string, RegExp> = {
  windows: /^ms-settings:[\w-]*(\?[\w.=&-]*)?$/i,
  darwin: /^x-apple\.systempreferences:[\w.-]*(\?[\w.=&-]*)?$/i,
};

const launchTool = launcherTool.change({
  name: "gui_launch",
  startsApp: true,
  checksItself: true,
  harmless: true,
  listedArgs: ["timeout"],
  argsForSmallModels: [],
  plainText: ({ app, pid }: { app: string; pid: number }) => JSON.stringify({ app, pid }),
  description: "Start a desktop program and wait for its window.",
  input: z.strictObject({
    command: z.string().min(1).describe("program"),
    args: z.array(z.string()).default([]).describe("arguments"),
    env: z.record(z.string().regex(/^[^=\0]+$/, "expected a variable's name"), z.string()).optional(),
    cwd: z.string().min(1).optional(),
    timeout,
  }),
  queueKey: () => "launch",
  dryRunResult: ({ command }) => ({ app: basename(command) }),
  async plan({ command, args, env = {}, cwd = "." }, call): Promise<Plan<{ app: string; pid: number }>> {
    await call.permissions.launch(command);
    const program = isPath(command) ? entryPath(command, call.cwd) : command;
    if (Object.keys(env).some((name) => LOADS_CODE.test(name))) {
      await call.permissions.require("run", command);
    }
    await call.permissions.requireIfRemote("read", cwd);
    const folder = realPath(cwd, call.cwd);
    // A person approves the command by this line, so no word of it is cut.
    const words = [program, ...args].map((word) => quote(word, Infinity)).join(" ");
    const where = folder === call.cwd ? "" : ` in ${quote(folder, Infinity)}`;
    const variables = Object.entries(env).map(([name, value]) => quote(`${name}=${value}`, Infinity)).join(
      " ",
    );
    const summary = `launch ${words}${where}${variables && ` with ${variables}`}`;
    if (!entryInfo(folder)?.isDirectory && !call.createdFiles.wouldDiffer(folder)) {
      throw new AgentError({ goal: summary, found: "there is no such folder" });
    }
    // With arguments, or without a grant as an app, a launch is as risky as any other command.
    const needsApproval = call.chosenByModel &&
      (args.length > 0 || variables !== "" || where !== "" ||
        !call.permissions.allowsApp([basename(command)]));
    return {
      summary,
      risk: needsApproval ? { ...MODEL_COMMAND_RISK, subject: quote(program, Infinity) } : undefined,
      async run() {
        const [desktop, inherited] = await Promise.all([call.desktop(), call.childEnv()]);
        const options = { command: program, args, cwd: folder, env: { ...inherited, ...env } };
        const window = await launch(desktop, call.deadline, options);
        if (window.isShared) {
          const text = `${quote(window.names[0])} was running already, and has taken over the launch. ` +
            "Its earlier windows and documents belong to this app too, and closing the app closes them.";
          call.remark({ text, warns: true });
        }
        return call.permissions.allowsApp(window.names)
          ? windowSummary(window)
          : { app: window.names[0], pid: window.pid };
      },
    };
  },
});

const open = launcherTool.change({
  name: "gui_open",
  startsApp: true,
  description: "Open a file, folder or web address in the user's default program, and wait for its window.",
  unlisted: true,
  input: z.strictObject({ path: z.string().min(1), timeout }),
  queueKey: () => "launch",
  dryRunResult: () => ({ app: "the default program" }),
  async plan({ path }, call) {
    const desktop = await call.desktop();
    const url = /^https?:/i.test(path) ? URL.parse(path) : null;
    if (url) await call.permissions.requireHost(url);
    const address = url?.href ?? SETTINGS_PAGES[Deno.build.os]?.exec(path)?.[0];
    const location = address ?? await call.permissions.path("read", path);
    if (!address && !entryInfo(location)) {
      throw new AgentError({ goal: `open ${quote(path)}`, found: "there is no such file" });
    }
    // The default program may be any program, so starting it needs a grant of its own.
    await call.permissions.launch(desktop.driver.opener);
    return {
      summary: `open ${quote(location, Infinity)} in its default program`,
      async run() {
        const options = {
          command: desktop.driver.opener,
          args: [location],
          cwd: call.cwd,
          env: await call.childEnv(),
          opener: true,
        };
        const { names, pid } = await launch(desktop, call.deadline, options);
        return { app: names[0], pid };
      },
    };
  },
});

type WindowArguments = Partial<TargetArguments>;

function planActivate(args: WindowArguments, call: GuiCall): Promise<Plan<object>> {
  return planOnWindow(args, call, "activate", async (desktop, window) => {
    const activated = await desktop.exclusive(
      call.deadline,
      () => activate(desktop, call.deadline, window, true),
    );
    return activated instanceof NotYet ? activated : windowSummary(activated);
  });
}

async function planClose(args: WindowArguments, call: GuiCall): Promise<Plan<object>> {
  const desktop = await call.desktop();
  const target = targetOf(args);
  const front = await findWindow(desktop, call, target, "close");
  await recordSubject(desktop, call, { target, window: front });
  let windows = [front];
  const closesWholeApp = args.app !== undefined && args.window === undefined;
  if (closesWholeApp) {
    const allWindows = await desktop.windows(call.deadline);
    windows = allWindows.filter((window) => isManaged(window) && window.pid === front.pid);
  }
  return {
    summary: `close ${windows.map(describeWindow).join(", ")}`,
    async run(): Promise<object> {
      for (const window of windows) await closeWindow(desktop, call.deadline, window);
      return {};
    },
  };
}

async function planMoveOrResize(
  args: WindowArguments,
  call: GuiCall,
  change: WindowChange & { kind: "move" | "resize" },
): Promise<Plan<object>> {
  const plan = await planOnWindow(
    args,
    call,
    change.kind,
    async (desktop, window) => windowSummary(await moveOrResize(desktop, call.deadline, window, change)),
  );
  const destination = change.kind === "move" ? `${change.x},${change.y}` : `${change.width}×${change.height}`;
  return { ...plan, summary: `${plan.summary} to ${destination}` };
}

async function planState(
  args: WindowArguments,
  call: GuiCall,
  kind: "minimize" | "maximize" | "restore",
): Promise<Plan<object>> {
  const desktop = await call.desktop();
  const target = targetOf(args);
  const window = await findWindow(desktop, call, target, kind);
  await recordSubject(desktop, call, { target, window });
  return {
    summary: `${kind} ${describeWindow(window)}`,
    run: async () => windowSummary(await setWindowState(desktop, call.deadline, window, kind)),
  };
}

async function planKill(args: WindowArguments, call: GuiCall): Promise<Plan<object>> {
  const desktop = await call.desktop();
  const target = targetOf(args);
  // A program that hangs, or has lost its windows, is still known by its process.
  const pid = args.pid ?? (await findWindow(desktop, call, target, "kill")).pid;
  const program = desktop.shared.launched.get(pid);
  if (!program || program.wasRunning) {
    throw new AgentError({
      goal: `kill ${describeTarget(target)}`,
      found: "this run did not launch it",
      hint: "Use close.",
      toolHint: 'Use the action "close".',
      code: "denied",
    });
  }
  await call.permissions.launch(program.command);
  if (call.subjects) call.subjects[0] = { target: { app: program.name, pid, steps: [] } };
  return {
    summary: `kill ${quote(program.name)}, which loses what it has not saved`,
    async run(): Promise<object> {
      await kill(desktop, call.deadline, pid);
      return {};
    },
  };
}

const coordinate = z.int().min(-32000).max(32000).optional();
const length = z.int().min(1).max(32000).optional();

const windowTool = guiTool.change({
  name: "gui_window",
  description: "Change a window. Closing an app closes all its windows.",
  input: z.strictObject({
    ...scope,
    action: z.enum(["activate", "move", "resize", "close", "minimize", "maximize", "restore", "kill"])
      .describe("what to do"),
    x: coordinate.describe("for move"),
    y: coordinate.describe("for move"),
    width: length.describe("for resize"),
    height: length.describe("for resize"),
  }),
  queueKey,
  async plan({ action, x, y, width, height, ...args }, call): Promise<Plan<object>> {
    if (action === "activate") return await planActivate(args, call);
    if (action === "close") return await planClose(args, call);
    if (action === "kill") return await planKill(args, call);
    if (action !== "move" && action !== "resize") return await planState(args, call, action);
    if (action === "move") {
      if (x === undefined || y === undefined) {
        throw new AgentError({ goal: "move a window", found: "give x and y", code: "usage" });
      }
      return await planMoveOrResize(args, call, { kind: "move", x, y });
    }
    if (width === undefined || height === undefined) {
      throw new AgentError({ goal: "resize a window", found: "give width and height", code: "usage" });
    }
    return await planMoveOrResize(args, call, { kind: "resize", width, height });
  },
});

export const appTools = [launchTool, open, windowTool];
