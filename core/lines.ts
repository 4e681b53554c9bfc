/** Lines `first` to `last`, counted from 1 and both included, with their line ends. */
export function lineRange(text: string, first: number, last: number): string {
  const skipLines = (from: number, lines: number): number => {
    let position = from;
    for (let n = 0; n < lines && position < text.length; n++) {
      const newline = text.indexOf("\n", position);
      position = newline < 0 ? text.length : newline + 1;
    }
    return position;
  };
  const start = skipLines(0, first - 1);
  return text.slice(start, skipLines(start, last - first + 1));
}

/**
 * Replaces every `oldText`, where LF and CRLF count as the same. What is put in gets the line end of
 * the line where it starts, and the rest of the text is untouched.
 */
export function replaceText(
  text: string,
  { oldText, newText }: { oldText: string; newText: string },
): { text: string; count: number } {
  const withLf = (part: string): string => part.replaceAll("\r\n", "\n");
  const wanted = withLf(oldText);
  const unchangedParts = withLf(text).split(wanted);
  let position = 0;
  // Takes the next `length` characters of the original text, counting CRLF as one character.
  const take = (length: number): string => {
    const start = position;
    for (let n = 0; n < length; n++) position += text.startsWith("\r\n", position) ? 2 : 1;
    return text.slice(start, position);
  };
  const lastEnd = text.lastIndexOf("\n");
  const parts = unchangedParts.map((part, index) => {
    const kept = take(part.length);
    if (index === unchangedParts.length - 1) return kept;
    const end = position > lastEnd ? lastEnd : text.indexOf("\n", position);
    take(wanted.length);
    return kept + withLf(newText).replaceAll("\n", text[end - 1] === "\r" ? "\r\n" : "\n");
  });
  return { text: parts.join(""), count: unchangedParts.length - 1 };
}

/** Gives `text` CRLF line ends if `sample` has only those. A text that has a CR of its own stays as it is. */
export function withLineEndsOf(sample: string, text: string): string {
  const hasCrlf = sample.includes("\r\n") && !/(?<!\r)\n/.test(sample);
  return hasCrlf && !text.includes("\r") ? text.replaceAll("\n", "\r\n") : text;
}
