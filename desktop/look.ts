/** Reads the granted windows before and after a model's action. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { hasCode } from "../core/errors.ts";
import { type Desktop, isManaged, isNamed } from "./desktop.ts";
import type { SeenWindow } from "./screen-changes.ts";
import { linesOf } from "./snapshot-lines.ts";
import { snapshotOf } from "./snapshot.ts";

/** The arguments of an action that say which program it is for. */
export interface Aim {
  app?: string;
  ref?: string;
  window?: string;
}

/** The windows whose elements are to be read. All others are only listed. */
export interface Look {
  /** The programs that an action with these arguments is for. */
  aim?: Aim;
  /** The programs with these process ids. */
  pids?: number[];
  /** The programs to leave out, although `aim` or `pids` names them. */
  except?: number[];
  /** Every window whose id is not among these. */
  known?: string[];
}

/** The windows that an action with these arguments may be meant for. Without any, it is the active window. */
function windowsAimedAt({ refs }: Desktop, windows: WindowInfo[], { app, ref, window }: Aim): WindowInfo[] {
  if (ref !== undefined) return windows.filter(({ id }) => id === refs.get(ref)?.window);
  if (app !== undefined) return windows.filter((candidate) => isNamed(candidate, app));
  const named = windows.filter(({ title, active }) => window === undefined ? active : title === window);
  return named.length ? named : windows.slice(0, 1);
}

async function readLines(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
): Promise<SeenWindow["lines"]> {
  try {
    return linesOf([await snapshotOf(desktop, deadline, window, {})]);
  } catch (error) {
    if (hasCode(error, "stopped")) throw error;
    return "unreadable";
  }
}

export async function lookAtWindows(
  desktop: Desktop,
  deadline: Deadline,
  { aim, pids = [], except = [], known }: Look,
): Promise<SeenWindow[]> {
  const windows = (await desktop.windows(deadline)).filter((window) =>
    isManaged(window) && desktop.grants.allowsApp(window.names)
  );
  const programOf = ({ pid, mainPid }: WindowInfo): number => mainPid ?? pid;
  const programs = new Set([...pids, ...aim ? windowsAimedAt(desktop, windows, aim).map(programOf) : []]);
  for (const pid of except) programs.delete(pid);
  return await Promise.all(windows.map(async (window) => {
    const { id, names: [app], title, kind, modal } = window;
    const isWanted = programs.has(programOf(window)) || known && !known.includes(id);
    const lines = isWanted ? await readLines(desktop, deadline, window) : undefined;
    return { id, pid: programOf(window), app, title, kind, modal, lines };
  }));
}
