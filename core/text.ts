/** Control and direction-changing characters, which could move a terminal's cursor or disguise a line. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

function escapeCharacter(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Makes foreign text safe for a terminal, keeping its line ends and tabs. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(
    UNPRINTABLE,
    (c) => c === "\n" || c === "\t" ? c : escapeCharacter(c),
  );
}

/** Foreign text as one quoted line, cut at `maxLength` characters. */
export function quote(text: string, maxLength = 200): string {
  const kept = text.length > maxLength ? `${text.slice(0, maxLength).toWellFormed()}…` : text;
  return JSON.stringify(kept).replace(UNPRINTABLE, escapeCharacter);
}

export function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + (a[i] === b[j] ? 0 : 1)));
    }
    row = next;
  }
  return row[b.length];
}

/** The candidates most like `wanted`, the closest first. */
export function nearest(wanted: string, candidates: Iterable<string>, count = 1): string[] {
  const comparable = (text: string): string => text.slice(0, 60).toLowerCase();
  const a = comparable(wanted);
  return [...new Set(candidates)].filter(Boolean).map((candidate) => {
    const b = comparable(candidate);
    const distance = editDistance(a, b) / Math.max(a.length, b.length);
    return { candidate, distance: a.includes(b) || b.includes(a) ? distance / 2 : distance };
  }).sort((x, y) => x.distance - y.distance).slice(0, count).map((x) => x.candidate);
}

/** JSON for a reader outside Deskhand, with bytes as base64. */
export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, (_, item) => item instanceof Uint8Array ? item.toBase64() : item, indent);
}

/** A word as it is typed in a POSIX shell. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Whether the text is made of these parts, in order, with any text between each two. */
export function fitsParts([prefix, ...middleParts]: string[], text: string): boolean {
  const suffix = middleParts.pop();
  if (suffix === undefined) return text === prefix;
  if (!text.startsWith(prefix)) return false;
  let position = prefix.length;
  for (const part of middleParts) {
    const index = text.indexOf(part, position);
    if (index < 0) return false;
    position = index + part.length;
  }
  return position <= text.length - suffix.length && text.endsWith(suffix);
}

/** Escapes a text for a regular expression. Unlike `RegExp.escape`, it leaves letters and spaces readable. */
export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
