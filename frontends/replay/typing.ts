/** A run of a person's keys, which becomes one `fill` or `type`. */

/** Keys that edit a field or move in it. */
const EDITING =
  /^((Shift|Control|Meta|Alt)\+)*(Backspace|Delete|Home|End|Arrow(Left|Right))$|^(Control|Meta)\+[avxz]$/;

export function edits(chord: string, multiline: boolean): boolean {
  return EDITING.test(chord) || multiline && /^(Shift\+)?(Enter|Arrow(Up|Down))$/.test(chord);
}

/** A field's text, from the last that was read of it and the characters that were typed since that read began. */
export function completed(read: string, typed: string): string {
  for (let seen = typed.length; seen > 0; seen--) {
    if (read.endsWith(typed.slice(0, seen))) return read + typed.slice(seen);
  }
  return read + typed;
}
