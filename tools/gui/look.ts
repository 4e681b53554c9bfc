/** The tool with which Deskhand looks at the screen before and after a model's action. */
import { z } from "zod";
import type { WindowInfo } from "../../core/driver.ts";
import { hasCode } from "../../core/errors.ts";
import { type Desktop, isManaged, isNamed } from "../../desktop/desktop.ts";
import type { SeenWindow } from "../../desktop/screen-changes.ts";
import { linesOf } from "../../desktop/snapshot-lines.ts";
import { snapshotOf } from "../../desktop/snapshot.ts";
import { timeout } from "../timeout.ts";
import { type GuiCall, guiTool } from "../tool.ts";

const aim = z.object({
  app: z.string().optional(),
  ref: z.string().optional(),
  window: z.string().optional(),
});

/** The windows that an action with these arguments may be meant for. Without any, it is the active window. */
function windowsAimedAt(
  { refs }: Desktop,
  windows: WindowInfo[],
  { app, ref, window }: z.output<typeof aim>,
): WindowInfo[] {
  if (ref !== undefined) return windows.filter(({ id }) => id === refs.get(ref)?.window);
  if (app !== undefined) return windows.filter((candidate) => isNamed(candidate, app));
  const named = windows.filter(({ title, active }) => window === undefined ? active : title === window);
  return named.length ? named : windows.slice(0, 1);
}

async function readLines(desktop: Desktop, call: GuiCall, window: WindowInfo): Promise<SeenWindow["lines"]> {
  try {
    const snapshot = await snapshotOf(desktop, call.deadline, window, {});
    return linesOf([snapshot]);
  } catch (error) {
    if (hasCode(error, "stopped")) throw error;
    return "unreadable";
  }
}

export const look = guiTool.read({
  name: "gui_look",
  description: "List the granted windows as data, with the snapshots of some of them.",
  unlisted: true,
  privateResult: true,
  input: z.strictObject({
    aim: aim.optional().describe("read the programs that these arguments of an action name"),
    pids: z.array(z.int()).default([]).describe("read these programs"),
    except: z.array(z.int()).default([]).describe("but not these"),
    known: z.array(z.string()).optional().describe("read every window whose id is not among these"),
    timeout,
  }),
  async run({ aim, pids, except, known }, call): Promise<SeenWindow[]> {
    if (!call.permissions.grantsAny("app")) await call.permissions.require("app");
    const desktop = await call.desktop();
    const windows = (await desktop.windows(call.deadline)).filter((window) =>
      isManaged(window) && call.permissions.allowsApp(window.names)
    );
    const programOf = ({ pid, mainPid }: WindowInfo): number => mainPid ?? pid;
    const programs = new Set([...pids, ...aim ? windowsAimedAt(desktop, windows, aim).map(programOf) : []]);
    for (const pid of except) programs.delete(pid);
    return await Promise.all(windows.map(async (window) => {
      const { id, names: [app], title, kind, modal } = window;
      const isWanted = programs.has(programOf(window)) || known && !known.includes(id);
      const lines = isWanted ? await readLines(desktop, call, window) : undefined;
      return { id, pid: programOf(window), app, title, kind, modal, lines };
    }));
  },
});
