/** What an action brought about, as waits that a saved script can repeat. */

interface Line {
  role: string;
  name: string;
  ref?: string;
  value?: string;
}

const LINE =
  /^( *)- (\w+)(?: ("(?:[^"\\\n]|\\.)*"))?(?: \(rows [^)]*\))?(?: \[\w+\])*(?: \[ref=(\w+)\])?(?:: (.*))?/gm;
/** Times, dates and progress differ in each run, and a cut or hidden text cannot be compared. */
const PASSING = /\d:\d\d|\d{4}-\d\d|\d+\/\d+\/\d+|\d ?(%|m?s\b)|…|\[secret\]|\(its value is cut/;

function parse(snapshot: string): { titles: string[]; lines: Line[] } {
  const [titles, lines]: [string[], Line[]] = [[], []];
  for (const [, indent, role, quoted = '""', ref, value] of snapshot.matchAll(LINE)) {
    if (PASSING.test(`${quoted} ${value}`)) continue;
    const name = JSON.parse(quoted);
    if (indent) lines.push({ role, name, ref, value: /^".*"$/.test(value) ? JSON.parse(value) : value });
    else if (name) titles.push(name);
  }
  return { titles, lines };
}

/** The arguments of `gui_wait`, besides the app: for a window that came or went, or else for one new content. */
export function checksBetween(before: string, after: string): object[] {
  const [old, now] = [parse(before), parse(after)];
  const came = now.titles.find((title) => !old.titles.includes(title));
  const went = old.titles.find((title) => !now.titles.includes(title));
  if (came ?? went) return [came ? { window: came } : { window: went, state: "hidden" }];
  const values = new Map(old.lines.map(({ ref, value }) => [ref, value]));
  const field = now.lines.findLast(({ role, ref, value }) =>
    role === "textbox" && value && !/^[•●*]+$/.test(value) && values.get(ref) !== value
  );
  if (field) return [{ ref: field.ref, hasText: field.value }];
  const names = new Set(old.lines.map(({ name }) => name));
  const text = now.lines.find(({ role, name }) => role === "text" && name && !names.has(name));
  return text ? [{ text: text.name }] : [];
}
