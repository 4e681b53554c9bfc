import type { ObservedInput } from "../core/driver.ts";
import { AgentError } from "../core/errors.ts";
import { parseChord } from "../core/keys.ts";
import { quote } from "../core/text.ts";
import type { Pause } from "./pause.ts";

export interface Hotkeys {
  stop?: string;
  pause?: string;
}

export const STOP_KEYS = "Ctrl+Alt+Shift+Q";

/** Turns what the desktop sees into stops and pauses. */
export function hotkeyListener(
  pause: Pause,
  hotkeys: Hotkeys | undefined,
  stop: (reason: string) => void,
): (input: ObservedInput) => void {
  const { stop: stopKeys = STOP_KEYS, pause: pauseKeys = "Ctrl+Alt+Shift+P" } = hotkeys ?? {};
  const actions = [
    { keys: parseChord(stopKeys), act: () => stop(`Stopped by ${stopKeys}.`) },
    { keys: parseChord(pauseKeys), act: () => pause.toggle(pauseKeys) },
  ];
  const typed = actions.find(({ keys }) => keys.length === 1 && keys[0].length === 1);
  if (typed) {
    throw new AgentError({
      goal: `use ${quote(typed.keys[0])} as a hotkey`,
      found: "typing would trigger it",
      hint: "Add a modifier.",
      code: "usage",
    });
  }
  const down = new Map<number, { key: string; person: boolean }>();
  return (input) => {
    if (input.kind !== "key") return input.person ? pause.personActed() : undefined;
    // The Enter that started the run comes up after it began, and a held key repeats.
    if (input.down === down.has(input.code)) return;
    if (input.down) down.set(input.code, input);
    else down.delete(input.code);
    const held = [...down.values()];
    if (input.person) pause.personActed(held.some(({ person }) => person));
    const action = input.down &&
      actions.find(({ keys }) =>
        keys.at(-1) === input.key && keys.every((key) => held.some((h) => h.key === key))
      );
    if (action) action.act();
  };
}
