/** Warns of denials that are well formed, but probably miss what they were meant for. */
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { isInside } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { isKnownApp } from "../../runtime/command-aliases.ts";
import type { Grants } from "../../runtime/permissions.ts";

export function denialWarnings(
  denied: Grants,
  { cwd, configPath }: { cwd: string; configPath?: string },
): string[] {
  const listed = (values?: true | string[]): string[] => Array.isArray(values) ? values : [];
  // A relative path starts at one of these folders.
  const starts = [cwd, ...configPath === undefined ? [] : [dirname(configPath)]];
  const paths = listed(denied.read);
  const isCovered = (path: string): boolean =>
    paths.some((other) => other.toLowerCase() === path.toLowerCase() && existsSync(other));
  const missing = paths.filter((path) => starts.some((start) => isInside(path, start)) && !isCovered(path));
  const unknown = Deno.build.os === "linux" ? listed(denied.app).filter((app) => !isKnownApp(app)) : [];
  return [
    ...missing.map((path) =>
      `Warning: the denied path ${
        quote(path, Infinity)
      } does not exist. A denial names one place, and a relative one ` +
      "starts at the working folder, or in a config at the config's folder."
    ),
    ...unknown.map((app) =>
      `Warning: the denied app ${
        quote(app)
      } is no installed command or menu entry, so only a program that calls itself ` +
      'that is denied. "agent windows" lists the names.'
    ),
  ];
}
