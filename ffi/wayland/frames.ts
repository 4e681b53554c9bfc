/** Reads the top-level objects of programs. On Wayland they are the only source for dialogs and menus. */
import { Deadline } from "../../core/deadline.ts";
import { AgentError, unlessGone } from "../../core/errors.ts";
import type { Rect } from "../../core/geometry.ts";
import type { App, Reference } from "../atspi/app.ts";
import { CALL, IFACE, PATH } from "../atspi/constants.ts";
import { hasState, type Node, range, readExtents } from "../atspi/node.ts";
import { TreeReader } from "../atspi/tree-reader.ts";
import { processStatus } from "../linux/processes.ts";

/** A top-level accessible object. */
export interface Frame extends Node {
  app: App;
  /** The frame's rectangle in its toolkit's own coordinates, with the shadow if the toolkit includes it. */
  area: Rect;
  /** True if the program is not answering, so that the frame comes from an earlier read. */
  stale?: boolean;
}

/** How long the window list waits for one program. A program that takes longer is skipped until its read ends. */
const LIST_WAIT_MS = 500;
const READ_TIMEOUT_MS = 30_000;

export function isShown(app: App, node: Pick<Node, "states">): boolean {
  return hasState(node, app.toolkit === "gtk4" ? "visible" : "showing") && !hasState(node, "defunct");
}

async function readFrames(deadline: Deadline, app: App): Promise<Frame[]> {
  await app.initialize(deadline);
  const reader = new TreeReader(deadline, app);
  const tops = await app.call<Reference[]>(deadline, PATH.root, CALL.children) ?? [];
  const frames = await Promise.all(tops.map(async ([, path]) => {
    const [node, area] = await Promise.all([reader.readNode(path), readExtents(deadline, app, path)]);
    return node && area && isShown(app, node) ? [{ ...node, app, area }] : [];
  }));
  return frames.flat();
}

export class Frames {
  readonly #last = new WeakMap<App, Frame[]>();
  readonly #unresponsive = new WeakSet<App>();

  /** Returns the program's frames, oldest first. If it does not answer, the last frames are marked `stale`. */
  async list(deadline: Deadline, app: App): Promise<Frame[]> {
    if (!this.#unresponsive.has(app) && !processStatus(app.pid).stopped) {
      const result = await deadline.child(LIST_WAIT_MS).race(this.#tryRead(app));
      if (result === undefined) this.#unresponsive.add(app);
      else if (result !== "failed") {
        this.#last.set(app, result);
        return result;
      }
    }
    return this.#last.get(app)?.map((frame) => ({ ...frame, stale: true })) ?? [];
  }

  /** Reads with a deadline of its own, so that the read goes on after `list` has stopped waiting for it. */
  async #tryRead(app: App): Promise<Frame[] | "failed"> {
    try {
      return await readFrames(new Deadline(READ_TIMEOUT_MS), app);
    } catch (error) {
      if (!(error instanceof AgentError)) throw error;
      return app.open ? "failed" : [];
    } finally {
      this.#unresponsive.delete(app);
    }
  }
}

/** Closes a window through its GTK 4 action. Returns false if the window has no such action. */
export async function closeFrame(deadline: Deadline, { app, path }: Frame): Promise<boolean> {
  const count = await app.getProperty<number>(deadline, path, IFACE.action, "NActions") ?? 0;
  const names = await Promise.all(
    range(0, count).map((n) => app.call(deadline, path, CALL.actionName, ["i", n])),
  );
  const index = names.indexOf("window.close");
  if (index < 0) return false;
  await unlessGone(app.call(deadline, path, CALL.doAction, ["i", index]));
  return true;
}
