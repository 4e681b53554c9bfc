/** The actions of the Inspect page: list the windows, read one, and make an element's locator. */
import { z } from "zod";
import { Deadline } from "../../core/deadline.ts";
import { AgentError, messageOf } from "../../core/errors.ts";
import type { SnapshotNode } from "../../desktop/snapshot.ts";
import { activate } from "../../desktop/windows.ts";
import { openSession, type Session } from "../../session/session.ts";
import { action, type Actions, optionsWithConfig, type PageContext } from "./action.ts";
import { openConfig } from "./config-file.ts";
import { locatorOf, targetCode, visionLocators } from "./locators.ts";

const READ_TIMEOUT_MS = 10_000;
const chosenWindow = z.object({ app: z.string(), pid: z.int(), title: z.string() });

function readDeadline({ signal }: Session): Deadline {
  return new Deadline(READ_TIMEOUT_MS, signal);
}

function hasVisionNodes({ seen, children }: SnapshotNode): boolean {
  return Boolean(seen) || children.some(hasVisionNodes);
}

async function inspectWindow(
  session: Session,
  { app, pid, title }: z.output<typeof chosenWindow>,
): Promise<object> {
  const target = { app, pid, window: { regex: `^${RegExp.escape(title)}$` }, timeout: READ_TIMEOUT_MS };
  const open = await session.call("gui_windows", {});
  const { length } = open.filter((other) => other.pid === pid && other.title === title);
  if (length !== 1) {
    const goal = "inspect that window";
    if (length === 0) {
      throw new AgentError({ goal, found: "it is closed, renamed or denied", hint: "Refresh the list." });
    }
    throw new AgentError({ goal, found: "its program has another of the same title", hint: "Close one." });
  }
  const desktop = (await session.desktop()).forCall({ grants: session.permissions });
  const before = await desktop.windows(readDeadline(session));
  const window = before.find((other) => other.pid === pid && other.title === title);
  // The screenshot comes first, as taking it may raise the window.
  let picture: object;
  try {
    const { bytes, ...area } = await session.call("gui_screenshot", target);
    picture = { ...area, png: bytes.toBase64() };
  } catch (error) {
    // The tree is of use without a picture too.
    picture = { missing: messageOf(error) };
  }
  const [tree] = await session.call("gui_snapshot", { ...target, json: true });
  const locatorsByRef = window && hasVisionNodes(tree)
    ? await visionLocators(desktop, readDeadline(session), window)
    : {};
  // The browser gets back the focus that the raised window took.
  const after = await desktop.windows(readDeadline(session));
  const activeBefore = before.find(({ active }) => active);
  const activeAfter = after.find(({ active }) => active);
  if (activeBefore && activeAfter?.id === window?.id) {
    await activate(desktop, readDeadline(session), activeBefore);
  }
  return { picture, tree, locatorsByRef, code: targetCode({ app, window: title, steps: [] }) };
}

/**
 * Keeps one session for all requests, because refs do not outlive their session. The session is replaced when
 * the config's permissions change.
 */
export class Inspector implements AsyncDisposable {
  #session?: Session;
  #rules?: string;
  #lastRequest: Promise<unknown> = Promise.resolve();

  constructor(readonly context: PageContext) {}

  readonly actions: Actions = {
    windows: () => this.#enqueue((session) => session.call("gui_windows", {})),
    "windows/inspect": action(
      chosenWindow,
      (window) => this.#enqueue((session) => inspectWindow(session, window)),
    ),
    "windows/locator": action(
      z.object({ ref: z.string() }),
      ({ ref }, signal) =>
        this.#enqueue(async (session) => {
          // The user may have picked another element while this request waited for its turn.
          signal.throwIfAborted();
          // A dry run raises no window, which would take the keys that the user means for the page.
          const desktop = (await session.desktop()).forCall({ grants: session.permissions, dryRun: true });
          return await locatorOf(desktop, readDeadline(session), ref);
        }),
    ),
  };

  /** Returns every name that the running programs go by, also those of the programs that are denied. */
  appNames(): Promise<string[]> {
    return this.#enqueue(async (session) => {
      const { driver } = await session.desktop();
      return (await driver.windows(readDeadline(session))).flatMap(({ names }) => names);
    });
  }

  /** Runs one request at a time, whether or not the one before it failed. */
  #enqueue<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const request = this.#lastRequest.catch(() => {}).then(async () =>
      await work(await this.#currentSession())
    );
    this.#lastRequest = request;
    return request;
  }

  async #currentSession(): Promise<Session> {
    const { config } = await openConfig(this.context);
    const options = optionsWithConfig(config, this.context);
    const rules = JSON.stringify(options.permissions);
    if (this.#session && !this.#session.signal.aborted && rules === this.#rules) return this.#session;
    await this.#session?.close();
    this.context.signal.throwIfAborted();
    this.#session = openSession(options);
    this.#rules = rules;
    // All apps are granted at once, because a grant by name would give access to a guarded program.
    this.#session.permissions.grant("app");
    return this.#session;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#session?.close();
  }
}
