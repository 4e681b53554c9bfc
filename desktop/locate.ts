/** Finds the elements that a target describes: chooses the windows, and follows the target's steps in them. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { AgentError } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import { describeStep, describeTarget, type Step, type Target } from "../core/target.ts";
import { quote } from "../core/text.ts";
import { type Desktop, findBlockingDialog } from "./desktop.ts";
import { describeMatch, type Match } from "./match.ts";
import { searchStep } from "./step-search.ts";
import { readWholeTree } from "./tree.ts";

/** With `allowModel`, a model may be asked for a name that OCR cannot read. */
type Query = Target & { allowModel?: boolean };

const MAX_LISTED_MATCHES = 8;

async function followSteps(
  desktop: Desktop,
  deadline: Deadline,
  { steps, allowModel }: Query,
  windows: WindowInfo[],
): Promise<Match[] | NotYet> {
  let matches: Match[] = await Promise.all(
    windows.map(async (window) => ({ window, element: await readWholeTree(desktop, deadline, window) })),
  );
  const roots = new Map(matches.map(({ window, element }) => [window.id, element]));
  let scopesAreWindows = true;
  for (const step of steps) {
    // A step that holds only `nth` has an empty description, and picks among the matches so far.
    if (describeStep(step)) {
      const result = await searchStep(
        { desktop, deadline, scopes: matches, scopesAreWindows, allowModel },
        step,
      );
      if (result instanceof NotYet) return result;
      matches = result;
      scopesAreWindows = false;
    }
    if (step.nth === undefined) continue;
    const picked = matches.at(step.nth);
    if (!picked) return new NotYet(`only ${matches.length} match, and nth counts from 0`);
    matches = [picked];
  }
  return matches.map((match) => ({ ...match, root: roots.get(match.window.id) }));
}

/** Follows steps that start with a ref. A ref whose element is gone is revoked, and throws. */
async function searchFromRef(
  desktop: Desktop,
  deadline: Deadline,
  steps: Step[],
  allWindows: WindowInfo[],
): Promise<Match[] | NotYet> {
  const ref = steps[0].ref!;
  const window = allWindows.find(({ id }) => id === desktop.refs.get(ref)?.window);
  if (window) {
    await desktop.grants.app(window.names);
    const refMatches = await followSteps(desktop, deadline, { steps: [{ ref }] }, [window]);
    if (!(refMatches instanceof NotYet)) {
      const matches = await followSteps(desktop, deadline, { steps }, [window]);
      if (desktop.refs.isInSameRow(ref)) return matches;
    }
  }
  desktop.refs.revoke(ref);
  throw new AgentError({
    goal: `find ref ${quote(ref)}`,
    found: "its element or its row is gone or has changed, or no snapshot of this run showed it",
    hint: "Take a new snapshot.",
    code: "gone",
  });
}

/** Searches the windows that take input, and only after a miss those behind a modal dialog. */
async function searchWindows(
  desktop: Desktop,
  deadline: Deadline,
  query: Query,
  allWindows: WindowInfo[],
): Promise<Match[] | NotYet> {
  const windows = await desktop.matchingWindows(query, allWindows);
  if (windows instanceof NotYet) return windows;
  const { free = [], blocked = [] } = Object.groupBy(
    windows,
    (window) => findBlockingDialog(window, allWindows) ? "blocked" : "free",
  );
  if (!free.length) return await followSteps(desktop, deadline, query, blocked);
  const inFree = await followSteps(desktop, deadline, query, free);
  if (!(inFree instanceof NotYet) || !blocked.length) return inFree;
  const inBlocked = await followSteps(desktop, deadline, query, blocked);
  return inBlocked instanceof NotYet ? inFree : inBlocked;
}

async function findMatches(
  desktop: Desktop,
  deadline: Deadline,
  query: Query,
  allWindows: WindowInfo[],
): Promise<Match[] | NotYet> {
  const [{ ref } = {}] = query.steps;
  if (ref !== undefined) return await searchFromRef(desktop, deadline, query.steps, allWindows);
  return await searchWindows(desktop, deadline, query, allWindows);
}

function findBlocker({ element, window }: Match, allWindows: WindowInfo[]): WindowInfo | undefined {
  const modalDialog = findBlockingDialog(window, allWindows);
  if (modalDialog || !element.foundBy) return modalDialog;
  // A program without a tree may not report that its dialog is modal, and would swallow the click.
  return allWindows.find(({ kind, owner, minimized }) =>
    kind === "dialog" && owner === window.id && !minimized
  );
}

/** Returns at least one match. An element behind a modal dialog counts only if nothing else matches. */
export async function locateAll(
  desktop: Desktop,
  deadline: Deadline,
  query: Query,
): Promise<Match[] | NotYet> {
  const allWindows = await desktop.windows(deadline);
  const result = await findMatches(desktop, deadline, query, allWindows);
  if (result instanceof NotYet) return result;
  const matches = result.map((match) => ({ ...match, blocker: findBlocker(match, allWindows) }));
  const unblocked = matches.filter(({ blocker }) => !blocker);
  return unblocked.length ? unblocked : matches;
}

/** Returns the only match, and throws if there are several. */
export async function locate(desktop: Desktop, deadline: Deadline, query: Query): Promise<Match | NotYet> {
  const matches = await locateAll(desktop, deadline, query);
  if (matches instanceof NotYet) return matches;
  if (matches.length === 1) return matches[0];
  const lines = matches.slice(0, MAX_LISTED_MATCHES).map((match, index) =>
    `  ${index}: ${describeMatch(match)}`
  );
  if (matches.length > MAX_LISTED_MATCHES) lines.push(`  and ${matches.length - MAX_LISTED_MATCHES} more`);
  throw new AgentError({
    goal: `tell which ${describeTarget(query)} is meant`,
    found: `${matches.length} match`,
    hint: "Narrow it by name, window or container, or pick one with nth.",
    details: lines.join("\n"),
  });
}
