/** Takes out of a report what its reader must not learn: texts from the screen, and who the user is. */
import { homedir, hostname, userInfo } from "node:os";
import type { WindowInfo } from "../../../core/driver.ts";
import { escapeRegex } from "../../../core/text.ts";
import { withoutQuotations } from "./quotations.ts";

/** A home folder in any spelling, such as the short one of Windows. */
const HOME_FOLDER = /(?:[A-Z]:)?[\\/]+(?:Users|home)[\\/]+[^\\/\s]+/gi;
/** A shorter name would match the ordinary words of a message. */
const MIN_NAME_LENGTH = 3;

/** Some accounts have no entry in the system's list of users. */
function orNothing(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

function replaceWord(text: string, word: string, placeholder: string): string {
  if (word.length < MIN_NAME_LENGTH) return text;
  return text.replace(
    new RegExp(`(?<![\\p{L}\\p{N}<])${escapeRegex(word)}(?![\\p{L}\\p{N}>])`, "gu"),
    placeholder,
  );
}

export class PrivacyFilter {
  readonly #foreignNames = new Set<string>();
  readonly #ownNames = new Set<string>();

  /**
   * `isOwnText` tells the quotations that may stay, because the self-test itself has put them on the screen.
   * `folder` is the self-test's temporary folder, whose path may hold the user's name.
   */
  constructor(private readonly options: { folder: string; isOwnText(text: string): boolean }) {}

  /** Messages name programs without quotes, so those names must be known. */
  noteWindows(windows: Pick<WindowInfo, "names">[]): void {
    for (const name of windows.flatMap(({ names }) => names)) this.#foreignNames.add(name);
  }

  /** The name of a program that the self-test starts stays, also if the user has that program open. */
  allowName(name: string): void {
    this.#ownNames.add(name.toLowerCase());
  }

  clean(text: string): string {
    const { folder, isOwnText } = this.options;
    const mayStay = (quoted: string): boolean =>
      isOwnText(quoted) || this.#ownNames.has(quoted.toLowerCase());
    let cleaned = withoutQuotations(text, mayStay).replaceAll(folder, "<folder>");
    // The name after a window's title may be any text, so nothing tells where it ends.
    const own = [...this.#ownNames].map((name) => `(?!${escapeRegex(name)}(?:[ ,:;.]|$))`).join("");
    cleaned = cleaned.replace(new RegExp(`(?<=window "[^"]*" of )${own}.*`, "gis"), "<program>");
    cleaned = replaceWord(cleaned, orNothing(homedir), "<home>").replace(HOME_FOLDER, "<home>");
    for (const name of [...this.#foreignNames].sort((a, b) => b.length - a.length)) {
      if (!this.#ownNames.has(name.toLowerCase())) cleaned = replaceWord(cleaned, name, "<program>");
    }
    const users = [orNothing(() => userInfo().username), Deno.env.get("USER"), Deno.env.get("USERNAME")];
    for (const user of users) cleaned = replaceWord(cleaned, user ?? "", "<user>");
    return replaceWord(cleaned, orNothing(hostname), "<host>");
  }
}
