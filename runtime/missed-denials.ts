/** Finds the denials that are well formed, but name nothing that is on this machine. */
import { existsSync } from "node:fs";
import type { Kind } from "../core/grants.ts";
import { quote } from "../core/text.ts";
import { networkPath } from "../core/windows-paths.ts";
import { findCommand, isKnownApp } from "./command-aliases.ts";
import type { Grants } from "./permissions.ts";

interface MissedDenial {
  kind: Kind;
  value: string;
  /** A clause without a final full stop. */
  found: string;
}

/** A denial of a missing path is listed together with the existing paths that differ from it only in case. */
function isMissingPath(path: string, listed: string[]): boolean {
  // On Windows, a look at a network path signs the user in to its host.
  if (Deno.build.os === "windows" && networkPath(path)) return false;
  return !listed.some((other) => other.toLowerCase() === path.toLowerCase() && existsSync(other));
}

/** Returns how the value misses, or nothing if it names something or that cannot be told. */
function missOf(kind: Kind, value: string, listed: string[]): string | undefined {
  if ((kind === "read" || kind === "write") && isMissingPath(value, listed)) {
    return `the denied path ${quote(value, Infinity)} does not exist`;
  }
  if (Deno.build.os !== "linux") return undefined;
  if (kind === "app" && !isKnownApp(value)) {
    return `the denied app ${quote(value)} is no installed command or menu entry, ` +
      "so only a program that calls itself that is denied";
  }
  if (kind === "run" && !findCommand(value) && !findCommand(value.toLowerCase())) {
    return `the denied program ${quote(value)} is no installed command`;
  }
}

/** `denied` is what `Permissions.denied` returns, or a part of that. */
export function missedDenials(denied: Grants): MissedDenial[] {
  return (Object.entries(denied) as [Kind, Grants[Kind]][]).flatMap(([kind, values]) => {
    const listed = Array.isArray(values) ? values : [];
    return listed.flatMap((value) => {
      const found = missOf(kind, value, listed);
      return found ? [{ kind, value, found }] : [];
    });
  });
}
