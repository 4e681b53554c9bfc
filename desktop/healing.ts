/** Decides which element has replaced one that a locator no longer finds. */
import { plainName } from "../core/target.ts";
import { editDistance, quote } from "../core/text.ts";
import type { Traits } from "../core/traits.ts";

export interface Verdict {
  /** The index of the likeliest candidate. */
  index: number;
  /** Why that candidate must never be taken automatically. */
  veto?: string;
  /** Why that candidate is not clearly right. A model that picks the same one overrides the doubt. */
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
const MIN_SIMILARITY = 0.6;
/** The share of its letters that a word must keep to count as another spelling, such as its plural. */
const MIN_WORD_SIMILARITY = 0.75;
/** Added to a name, these words make it another command. */
const WIDENING_WORDS = ["all", "as", "and", "every", "other", "others", "without"];
const MIN_SCORE = 1.5;
/** The best score must exceed the second best by this much to be beyond doubt. */
const MIN_LEAD = 1.5;
const NEGATING_PREFIXES = ["un", "dis", "de", "non"];

function wordsOf(name: string): string[] {
  return plainName(name).match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Returns 1 for equal names, and 0 for names that have nothing in common. */
function similarity(firstName: string, secondName: string): number {
  const [a, b] = [firstName, secondName].map((name) => plainName(name).slice(0, 80));
  if (a === b) return 1;
  if (!a || !b) return 0;
  const [shorter, longer] = [wordsOf(a), wordsOf(b)].sort((x, y) => x.length - y.length);
  const onlyAddsWords = shorter.length > 0 && shorter.every((word) => longer.includes(word));
  const bothAgree = AGREES.test(a) && AGREES.test(b);
  const byLetters = 1 - editDistance(a, b) / Math.max(a.length, b.length);
  return Math.max(onlyAddsWords || bothAgree ? MIN_SIMILARITY : 0, byLetters);
}

/** Whether the new name may be another command, as "Void report" or "Export all reports" is for "Export report". */
function changesWords(oldName: string, newName: string): boolean {
  if ([oldName, newName].every((name) => AGREES.test(plainName(name)))) return false;
  const [before, after] = [oldName, newName].map(wordsOf);
  // Chinese has no spaces, so an added word makes its one "word" longer.
  const isKept = (word: string): boolean =>
    after.some((other) =>
      1 - editDistance(word, other) / Math.max(word.length, other.length) >= MIN_WORD_SIMILARITY ||
      /\p{Script=Han}/u.test(word) && other.includes(word)
    );
  const isShortened = after.length > 0 && after.every((word, index) => word === before[index]);
  return !isShortened && !before.every(isKept) ||
    WIDENING_WORDS.some((word) => after.includes(word) !== before.includes(word));
}

function hasOppositeOf(word: string, words: string[]): boolean {
  if (NEGATING_PREFIXES.some((prefix) => words.includes(prefix + word))) return true;
  return OPPOSITES.some(([a, b]) => word === a && words.includes(b) || word === b && words.includes(a));
}

/** Whether a word of the name `from` is missing from the name `to`, which has the opposite word. */
function reversesWord(from: string, to: string): boolean {
  const newWords = wordsOf(to);
  return wordsOf(from).some((word) => !newWords.includes(word) && hasOppositeOf(word, newWords));
}

function contradicts(a: string, b: string): boolean {
  const numbersIn = (name: string): string => name.match(/\d+/g)?.join() ?? "";
  if (DECLINES.test(plainName(a)) !== DECLINES.test(plainName(b))) return true;
  return numbersIn(a) !== numbersIn(b) || reversesWord(a, b) || reversesWord(b, a);
}

/** How a candidate relates to the missing element. */
interface Comparison {
  sameId: boolean;
  sameContainers: boolean;
  /** How many of the two neighbours in reading order have the same name as before. */
  sameNeighbours: number;
  nameSimilarity: number;
  hasOtherWords: boolean;
  /** The candidate's name belonged to another control while the missing element was still there. */
  wasPeer: boolean;
}

function compare(old: Traits, candidate: Traits): Comparison {
  return {
    sameId: old.id !== undefined && candidate.id === old.id,
    sameContainers: old.inside.join("\n") === candidate.inside.join("\n"),
    sameNeighbours: old.between.filter((name, side) => name === candidate.between[side]).length,
    nameSimilarity: similarity(old.name, candidate.name),
    hasOtherWords: changesWords(old.name, candidate.name),
    wasPeer: candidate.name !== old.name && old.peers.includes(candidate.name),
  };
}

function scoreOf({ sameId, sameContainers, sameNeighbours, nameSimilarity, wasPeer }: Comparison): number {
  if (wasPeer && !sameId) return 0;
  return (sameId ? 3 : 0) + 3 * nameSimilarity ** 2 + sameNeighbours + (sameContainers ? 0.5 : 0);
}

function findVeto(
  old: Traits,
  candidate: Traits,
  { sameId, sameNeighbours, wasPeer }: Comparison,
): string | undefined {
  if (contradicts(old.name, candidate.name)) return `it may mean something else than ${quote(old.name, 80)}`;
  if (wasPeer) return "it was there beside it before";
  const hasSharedName = candidate.name === old.name && old.peers.includes(old.name);
  if (hasSharedName && !sameId && sameNeighbours < 2) return "it may be one of those that had the same name";
}

function findDoubt(
  { sameId, sameContainers, sameNeighbours, nameSimilarity, hasOtherWords }: Comparison,
  lead: number,
): string | undefined {
  if (lead < MIN_LEAD) return "another is about as likely";
  const samePosition = sameId || sameNeighbours === 2 || sameNeighbours === 1 && sameContainers;
  if (!samePosition) return "it stands elsewhere";
  if (nameSimilarity < MIN_SIMILARITY) return "its name is quite different";
  if (hasOtherWords) return "a word of its name differs";
}

/** Returns the likeliest of the candidates, if any is likely at all. */
export function findReplacement(old: Traits, candidates: Traits[]): Verdict | undefined {
  const comparisons = candidates.map((candidate) => compare(old, candidate));
  const scores = comparisons.map(scoreOf);
  const [best = 0, secondBest = 0] = scores.toSorted((a, b) => b - a);
  if (best < MIN_SCORE) return undefined;
  const index = scores.indexOf(best);
  return {
    index,
    veto: findVeto(old, candidates[index], comparisons[index]),
    doubt: findDoubt(comparisons[index], best - secondBest),
  };
}
