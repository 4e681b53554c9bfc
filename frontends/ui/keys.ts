/** People put keys in a server's arguments. The page gets a numbered mark for each, and sends the mark back. */

const NAME = "(?:key|token|secret|passw(?:or)?d|authorization)";
/** In arguments that are joined by NUL. */
const KEY = new RegExp(
  [
    `(?<=(?:^|\0)-[\\w-]*${NAME}\0)[^\0]+`,
    `(?<=${NAME}["']?[=:] ?)[^\0 ][^\0]*`,
    "(?<=://)[^\0/]+(?=@)",
  ].join("|"),
  "gi",
);
const VARIABLE = /^(\w+ )?\$\{[\w:]+\}$/;

export function hideKeys(args: string[]): { shown: string[]; keys: string[] } {
  const keys: string[] = [];
  const text = args.join("\0").replace(KEY, (key) => VARIABLE.test(key) ? key : `[secret ${keys.push(key)}]`);
  return { shown: keys.length > 0 ? text.split("\0") : args, keys };
}

/** `typed` with the keys of the arguments as they were `before`. */
export function restoreKeys(typed: string[], before: string[]): string[] {
  const { keys } = hideKeys(before);
  return typed.map((arg) => arg.replace(/\[secret (\d+)\]/g, (mark, number) => keys[number - 1] ?? mark));
}
