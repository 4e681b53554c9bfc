/** Notices Secure Input, with which a password field or a terminal hides all keys from other programs. */
import { quote } from "../../core/text.ts";
import { decode, Pool } from "./pool.ts";
import { programOf } from "./processes.ts";
import { carbon, cg } from "./symbols.ts";

export const SECURE_INPUT_HINT = "Leave its password field, or switch off Secure Keyboard Entry in its menu.";

/**
 * Returns a clause that says who hides the keys, if anybody does. macOS records the app that was in front when
 * Secure Input was switched on, which is usually the one that did it.
 */
export function describeSecureInput(): string | undefined {
  if (!carbon().IsSecureEventInputEnabled()) return undefined;
  using pool = new Pool();
  const session = pool.own(cg().CGSessionCopyCurrentDictionary());
  const pid = Number(decode(pool.entry(session, "kCGSSessionSecureInputPID")));
  const [name] = pid > 0 ? programOf(pid).names : [];
  return `Secure Input is on${name ? `, probably for ${quote(name)},` : ""} and hides the stop hotkey`;
}
