/** Reads the keys that press a control from elsewhere in its window: its mnemonic and its accelerator. */
import type { Deadline } from "../../core/deadline.ts";
import type { Details } from "../../core/element.ts";
import type { App } from "./app.ts";
import { CALL } from "./constants.ts";
import { type Node, supports } from "./node.ts";

const MODIFIERS: Record<string, string> = {
  alt: "Alt",
  control: "Control",
  ctrl: "Control",
  primary: "Control",
  shift: "Shift",
  meta: "Meta",
  super: "Meta",
};

/** GTK writes a chord as `<Alt>d`, and Qt as `Alt+D`. */
function parseChord(text: string): string[] {
  return text.split(/[<>+]/).filter(Boolean).map((word) => MODIFIERS[word.toLowerCase()] ?? word);
}

export async function readShortcuts(deadline: Deadline, app: App, node: Node): Promise<Details> {
  if (!await supports(deadline, app, node, "action")) return {};
  const bindings = await app.call<string>(deadline, node.path, CALL.keyBinding, ["i", 0]) ?? "";
  // A binding with a colon is the sequence of keys that leads through the menus.
  const chords = bindings.split(";").filter((binding) => binding && !binding.includes(":"));
  return { shortcuts: chords.map(parseChord) };
}
