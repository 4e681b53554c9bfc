/** Makes the locator code by which a script would find an element of the inspector. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants } from "../../core/element.ts";
import { AgentError, unlessGone } from "../../core/errors.ts";
import { NotYet } from "../../core/retry.ts";
import type { Target } from "../../core/target.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { locate, locateAll } from "../../desktop/locate.ts";
import { stepsFor, windowTargetFor } from "../../desktop/naming.ts";
import { treeWithOcr } from "../../desktop/vision/ocr-tree.ts";
import { subjectOf } from "../../tools/gui/subject.ts";
import { locatorCode, method, patternCode } from "../replay/code.ts";

const CAUTION =
  "Right now this does not find that element alone. Close the program's dialogs and other copies.";

export function targetCode({ app, window, steps }: Target): string {
  const scope = window === undefined ? "" : method("window", patternCode(window));
  const program = `agent${method("app", app)}`;
  return `${program}${scope}${locatorCode(steps, program)}`;
}

/**
 * Returns, by ref, the locators of the elements that were found by vision. They are made at once, because the
 * browser will cover the window by the time the user picks one.
 */
export async function visionLocators(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
): Promise<Record<string, { code: string; caution?: string }>> {
  const { tree } = await treeWithOcr(desktop, deadline, window);
  const scope = await windowTargetFor(desktop, deadline, { window });
  const hasOtherCopies = (await desktop.windows(deadline)).some(({ pid, names }) =>
    pid !== window.pid && names[0] === scope.app
  );
  return Object.fromEntries(
    descendants(tree).filter(({ foundBy }) => foundBy).map((element) => [
      desktop.refs.issue(window.id, element),
      {
        code: targetCode({ ...scope, steps: stepsFor(tree, element) }),
        caution: hasOtherCopies ? CAUTION : undefined,
      },
    ]),
  );
}

/**
 * Returns the element's locator, with a caution unless it finds that element alone. The locator is tried
 * without a process id, as a script would use it.
 */
export async function locatorOf(desktop: Desktop, deadline: Deadline, ref: string): Promise<object> {
  const gone = new AgentError({
    goal: "name that element",
    found: "the window has changed",
    hint: "Inspect it again.",
    code: "gone",
  });
  const match = await unlessGone(locate(desktop, deadline, { steps: [{ ref }] }));
  if (!match || match instanceof NotYet) throw gone;
  const { target: { app, window, steps } } = await subjectOf(desktop, deadline, match);
  if (steps.length === 0) throw gone;
  const matches = await locateAll(desktop, deadline, { app, window, steps });
  const isUnique = !(matches instanceof NotYet) && matches.length === 1 &&
    matches[0].element.id === match.element.id;
  return { code: targetCode({ app, window, steps }), caution: isUnique ? undefined : CAUTION };
}
