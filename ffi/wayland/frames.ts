/** What programs say of their own windows. On Wayland nobody else tells of dialogs and menus. */
import { Deadline } from "../../core/deadline.ts";
import { AgentError, unlessGone } from "../../core/errors.ts";
import type { Rect } from "../../core/geometry.ts";
import type { App, Reference } from "../atspi/app.ts";
import { CALL, IFACE, PATH } from "../atspi/constants.ts";
import { extents, has, type Node } from "../atspi/node.ts";
import { range, TreeReader } from "../atspi/tree-reader.ts";
import { processStatus } from "../linux/processes.ts";

/** A top-level accessible object. */
export interface Frame extends Node {
  app: App;
  /** In its toolkit's own coordinates, and with its shadow if that toolkit counts it in. */
  area: Rect;
  /** Its program does not answer now, so this is what it said earlier. */
  stale?: boolean;
}

/** How long one program may hold up the list of all windows. It does so once. */
const ANSWER_MS = 500;
const PATIENCE_MS = 30_000;

export function isShown(app: App, node: Pick<Node, "states">): boolean {
  return has(node, app.toolkit === "gtk4" ? "visible" : "showing") && !has(node, "defunct");
}

async function read(deadline: Deadline, app: App): Promise<Frame[]> {
  await app.introduce(deadline);
  const reader = new TreeReader(deadline, app);
  const tops = await app.ask<Reference[]>(deadline, PATH.root, CALL.children) ?? [];
  const frames = await Promise.all(tops.map(async ([, path]) => {
    const [node, area] = await Promise.all([reader.node(path), extents(deadline, app, path)]);
    return node && area && isShown(app, node) ? [{ ...node, app, area }] : [];
  }));
  return frames.flat();
}

export class Frames {
  readonly #last = new WeakMap<App, Frame[]>();
  readonly #silent = new WeakSet<App>();

  /** Oldest first. */
  async of(deadline: Deadline, app: App): Promise<Frame[]> {
    if (!this.#silent.has(app) && !processStatus(app.pid).stopped) {
      const reading = read(new Deadline(PATIENCE_MS), app).catch((error) => {
        if (!(error instanceof AgentError)) throw error;
        return app.open ? undefined : [];
      }).finally(() => this.#silent.delete(app));
      const frames = await deadline.child(ANSWER_MS).race(reading.then((frames) => ({ frames })));
      if (!frames) this.#silent.add(app);
      if (frames?.frames) return this.#last.set(app, frames.frames).get(app)!;
    }
    return this.#last.get(app)?.map((frame) => ({ ...frame, stale: true })) ?? [];
  }
}

/** Asks a window to close through the action that GTK 4 gives it. False if it has none. */
export async function closeFrame(deadline: Deadline, { app, path }: Frame): Promise<boolean> {
  const count = await app.get<number>(deadline, path, IFACE.action, "NActions") ?? 0;
  const names = await Promise.all(
    range(0, count).map((n) => app.ask(deadline, path, CALL.actionName, ["i", n])),
  );
  const index = names.indexOf("window.close");
  if (index >= 0) await unlessGone(app.ask(deadline, path, CALL.doAction, ["i", index]));
  return index >= 0;
}
