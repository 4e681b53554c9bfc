/** Looks at windows for the page, and names their elements as a script would. */
import { z } from "zod";
import { contextFor, NotYet } from "../base/context.ts";
import { AgentError, messageOf } from "../base/errors.ts";
import { describeElement, locate, locateAll } from "../desktop/locate.ts";
import type { SnapshotNode } from "../desktop/snapshot.ts";
import { locatorCode, method } from "../replay/code.ts";
import { subjectOf } from "../tools/gui-subject.ts";
import { openSession, type Session } from "../tools/session.ts";
import { action, type Actions, optionsUnder, type Setting } from "./action.ts";
import { openConfig } from "./config-file.ts";

const LOOK_MS = 10_000;
const chosenWindow = z.object({ app: z.string(), pid: z.int(), title: z.string() });

async function look(session: Session, { app, pid, title }: z.output<typeof chosenWindow>): Promise<object> {
  const target = { app, pid, window: { regex: `^${RegExp.escape(title)}$` }, timeout: LOOK_MS };
  const open = await session.call<z.output<typeof chosenWindow>[]>("gui_windows", {});
  const { length } = open.filter((other) => other.pid === pid && other.title === title);
  if (length !== 1) {
    const found = length
      ? "its program has another of the same title. Close one"
      : "it is closed, renamed or denied. Refresh the list";
    throw new AgentError(`Cannot inspect that window: ${found}.`);
  }
  // First, as it may raise the window. A tree is of use without a picture too.
  const picture = await session.call<{ bytes: Uint8Array }>("gui_screenshot", target).then(
    ({ bytes, ...place }) => ({ ...place, png: bytes.toBase64() }),
    (error) => ({ missing: messageOf(error) }),
  );
  const [tree] = await session.call<SnapshotNode[]>("gui_snapshot", { ...target, json: true });
  return { picture, tree, code: `agent${method("app", app)}${method("window", title)}` };
}

/** The locator is tried as a script would use it, which knows no process id. */
async function locatorOf(session: Session, ref: string): Promise<object> {
  const [desktop, context] = [await session.desktop(), contextFor(LOOK_MS, session.signal)];
  const match = await locate(desktop, context, { steps: [{ ref }] });
  if (match instanceof NotYet) throw new AgentError("Cannot name that element: it is gone. Refresh.", "gone");
  const { target: { app, window, steps } } = await subjectOf(desktop, context, match);
  if (steps.length === 0) {
    throw new AgentError(
      `Cannot name ${describeElement(match.element)}: only its picture tells it apart. Use getByImage.`,
    );
  }
  const found = await locateAll(desktop, context, { app, window, steps });
  const exact = !(found instanceof NotYet) && found.length === 1 &&
    (match.element.seen ? found[0].window.id === match.window.id : found[0].element.id === match.element.id);
  return {
    code: `agent${method("app", app)}${window === undefined ? "" : method("window", window)}${
      locatorCode(steps)
    }`,
    caution: exact
      ? undefined
      : "Right now this does not find that element alone. Close the program's dialogs and other copies.",
  };
}

/** Its session lasts, since refs do not outlive it, until the config's permissions change. */
export class Inspector implements AsyncDisposable {
  #session?: Session;
  #rules?: string;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(readonly setting: Setting) {}

  readonly actions: Actions = {
    windows: () => this.#inTurn((session) => session.call("gui_windows", {})),
    "windows/look": action(chosenWindow, (window) => this.#inTurn((session) => look(session, window))),
    "windows/locator": action(
      z.object({ ref: z.string() }),
      ({ ref }) => this.#inTurn((session) => locatorOf(session, ref)),
    ),
  };

  #inTurn(work: (session: Session) => Promise<unknown>): Promise<unknown> {
    return this.#turn = this.#turn.catch(() => {}).then(async () => {
      const options = optionsUnder((await openConfig(this.setting)).config, this.setting);
      const rules = JSON.stringify(options.permissions);
      if (!this.#session || this.#session.signal.aborted || rules !== this.#rules) {
        await this.#session?.close();
        this.setting.signal.throwIfAborted();
        [this.#session, this.#rules] = [openSession(options), rules];
        // Not by name, which would open a guarded program.
        this.#session.permissions.grant("app");
      }
      return await work(this.#session);
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#session?.close();
  }
}
