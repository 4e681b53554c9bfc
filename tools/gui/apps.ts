import { basename } from "node:path";
import { z } from "zod";
import { NotYet } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { entryInfo, entryPath, isPath } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { changeTool, type Tool } from "../../core/tool.ts";
import { describeWindow, isManaged } from "../../desktop/desktop.ts";
import { launch } from "../../desktop/launch.ts";
import { activate, close, reshape } from "../../desktop/windows.ts";
import { timeout } from "../timeout.ts";
import { windowSummary } from "./look.ts";
import { remember } from "./subject.ts";
import { findWindow, lane, planOnWindow, scope, targetOf } from "./target.ts";

const launchTool = changeTool({
  name: "gui_launch",
  description: "Start a desktop program and wait for its window. It stays open afterwards.",
  input: z.strictObject({ command: z.string().min(1), args: z.array(z.string()).default([]), timeout }),
  lane: () => "launch",
  assumed: ({ command }) => ({ app: basename(command) }),
  async plan({ command, args }, call) {
    await call.permissions.launch(command);
    const program = isPath(command) ? entryPath(command, call.cwd) : command;
    return {
      summary: `launch ${[program, ...args].map((word) => quote(word)).join(" ")}`,
      // With arguments, or without a grant as an app, it is a command like any other.
      risk: call.untrusted && (args.length > 0 || !call.permissions.allowsApp([basename(command)]))
        ? "a model chose this command"
        : undefined,
      async run() {
        const [desktop, env] = await Promise.all([call.desktop(), call.childEnv()]);
        const window = await launch(desktop, call, { command: program, args, cwd: call.cwd, env });
        return call.permissions.allowsApp(window.names)
          ? windowSummary(window)
          : { app: window.names[0], pid: window.pid };
      },
    };
  },
});

const open = changeTool({
  name: "gui_open",
  description: "Open a file, folder or web address in the user's default program, and wait for its window.",
  unlisted: true,
  input: z.strictObject({ path: z.string().min(1), timeout }),
  lane: () => "launch",
  assumed: () => ({ app: "the default program" }),
  async plan({ path }, call) {
    const desktop = await call.desktop();
    const url = /^https?:/i.test(path) ? URL.parse(path) : null;
    if (url) {
      await call.permissions.require(
        "net",
        `${url.hostname}:${url.port || (url.protocol === "http:" ? 80 : 443)}`,
      );
    }
    const subject = url?.href ?? await call.permissions.path("read", path);
    if (!url && !entryInfo(subject)) {
      throw new AgentError(`Cannot open ${quote(path)}: there is no such file.`);
    }
    // The default program may be any program, so starting it needs a grant of its own.
    await call.permissions.launch(desktop.driver.opener);
    return {
      summary: `open ${quote(subject)} in its default program`,
      async run() {
        const options = {
          command: desktop.driver.opener,
          args: [subject],
          cwd: call.cwd,
          env: await call.childEnv(),
          opener: true,
        };
        const { names, pid } = await launch(desktop, call, options);
        return { app: names[0], pid };
      },
    };
  },
});

const coordinate = z.int().min(-32000).max(32000).optional();
const length = z.int().min(1).max(32000).optional();

const window = changeTool({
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
  lane,
  async plan({ action, x, y, width, height, ...args }, call) {
    if (action === "activate") {
      return await planOnWindow(args, call, action, async (desktop, front) => {
        const active = await desktop.exclusive(call, () => activate(desktop, call, front, true));
        return active instanceof NotYet ? active : windowSummary(active);
      });
    }
    if (action === "close") {
      const desktop = await call.desktop();
      const front = await findWindow(desktop, call, targetOf(args), action);
      await remember(desktop, call, { found: targetOf(args), window: front });
      const wholeApp = args.app !== undefined && args.window === undefined;
      const doomed = wholeApp
        ? (await desktop.windows(call)).filter((other) => isManaged(other) && other.pid === front.pid)
        : [front];
      return {
        summary: `close ${doomed.map(describeWindow).join(", ")}`,
        async run(): Promise<object> {
          for (const one of doomed) await close(desktop, call, one);
          return {};
        },
      };
    }
    const [a, b] = action === "move" ? [x, y] : [width, height];
    if (a === undefined || b === undefined) {
      throw new AgentError(
        `Cannot ${action} a window: give ${action === "move" ? "x and y" : "width and height"}.`,
        "usage",
      );
    }
    const change = action === "move" ? { kind: action, x: a, y: b } : { kind: action, width: a, height: b };
    const plan = await planOnWindow(
      args,
      call,
      action,
      async (desktop, front) => windowSummary(await reshape(desktop, call, front, change)),
    );
    return { ...plan, summary: `${plan.summary} to ${a}${action === "move" ? "," : "×"}${b}` };
  },
});

export const appTools: Tool[] = [launchTool, open, window];
