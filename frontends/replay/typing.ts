/** Turns a run of a person's keys into one `fill` or `type`. */
import { descendants, type Element } from "../../core/element.ts";
import type { Subject } from "../../runtime/journal/steps.ts";
import { HIDDEN } from "../../runtime/masks.ts";
import { matchesOcrText } from "../../vision/ocr/readings.ts";
import type { Scene } from "./scene.ts";

export interface Typing {
  subject: Subject;
  /** The field that gets the keys, if it is known. */
  field?: Element;
  /** Each character, with its time on the clock of `performance.now()`. */
  characters: { text: string; at: number }[];
}

/** A character that was typed this shortly before a read began may still be missing from the read. */
const ECHO_DELAY_MS = 50;
/** Keys that edit a field or move in it. */
const EDITING =
  /^((Shift|Control|Meta|Alt)\+)*(Backspace|Delete|Home|End|Arrow(Left|Right))$|^(Control|Meta)\+[avxz]$/;

export function isEditingKey(chord: string, multiline: boolean): boolean {
  return EDITING.test(chord) || (multiline && /^(Shift\+)?(Enter|Arrow(Up|Down))$/.test(chord));
}

/**
 * Returns a field's text, given the text that was last read from it and the characters that were typed since
 * that read began. The read may already include the first of those characters.
 */
export function completeFieldText(read: string, typed: string): string {
  for (let overlap = typed.length; overlap > 0; overlap--) {
    if (read.endsWith(typed.slice(0, overlap))) return read + typed.slice(overlap);
  }
  return read + typed;
}

function textTypedAfter({ characters }: Typing, time: number): string {
  return characters.filter(({ at }) => at > time).map(({ text }) => text).join("");
}

function showsText(scene: Scene, typed: string): boolean {
  const start = typed.trim().slice(0, 3).toLowerCase();
  const texts = [...scene.details].flatMap(([{ name }, details]) => [name, details?.value ?? ""]);
  return texts.some((text) => text.toLowerCase().includes(start) || matchesOcrText(typed, text));
}

/** Returns the call that repeats the typing, if one is needed. A password becomes `HIDDEN`. */
export function callForTyping(typing: Typing, scene: Scene): { tool: string; value: string } | undefined {
  const { field, characters } = typing;
  if (field?.states.includes("password")) return { tool: "gui_fill", value: HIDDEN };
  if (field && !field.foundBy) {
    const [, details] = [...scene.details].find(([{ id }]) => id === field.id) ?? [];
    const typedSinceRead = textTypedAfter(typing, scene.startedAt - ECHO_DELAY_MS);
    return { tool: "gui_fill", value: completeFieldText(details?.value ?? "", typedSinceRead) };
  }
  if (characters.length === 0) return undefined;
  const text = textTypedAfter(typing, 0);
  // Where the tree does not say what has the focus, a text that does not show on screen may be a password.
  const treeHasFocus = !field && descendants(scene.root).some(({ states }) => states.includes("focused"));
  return { tool: "gui_type", value: treeHasFocus || showsText(scene, text) ? text : HIDDEN };
}
