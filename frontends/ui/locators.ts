/** Names the inspector's elements as a script would. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants } from "../../core/element.ts";
import { AgentError, hasCode } from "../../core/errors.ts";
import { NotYet } from "../../core/retry.ts";
import type { Target } from "../../core/target.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { locate, locateAll } from "../../desktop/locate.ts";
import { scopeFor, stepsFor } from "../../desktop/naming.ts";
import { treeWithOcr } from "../../desktop/vision/ocr-tree.ts";
import { subjectOf } from "../../tools/gui/subject.ts";
import { locatorCode, method } from "../replay/code.ts";

const CAUTION =
  "Right now this does not find that element alone. Close the program's dialogs and other copies.";

export function codeOf({ app, window, steps }: Target): string {
  const scope = window === undefined ? "" : method("window", window);
  return `agent${method("app", app)}${scope}${locatorCode(steps)}`;
}

/** By ref. What is read from pixels is named at once, as the browser will cover it by the time it is picked. */
export async function seenLocators(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
): Promise<Record<string, { code: string; caution?: string }>> {
  const { tree } = await treeWithOcr(desktop, deadline, window);
  const scope = await scopeFor(desktop, deadline, { window });
  const copies = (await desktop.windows(deadline)).some(({ pid, names }) =>
    pid !== window.pid && names[0] === scope.app
  );
  return Object.fromEntries(
    descendants(tree).filter(({ foundBy: seen }) => seen).map((element) => [
      desktop.refs.issue(window.id, element),
      { code: codeOf({ ...scope, steps: stepsFor(tree, element) }), caution: copies ? CAUTION : undefined },
    ]),
  );
}

/** The locator is tried as a script would use it, which knows no process id. */
export async function locatorOf(desktop: Desktop, deadline: Deadline, ref: string): Promise<object> {
  const gone = new AgentError({
    goal: "name that element",
    found: "the window has changed",
    hint: "Inspect it again.",
    code: "gone",
  });
  const match = await locate(desktop, deadline, { steps: [{ ref }] })
    .catch((error) => Promise.reject(hasCode(error, "gone") ? gone : error));
  if (match instanceof NotYet) throw gone;
  const { target: { app, window, steps } } = await subjectOf(desktop, deadline, match);
  if (steps.length === 0) throw gone;
  const found = await locateAll(desktop, deadline, { app, window, steps });
  const exact = !(found instanceof NotYet) && found.length === 1 && found[0].element.id === match.element.id;
  return { code: codeOf({ app, window, steps }), caution: exact ? undefined : CAUTION };
}
