/** Lists and changes windows through sway's IPC socket. */
import { Buffer } from "node:buffer";
import type { Deadline } from "../../core/deadline.ts";
import type { WindowChange } from "../../core/driver.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { offsetBy, overlap, type Rect } from "../../core/geometry.ts";
import { programOf } from "../linux/processes.ts";
import { Socket } from "./socket.ts";
import type { Surface } from "./surface.ts";

interface Container {
  id: number;
  type: string;
  name: string | null;
  rect: Rect;
  window_rect: Rect;
  deco_rect: Rect;
  focused: boolean;
  fullscreen_mode?: number;
  nodes: Container[];
  floating_nodes: Container[];
  scale?: number;
  visible?: boolean;
  pid?: number;
  app_id?: string | null;
  shell?: string;
  window_properties?: { class?: string };
}

const MAGIC = "i3-ipc";
const HEADER_BYTES = MAGIC.length + 8;
const MESSAGE = { command: 0, tree: 4 } as const;
const TICK_MS = 25;

async function request<T>(deadline: Deadline, path: string, type: number, text = ""): Promise<T> {
  const socket = Socket.open(path);
  try {
    const message = Buffer.alloc(HEADER_BYTES + text.length, MAGIC);
    message.writeUInt32LE(text.length, MAGIC.length);
    message.writeUInt32LE(type, MAGIC.length + 4);
    message.write(text, HEADER_BYTES);
    socket?.write(message);
    let reply = Buffer.alloc(0);
    while (socket?.open) {
      reply = Buffer.concat([reply, await socket.read(Math.min(TICK_MS, deadline.remaining()))]);
      if (reply.length >= HEADER_BYTES && reply.length >= HEADER_BYTES + reply.readUInt32LE(MAGIC.length)) {
        return JSON.parse(reply.toString("utf8", HEADER_BYTES));
      }
      deadline.signal.throwIfAborted();
      if (!deadline.remaining()) throw new NoAnswer("sway does not answer");
    }
    throw new AgentError({
      goal: "reach sway",
      found: `nothing answers at ${path}`,
      hint: "Set SWAYSOCK to this session's socket.",
    });
  } finally {
    socket?.close();
  }
}

function viewsIn(container: Container): Container[] {
  return container.pid === undefined ? container.nodes.flatMap(viewsIn) : [container];
}

function describe(view: Container, workspace: Container, scaled: boolean): Surface {
  const { rect, deco_rect: { height: titleBar }, pid = 0 } = view;
  const bounds = offsetBy(view.window_rect, rect);
  return {
    id: `${view.id}-${pid}`,
    ...programOf(pid, view.app_id ?? view.window_properties?.class),
    title: view.name ?? "",
    kind: "window",
    bounds,
    outer: { ...rect, y: rect.y - titleBar, height: rect.height + titleBar },
    active: view.focused,
    minimized: !view.visible,
    modal: false,
    x11: view.shell === "xwayland",
    hidesMenus: view.shell !== "xwayland",
    scaled,
    // Bars lie outside the workspace, and over whatever reaches under them.
    reachable: view.fullscreen_mode ? bounds : overlap(bounds, workspace.rect),
  };
}

/**
 * Lists the windows, topmost first. Floating windows lie over tiled ones, and the last floating one is on
 * top.
 */
export async function swayWindows(deadline: Deadline, path: string): Promise<Surface[]> {
  const { nodes: outputs } = await request<Container>(deadline, path, MESSAGE.tree);
  const scaled = outputs.some(({ scale = 1 }) => scale !== 1);
  const layer = (containersOf: (workspace: Container) => Container[]): Surface[] =>
    outputs.flatMap(({ nodes }) => nodes).flatMap((workspace) =>
      containersOf(workspace).flatMap(viewsIn).map((view) => describe(view, workspace, scaled))
    );
  return [...layer(({ floating_nodes }) => floating_nodes).reverse(), ...layer(({ nodes }) => nodes)];
}

/**
 * Returns sway's command for a change. sway includes the title bar and borders in positions and sizes. Only
 * numbers are inserted into the command.
 */
function commandFor({ bounds, outer }: Surface, change: WindowChange): string {
  if (change.kind === "move") {
    return `move absolute position ${change.x + outer.x - bounds.x} ${change.y + outer.y - bounds.y}`;
  }
  if (change.kind === "resize") {
    const width = change.width + outer.width - bounds.width;
    const height = change.height + outer.height - bounds.height;
    return `resize set ${width} px ${height} px`;
  }
  if (change.kind === "activate") return "focus";
  if (change.kind === "close") return "kill";
  throw new AgentError({
    goal: `${change.kind} the window`,
    found: "sway has no such state for a window",
    sent: false,
  });
}

export async function changeSwayWindow(
  deadline: Deadline,
  path: string,
  window: Surface,
  change: WindowChange,
): Promise<void> {
  const command = `[con_id=${parseInt(window.id)}] ${commandFor(window, change)}`;
  const [{ error }] = await request<{ error?: string }[]>(deadline, path, MESSAGE.command, command);
  if (error && (change.kind === "move" || change.kind === "resize")) {
    throw new AgentError({
      goal: `${change.kind} the window`,
      found: `sway says "${error}"`,
      hint: "Make it float first.",
    });
  }
}
