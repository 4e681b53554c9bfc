/**
 * Hides API keys that users have put in a server's arguments. The page gets a numbered placeholder for each
 * key, and sends the placeholder back.
 */

const KEY_NAME = "(?:key|token|secret|passw(?:or)?d|authorization)";
/** Matches a key in arguments that are joined by NUL. */
const KEY = new RegExp(
  [
    `(?<=(?:^|\0)-[\\w-]*${KEY_NAME}\0)[^\0]+`,
    `(?<=${KEY_NAME}["']?[=:] ?)[^\0 ][^\0]*`,
    "(?<=://)[^\0/]+(?=@)",
  ].join("|"),
  "gi",
);
const VARIABLE_REFERENCE = /^(\w+ )?\$\{[\w:]+\}$/;

export function hideKeys(args: string[]): { masked: string[]; keys: string[] } {
  const keys: string[] = [];
  const text = args.join("\0").replace(KEY, (key) => {
    if (VARIABLE_REFERENCE.test(key)) return key;
    keys.push(key);
    return `[secret ${keys.length}]`;
  });
  return { masked: keys.length > 0 ? text.split("\0") : args, keys };
}

/** Replaces the placeholders in `typed` with the keys that the arguments held `before`. */
export function restoreKeys(typed: string[], before: string[]): string[] {
  const { keys } = hideKeys(before);
  return typed.map((arg) =>
    arg.replace(/\[secret (\d+)\]/g, (placeholder, number) => keys[number - 1] ?? placeholder)
  );
}
