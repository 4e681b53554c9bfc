/** Reaches a field with the Tab key, where neither its program nor the pointer can give it the focus. */
import type { Deadline } from "../core/deadline.ts";
import { AgentError } from "../core/errors.ts";
import { withKeysHeld } from "../core/keys.ts";
import type { Desktop } from "./desktop.ts";
import { hasFocus, keepsTabAndEnter, readFocus, waitForFocus } from "./focus.ts";
import { describeElement, type Match } from "./match.ts";

/** The window must be active. */
export function tabTo(desktop: Desktop, deadline: Deadline, { window, element }: Match): Promise<void> {
  return desktop.exclusive(deadline, async () => {
    const visited = new Set<string | undefined>();
    let { control } = await readFocus(desktop, deadline, window);
    while (!await hasFocus(desktop, deadline, element)) {
      const from = control?.id;
      if (visited.has(from)) {
        throw new AgentError({
          goal: `focus ${describeElement(element)}`,
          found: "Tab does not reach it, and the pointer cannot be used on this desktop",
          hint: 'To set its text without the focus, use fill with via: "accessibility".',
          toolHint: 'To set its text without the focus, give gui_fill "via": "accessibility".',
        });
      }
      visited.add(from);
      // A text area would take a plain Tab as text, and so might a control that is not known.
      const keys = control && !keepsTabAndEnter(control) ? ["Tab"] : ["Control", "Tab"];
      await desktop.driver.input(deadline, withKeysHeld(keys), window.id);
      control = await waitForFocus(desktop, deadline, window, ({ id }) => id !== from);
    }
  });
}
