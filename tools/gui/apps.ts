import { basename } from "node:path";
import { z } from "zod";
import { AgentError } from "../../core/errors.ts";
import { entryInfo, entryPath, isPath } from "../../core/paths.ts";
import { NotYet } from "../../core/retry.ts";
import { quote } from "../../core/text.ts";
import type { Plan } from "../../core/tool.ts";
import { describeWindow, isManaged } from "../../desktop/desktop.ts";
import { launch } from "../../desktop/launch.ts";
import { activate, close, reshape } from "../../desktop/windows.ts";
import { MODEL_COMMAND_RISK } from "../../runtime/guarded.ts";
import { timeout } from "../timeout.ts";
import { type GuiCall, guiTool, type ProgramCall, toolsOfKind } from "../tool.ts";
import { windowSummary } from "./look.ts";
import { recordSubject } from "./subject.ts";
import { findWindow, planOnWindow, queueKey, scope, targetOf } from "./target.ts";

const launcherTool = toolsOfKind<GuiCall & ProgramCall>({ surface: "desktop", needs: ["app", "run"] });

const launchTool = launcherTool.change({
  name: "gui_launch",
  startsApp: true,
  checksItself: true,
  harmless: true,
  listedArgs: ["timeout"],
  description: "Start a desktop program and wait for its window. It stays open afterwards.",
  input: z.strictObject({ command: z.string().min(1), args: z.array(z.string()).default([]), timeout }),
  queueKey: () => "launch",
  dryRunResult: ({ command }) => ({ app: basename(command) }),
  async plan({ command, args }, call): Promise<Plan<{ app: string; pid: number }>> {
    await call.permissions.launch(command);
    const program = isPath(command) ? entryPath(command, call.cwd) : command;
    return {
      // A person approves the command by this line, so no word of it is cut.
      summary: `launch ${[program, ...args].map((word) => quote(word, Infinity)).join(" ")}`,
      // With arguments, or without a grant as an app, it is a command like any other.
      risk: call.chosenByModel && (args.length > 0 || !call.permissions.allowsApp([basename(command)]))
        ? MODEL_COMMAND_RISK
        : undefined,
      async run() {
        const [desktop, env] = await Promise.all([call.desktop(), call.childEnv()]);
        const window = await launch(desktop, call.deadline, { command: program, args, cwd: call.cwd, env });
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
    const subject = url?.href ?? await call.permissions.path("read", path);
    if (!url && !entryInfo(subject)) {
      throw new AgentError({ goal: `open ${quote(path)}`, found: "there is no such file" });
    }
    // The default program may be any program, so starting it needs a grant of its own.
    await call.permissions.launch(desktop.driver.opener);
    return {
      summary: `open ${quote(subject, Infinity)} in its default program`,
      async run() {
        const options = {
          command: desktop.driver.opener,
          args: [subject],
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

const coordinate = z.int().min(-32000).max(32000).optional();
const length = z.int().min(1).max(32000).optional();

const window = guiTool.change({
  name: "gui_window",
  description:
    "Activate, move (x, y), resize (width, height) or close a window. Closing an app closes all its windows.",
  input: z.strictObject({
    ...scope,
    action: z.enum(["activate", "move", "resize", "close"]),
    x: coordinate,
    y: coordinate,
    width: length,
    height: length,
  }),
  queueKey,
  async plan({ action, x, y, width, height, ...args }, call): Promise<Plan<object>> {
    if (action === "activate") {
      return await planOnWindow(args, call, action, async (desktop, front) => {
        const active = await desktop.exclusive(
          call.deadline,
          () => activate(desktop, call.deadline, front, true),
        );
        return active instanceof NotYet ? active : windowSummary(active);
      });
    }
    if (action === "close") {
      const desktop = await call.desktop();
      const front = await findWindow(desktop, call, targetOf(args), action);
      await recordSubject(desktop, call, { found: targetOf(args), window: front });
      const wholeApp = args.app !== undefined && args.window === undefined;
      const doomed = wholeApp
        ? (await desktop.windows(call.deadline)).filter((other) =>
          isManaged(other) && other.pid === front.pid
        )
        : [front];
      return {
        summary: `close ${doomed.map(describeWindow).join(", ")}`,
        async run(): Promise<object> {
          for (const one of doomed) await close(desktop, call.deadline, one);
          return {};
        },
      };
    }
    const [a, b] = action === "move" ? [x, y] : [width, height];
    if (a === undefined || b === undefined) {
      throw new AgentError({
        goal: `${action} a window`,
        found: `give ${action === "move" ? "x and y" : "width and height"}`,
        code: "usage",
      });
    }
    const change = action === "move" ? { kind: action, x: a, y: b } : { kind: action, width: a, height: b };
    const plan = await planOnWindow(
      args,
      call,
      action,
      async (desktop, front) => windowSummary(await reshape(desktop, call.deadline, front, change)),
    );
    return { ...plan, summary: `${plan.summary} to ${a}${action === "move" ? "," : "×"}${b}` };
  },
});

export const appTools = [launchTool, open, window];
