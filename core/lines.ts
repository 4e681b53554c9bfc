/** Lines `first` to `last`, counted from 1 and both included, with their line ends. */
export function lineRange(text: string, first: number, last: number): string {
  const after = (from: number, lines: number): number => {
    let at = from;
    for (let n = 0; n < lines && at < text.length; n++) at = text.indexOf("\n", at) + 1 || text.length;
    return at;
  };
  const start = after(0, first - 1);
  return text.slice(start, after(start, last - first + 1));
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
  const between = withLf(text).split(wanted);
  let at = 0;
  const take = (length: number): string => {
    const start = at;
    for (let n = 0; n < length; n++) at += text.startsWith("\r\n", at) ? 2 : 1;
    return text.slice(start, at);
  };
  const lastEnd = text.lastIndexOf("\n");
  const parts = between.map((part, index) => {
    const kept = take(part.length);
    if (index === between.length - 1) return kept;
    const end = at > lastEnd ? lastEnd : text.indexOf("\n", at);
    take(wanted.length);
    return kept + withLf(newText).replaceAll("\n", text[end - 1] === "\r" ? "\r\n" : "\n");
  });
  return { text: parts.join(""), count: between.length - 1 };
}
