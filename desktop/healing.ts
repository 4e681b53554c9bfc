/** Judges which element stands in the place of one that a locator no longer finds. */
import { plainName } from "../core/target.ts";
import { editDistance, quote } from "../core/text.ts";
import type { Traits } from "../core/traits.ts";

export interface Verdict {
  /** Its index among the candidates. */
  index: number;
  /** Why it must never be taken unasked, if so. */
  veto?: string;
  /** Why it is not clearly right, if so. A model's word can make up for this. */
  doubt?: string;
}

const AGREES = /^(ok|okay|yes|confirm|accept|apply|agree|allow|submit|确定|确认|是|同意|允许|应用)\b/u;
const DECLINES =
  /^(cancel|no|not|never|don['’]?t|do not|decline|reject|deny|abort|discard|dismiss|skip|ignore|close|quit|exit|back|previous)\b|^(取消|否|不|拒绝|放弃|跳过|忽略|关闭|退出|上一步|返回)/u;
// deno-fmt-ignore
const OPPOSITES = [
  "on off", "in out", "up down", "left right", "start stop", "play pause", "show hide", "open close", "add remove",
  "first last", "next previous", "next back", "import export", "upload download", "enable disable", "increase decrease",
  "include exclude", "undo redo", "login logout", "min max", "more less", "from to", "old new", "all none", "read write",
].map((pair) => pair.split(" "));
/** The share of its letters that a name must keep to count as reworded. */
const ALIKE = 0.6;
const MIN_SCORE = 1.5;
const MARGIN = 1.5;

function wordsOf(name: string): string[] {
  return plainName(name).match(/[\p{L}\p{N}]+/gu) ?? [];
}

function likeness(a: string, b: string): number {
  const [x, y] = [a, b].map((name) => plainName(name).slice(0, 80));
  if (x === y) return 1;
  if (!x || !y) return 0;
  const [few, many] = [wordsOf(x), wordsOf(y)].sort((one, other) => one.length - other.length);
  const reworded = few.length && few.every((word) => many.includes(word)) || AGREES.test(x) && AGREES.test(y);
  return Math.max(reworded ? ALIKE : 0, 1 - editDistance(x, y) / Math.max(x.length, y.length));
}

function contradicts(a: string, b: string): boolean {
  const [x, y] = [wordsOf(a), wordsOf(b)];
  const numbers = (name: string): string => name.match(/\d+/g)?.join() ?? "";
  const reverses = (from: string[], to: string[]): boolean =>
    from.some((word) =>
      !to.includes(word) && (["un", "dis", "de", "non"].some((prefix) => to.includes(prefix + word)) ||
        OPPOSITES.some((pair) => pair.includes(word) && to.includes(pair[1 - pair.indexOf(word)])))
    );
  return DECLINES.test(plainName(a)) !== DECLINES.test(plainName(b)) || numbers(a) !== numbers(b) ||
    reverses(x, y) || reverses(y, x);
}

/** The likeliest of the candidates, if any is likely at all. */
export function judge(old: Traits, candidates: Traits[]): Verdict | undefined {
  const sameId = (now: Traits): boolean => old.id !== undefined && now.id === old.id;
  const neighbours = (now: Traits): number =>
    old.between.filter((name, side) => name === now.between[side]).length;
  const sameInside = (now: Traits): boolean => old.inside.join("\n") === now.inside.join("\n");
  // What stood beside it then is another control.
  const wasPeer = (now: Traits): boolean => now.name !== old.name && old.peers.includes(now.name);
  const scores = candidates.map((now) =>
    wasPeer(now) && !sameId(now)
      ? 0
      : 3 * +sameId(now) + 3 * likeness(old.name, now.name) ** 2 + neighbours(now) + +sameInside(now) / 2
  );
  const [best = 0, second = 0] = scores.toSorted((a, b) => b - a);
  if (best < MIN_SCORE) return;
  const index = scores.indexOf(best);
  const now = candidates[index];
  const veto = contradicts(old.name, now.name)
    ? `it may mean something else than ${quote(old.name, 80)}`
    : wasPeer(now)
    ? "it was there beside it before"
    : now.name === old.name && !sameId(now) && neighbours(now) < 2 && old.peers.includes(old.name)
    ? "it may be one of those that had the same name"
    : undefined;
  const placed = sameId(now) || neighbours(now) === 2 || neighbours(now) === 1 && sameInside(now);
  const doubt = best - second < MARGIN
    ? "another is about as likely"
    : !placed
    ? "it stands elsewhere"
    : likeness(old.name, now.name) < ALIKE
    ? "its name is quite different"
    : undefined;
  return { index, veto, doubt };
}
