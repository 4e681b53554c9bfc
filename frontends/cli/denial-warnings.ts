/** Warns of denials that are well formed, but probably miss what they were meant for. */
import { dirname } from "node:path";
import { isInside } from "../../core/paths.ts";
import { missedDenials } from "../../runtime/missed-denials.ts";
import type { Grants } from "../../runtime/permissions.ts";

const PATH_HINT =
  "A denial names one place, and a relative one starts at the working folder, or in a config at the config's folder.";
const APP_HINT = '"agent windows" lists the names.';

/** Every run prints these warnings, so a missing path gets one only where a relative path may have gone astray. */
export function denialWarnings(
  { read, app }: Grants,
  { cwd, configPath }: { cwd: string; configPath?: string },
): string[] {
  const starts = [cwd, ...configPath === undefined ? [] : [dirname(configPath)]];
  return missedDenials({ read, app })
    .filter(({ kind, value }) => kind === "app" || starts.some((start) => isInside(value, start)))
    .map(({ kind, found }) => `Warning: ${found}. ${kind === "app" ? APP_HINT : PATH_HINT}`);
}
