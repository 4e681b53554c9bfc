/** The classes of permission. Each has an `--allow-…` and a `--deny-…` flag. */
export const KINDS = [
  "app",
  "read",
  "write",
  "net",
  "run",
  "env",
  "plugin",
  "model",
  "screen",
  "clipboard",
] as const;
export type Kind = typeof KINDS[number];
