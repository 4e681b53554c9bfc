/** Parses the names of keys and chords, and checks text before it is typed. */
import type { Input } from "./driver.ts";
import { AgentError } from "./errors.ts";
import { nearest, quote } from "./text.ts";

const MODIFIERS = ["Control", "Shift", "Alt", "Meta"] as const;
// deno-fmt-ignore
const NAMES = [
  ...MODIFIERS, "Enter", "Tab", "Escape", "Backspace", "Delete", "Insert", "Home", "End", "PageUp", "PageDown",
  "ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown", "ContextMenu", "PrintScreen", "Pause",
] as const;

export type KeyName = typeof NAMES[number] | `F${number}`;

// deno-fmt-ignore
const SPELLINGS = new Map<string, string>([
  ...NAMES.map((name) => [name.toLowerCase(), name] as const),
  ...Array.from({ length: 24 }, (_, n) => [`f${n + 1}`, `F${n + 1}`] as const),
  ...Object.entries({
    ctrl: "Control", option: "Alt", cmd: "Meta", command: "Meta", win: "Meta", super: "Meta", return: "Enter",
    esc: "Escape", del: "Delete", pgup: "PageUp", pgdn: "PageDown", left: "ArrowLeft", up: "ArrowUp",
    right: "ArrowRight", down: "ArrowDown", menu: "ContextMenu", space: " ", plus: "+", minus: "-",
  }),
]);

function standardName(word: string): string | undefined {
  if (/^(mod|controlormeta)$/i.test(word)) return Deno.build.os === "darwin" ? "Meta" : "Control";
  return SPELLINGS.get(word.toLowerCase());
}

export function isModifier(key: string): boolean {
  return (MODIFIERS as readonly string[]).includes(key);
}

/**
 * Returns the character or the standard name of a key. Codes such as `KeyA` and `Digit1` are accepted too.
 */
export function parseKey(word: string): string {
  const name = standardName(word);
  if (name) return name;
  const code = /^(?:Key([A-Z])|Digit(\d))$/.exec(word);
  if (code) return (code[1] ?? code[2]).toLowerCase();
  if (/^\P{C}$/u.test(word)) return word;
  const [near] = nearest(word, [...NAMES, "Ctrl", "Mod", "Space"]);
  throw new AgentError({
    goal: `press ${quote(word)}`,
    found: "there is no such key",
    hint: `Did you mean ${near}? To enter text, use type.`,
    toolHint: `Did you mean ${near}? To enter text, use gui_type.`,
    code: "usage",
  });
}

/**
 * Returns a chord's keys in the order they go down. A letter's case counts only when the letter stands alone.
 */
export function parseChord(chord: string): string[] {
  const words = chord.length === 1 ? [chord] : chord.trim().split(/\s*\+\s*(?=.)/);
  const keys = words.map(parseKey);
  const extra = keys.slice(0, -1).find((key) => !isModifier(key));
  if (extra !== undefined) {
    throw new AgentError({
      goal: `press ${quote(chord)}`,
      found: `${quote(extra)} is no modifier`,
      hint: "Put a space between keys that are pressed one after the other.",
      code: "usage",
    });
  }
  if (keys.length === 1) return keys;
  return [...new Set(keys.map((key) => [...key].length === 1 ? key.toLowerCase() : key))];
}

/** Returns a text that is the same for chords of the same keys, in any order. */
export function spellChord(keys: string[]): string {
  return keys.map((key) => key.toLowerCase()).sort().join("+");
}

/** Splits a text such as "Ctrl+A Delete" into its chords. A plus after a modifier joins, also between spaces. */
export function splitChords(keys: string): string[] {
  const chords: string[] = [];
  for (const word of keys.match(/\S+/g) ?? [keys]) {
    const previous = chords.at(-1) ?? "";
    const [, lastKey = "", plus] = /([^\s+]+)\s*(\+?)$/.exec(previous) ?? [];
    const joins = isModifier(standardName(lastKey) ?? "") && (plus || word.startsWith("+"));
    if (joins) chords[chords.length - 1] = `${previous} ${word}`;
    else chords.push(word);
  }
  return chords;
}

/** Returns the events, with presses of the keys before them and releases after them. */
export function withKeysHeld(keys: string[], events: Input[] = []): Input[] {
  const presses = keys.map((key): Input => ({ kind: "key", key, down: true }));
  const releases = keys.toReversed().map((key): Input => ({ kind: "key", key, down: false }));
  return [...presses, ...events, ...releases];
}

/** Returns the text with LF for every line end. Throws at any other control character but a tab. */
export function toTypableText(text: string): string {
  const plain = text.replace(/\r\n?/g, "\n");
  const bad = /[^\P{Cc}\n\t]|\p{Cs}/u.exec(plain);
  if (bad) {
    throw new AgentError({
      goal: `type ${quote(bad[0])}`,
      found: "it is not a character that a key gives",
      hint: "Use press.",
      toolHint: "Use gui_press.",
      code: "usage",
    });
  }
  return plain;
}
