/** A quotation that lacks its end runs to the end of the text. */
const ESCAPE_OR_QUOTATION = /\\"|"((?:[^"\\]|\\[^])*)(?:"|\\?$)/g;

/** Messages quote every text from the screen. This empties each quotation, unless it may stay. */
export function withoutQuotations(message: string, mayStay?: (quoted: string) => boolean): string {
  return message.replace(
    ESCAPE_OR_QUOTATION,
    (match, quoted?: string) => quoted === undefined || mayStay?.(quoted) ? match : '"…"',
  );
}
