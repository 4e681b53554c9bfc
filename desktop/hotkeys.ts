/** Stops or pauses a run when a person presses a hotkey or uses the mouse or keyboard. */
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
export const PAUSE_KEYS = "Ctrl+Alt+Shift+P";

/** Returns a listener for all input on the desktop. */
export function hotkeyListener(
  pause: Pause,
  hotkeys: Hotkeys | undefined,
  stop: (reason: string) => void,
): (input: ObservedInput) => void {
  const { stop: stopKeys = STOP_KEYS, pause: pauseKeys = PAUSE_KEYS } = hotkeys ?? {};
  const actions = [
    { keys: parseChord(stopKeys), act: () => stop(`Stopped by ${stopKeys}.`) },
    { keys: parseChord(pauseKeys), act: () => pause.toggle(pauseKeys) },
  ];
  const plainKey = actions.find(({ keys }) => keys.length === 1 && keys[0].length === 1);
  if (plainKey) {
    throw new AgentError({
      goal: `use ${quote(plainKey.keys[0])} as a hotkey`,
      found: "typing would trigger it",
      hint: "Add a modifier.",
      code: "usage",
    });
  }
  const keysDown = new Map<number, { key: string; person: boolean }>();
  return (input) => {
    if (input.kind !== "key") {
      if (input.person) pause.recordPersonInput();
      return;
    }
    // Events that change nothing are ignored: the release of the Enter that started the run, and the repeats
    // of a held key.
    if (input.down === keysDown.has(input.code)) return;
    if (input.down) keysDown.set(input.code, input);
    else keysDown.delete(input.code);
    const held = [...keysDown.values()];
    if (input.person) pause.recordPersonInput(held.some(({ person }) => person));
    if (!input.down) return;
    const isHeld = (name: string): boolean => held.some(({ key }) => key === name);
    const action = actions.find(({ keys }) => keys.at(-1) === input.key && keys.every(isHeld));
    action?.act();
  };
}
