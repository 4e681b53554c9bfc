/** Looks at windows for the page. */
import { z } from "zod";
import { Deadline } from "../../core/deadline.ts";
import { AgentError, messageOf } from "../../core/errors.ts";
import type { SnapshotNode } from "../../desktop/snapshot.ts";
import { activate } from "../../desktop/windows.ts";
import { openSession, type Session } from "../../session/session.ts";
import { action, type Actions, optionsUnder, type Setting } from "./action.ts";
import { openConfig } from "./config-file.ts";
import { codeOf, locatorOf, seenLocators } from "./locators.ts";

const LOOK_MS = 10_000;
const chosenWindow = z.object({ app: z.string(), pid: z.int(), title: z.string() });

function briefly({ signal }: Session): Deadline {
  return new Deadline(LOOK_MS, signal);
}

function holdsSeen({ seen, children }: SnapshotNode): boolean {
  return Boolean(seen) || children.some(holdsSeen);
}

async function look(session: Session, { app, pid, title }: z.output<typeof chosenWindow>): Promise<object> {
  const target = { app, pid, window: { regex: `^${RegExp.escape(title)}$` }, timeout: LOOK_MS };
  const open = await session.call("gui_windows", {});
  const { length } = open.filter((other) => other.pid === pid && other.title === title);
  if (length !== 1) {
    const found = length
      ? "its program has another of the same title. Close one"
      : "it is closed, renamed or denied. Refresh the list";
    throw new AgentError({ goal: "inspect that window", found });
  }
  const desktop = (await session.desktop()).forCall({ grants: session.permissions });
  const before = await desktop.windows(briefly(session));
  const window = before.find((other) => other.pid === pid && other.title === title);
  // First, as it may raise the window. A tree is of use without a picture too.
  const picture = await session.call("gui_screenshot", target).then(
    ({ bytes, ...place }) => ({ ...place, png: bytes.toBase64() }),
    (error) => ({ missing: messageOf(error) }),
  );
  const [tree] = await session.call("gui_snapshot", { ...target, json: true });
  const named = window && holdsSeen(tree) ? await seenLocators(desktop, briefly(session), window) : {};
  // The browser gets back the focus that the raised window took.
  const [front, now] = [before, await desktop.windows(briefly(session))].map((all) =>
    all.find(({ active }) => active)
  );
  if (front && now?.id === window?.id) await activate(desktop, briefly(session), front);
  return { picture, tree, named, code: codeOf({ app, window: title, steps: [] }) };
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
      ({ ref }) =>
        this.#inTurn(async (session) => {
          // A dry run raises no window, which would take the keys that the user means for the page.
          const desktop = (await session.desktop()).forCall({ grants: session.permissions, dryRun: true });
          return await locatorOf(desktop, briefly(session), ref);
        }),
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
