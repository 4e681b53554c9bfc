/** Turns a run of a person's keys into one `fill`, or else into the same keys. This file reads nothing. */
import { descendants, type Element } from "../../../core/element.ts";
import { HIDDEN } from "../../../runtime/masks.ts";
import { matchesOcrText } from "../../../vision/ocr/readings.ts";
import type { Scene } from "./scene.ts";

/** A key with neither `text` nor `chord` is a dead key, or stands for the repeats of a key that was held. */
export interface TypedKey {
  text?: string;
  chord?: string;
  at: number;
}

export interface Typing {
  /** The field that gets the keys, if it is known. */
  field?: Element;
  keys: TypedKey[];
  /** The field's text, and when the read of it began. */
  reading?: { value: string; at: number };
  /** The keys may have gone to a password field, although `field` is none. */
  mayBeSecret?: boolean;
}

export type TypingCall =
  | { tool: "gui_fill" | "gui_type"; value: string; isUnseen?: boolean }
  | { tool: "gui_press"; keys: string }
  | { tool?: undefined };

/** A character that was typed this shortly before a read began may still be missing from the read. */
const ECHO_DELAY_MS = 50;
const MOVING = /^((Shift|Control|Meta|Alt)\+)*(Home|End|Arrow(Left|Right|Up|Down))$|^(Control|Meta)\+a$/;
/** Keys that edit a field or move in it. */
const EDITING =
  /^((Shift|Control|Meta|Alt)\+)*(Backspace|Delete|Home|End|Arrow(Left|Right))$|^(Control|Meta)\+[avz]$/;

export function isEditingKey(chord: string, multiline: boolean): boolean {
  return EDITING.test(chord) || (multiline && /^(Shift\+)?(Enter|Arrow(Up|Down))$/.test(chord));
}

/**
 * Returns a field's text, given the text that was last read from it, the characters that were typed in a row before
 * that read, and those typed since. The read may already include some of the later ones. Returns `undefined` if
 * the read does not show where they went.
 */
export function completeFieldText(read: string, seen: string, unread: string): string | undefined {
  const start = read.indexOf(seen);
  if (start < 0) return undefined;
  if (!unread) return read;
  if (!seen || start !== read.lastIndexOf(seen)) return undefined;
  const afterSeen = read.slice(start + seen.length);
  if (afterSeen.startsWith(unread)) return read;
  return unread.startsWith(afterSeen) ? read + unread.slice(afterSeen.length) : undefined;
}

function textOf(keys: TypedKey[]): string {
  return keys.map(({ text = "" }) => text).join("");
}

/** Returns the field's text after the keys, or `undefined` if the reading is too old to tell or contradicts them. */
function textAfter(keys: TypedKey[], { value, at }: NonNullable<Typing["reading"]>): string | undefined {
  const lastEdit = keys.findLastIndex(({ text }) => text === undefined);
  // The first key may have replaced a selection.
  if (at - ECHO_DELAY_MS < keys[Math.max(lastEdit, 0)].at) return undefined;
  // A dead key changes the character after it.
  const followsDeadKey = lastEdit >= 0 && keys[lastEdit].chord === undefined;
  const characters = keys.slice(lastEdit + 1);
  const seenCount = characters.filter((key) => key.at <= at - ECHO_DELAY_MS).length;
  const seen = textOf(characters.slice(followsDeadKey ? 1 : 0, seenCount));
  return completeFieldText(value, seen, textOf(characters.slice(seenCount)));
}

function textsIn(scene: Scene): string[] {
  return [...scene.details].flatMap(([{ name }, details]) => [name, details?.value ?? ""]);
}

export function showsWholeText(scene: Scene, typed: string): boolean {
  return textsIn(scene).some((text) => text.includes(typed.trim()));
}

/** The scene may have been read after only the first characters. */
function showsText(scene: Scene, typed: string): boolean {
  const start = typed.trim().slice(0, 3).toLowerCase();
  return textsIn(scene).some((text) => text.toLowerCase().includes(start) || matchesOcrText(typed, text));
}

function sameKeys(keys: TypedKey[]): TypingCall[] {
  const calls: TypingCall[] = [];
  for (const { text, chord } of keys) {
    const last = calls.at(-1);
    if (text === undefined) calls.push(chord === undefined ? {} : { tool: "gui_press", keys: chord });
    else if (last?.tool === "gui_type") last.value += text;
    else calls.push({ tool: "gui_type", value: text });
  }
  return calls;
}

/** Returns the calls that repeat the typing. A password becomes `HIDDEN`, a text that may be one `isUnseen`, and a key without a name a call without a tool. */
export function callsForTyping({ field, keys, reading, mayBeSecret }: Typing, scene: Scene): TypingCall[] {
  const end = keys.findLastIndex(({ chord }) => !MOVING.test(chord ?? "")) + 1;
  if (end > 0 && field?.states.includes("password")) return [{ tool: "gui_fill", value: HIDDEN }];
  const value = end > 0 && reading ? textAfter(keys.slice(0, end), reading) : undefined;
  // The keys that only move may select what a later key copies.
  if (value !== undefined) return [{ tool: "gui_fill", value }, ...sameKeys(keys.slice(end))];
  // Where the tree does not say what has the focus, a text that does not show on screen may be a password.
  const treeHasFocus = field
    ? !field.foundBy
    : descendants(scene.root).some(({ states }) => states.includes("focused"));
  return sameKeys(keys).map((call) => {
    if (call.tool !== "gui_type") return call;
    if (mayBeSecret) return { ...call, value: HIDDEN };
    return { ...call, isUnseen: !treeHasFocus && !showsText(scene, call.value) };
  });
}
