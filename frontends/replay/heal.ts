/** Supplies a script's saved traits to its calls, and turns the healed locators into a diff for the user. */
import { unifiedDiff } from "../../core/diff.ts";
import { describePattern, describeTarget, keyOf, type Pattern, type Target } from "../../core/target.ts";
import { printable } from "../../core/text.ts";
import { menuKeyOf, nameIsContent, type Traits } from "../../core/traits.ts";
import type { Source } from "../../sandbox/protocol.ts";
import type { Healing } from "../../tools/tool.ts";
import { comment, literal, locatorCode, patternCode } from "./code.ts";
import { readTraits, traitLine } from "./traits.ts";

/** Stands for the program's variable in the code of a locator that holds another locator. */
const PROGRAM = "$program";

/**
 * Returns a pattern that matches the code, even after a formatter has changed its quotes, spaces and commas. Its
 * first group is the program's variable, if the code has one.
 */
function patternForCode(code: string): RegExp {
  const tokens = code.match(/"(?:[^"\\]|\\.)*"|[\w$]+|\S/g)!.map((token) => {
    if (token === PROGRAM) return "([\\w$]+)";
    const isString = token.startsWith('"') && token.length > 1;
    if (isString) return `["'\`]${RegExp.escape(token.slice(1, -1))}["'\`]`;
    const trailingComma = /[})]/.test(token) ? ",?\\s*" : "";
    return trailingComma + RegExp.escape(token);
  });
  return new RegExp(tokens.join("\\s*"), "g");
}

/** Whether the code that starts at `offset` follows the name of a window other than `window`. */
function isInOtherWindow(text: string, offset: number, window?: Pattern): boolean {
  const lineStart = text.slice(text.lastIndexOf("\n", offset) + 1, offset);
  if (!/\.window\(["'`/]/.test(lineStart)) return false;
  return window === undefined || !patternForCode(literal(patternCode(window))).test(lineStart);
}

function withTraitLine(text: string, key: string, line: string): string {
  const start = `// ${printable(`{"for":${JSON.stringify(key)},`)}`;
  return text.replace(new RegExp(`^${RegExp.escape(start)}.*`, "m"), () => line);
}

export class Healer {
  readonly healing: Healing;
  /** The script's text with the healed locators. */
  #text: string;

  /** Without `onNotice`, nothing is healed, and an error only proposes the replacement. */
  constructor(private readonly script: Source, onNotice?: (line: string) => void) {
    this.#text = script.text;
    const traits = readTraits(script.text, Boolean(onNotice));
    this.healing = { traits, replaced: new Map(), renamedItems: new Map() };
    if (!onNotice) return;
    this.healing.onHealed = (...change) => onNotice(`[HEALED] ${this.#replaceLocator(...change)}`);
    this.healing.onItemHealed = (...change) => onNotice(`[HEALED] ${this.#renameItem(...change)}`);
  }

  /** Returns the change in words. */
  #replaceLocator(from: Target, to: Target, traits: Traits): string {
    const change = `${describeTarget(from)} is now ${describeTarget(to)}`;
    const text = this.#text;
    let edited = text;
    for (const match of [...text.matchAll(patternForCode(locatorCode(from.steps, PROGRAM)))].reverse()) {
      const [before, after] = [text.slice(0, match.index), edited.slice(match.index + match[0].length)];
      const line = before.slice(before.lastIndexOf("\n") + 1);
      // The same code means another element if it follows another window, or if an nth follows it.
      if (isInOtherWindow(text, match.index, from.window) || /^\s*\.(nth|first|last)\(/.test(after)) continue;
      // The name of a text is what an assertion on it expects.
      const old = this.healing.traits.get(keyOf(from))!;
      if (line.includes("expect(") && nameIsContent(old) && old.name !== traits.name) continue;
      const program = match[1] ?? /([\w$]+)(\.window\(.*\))?$/.exec(line)?.[1];
      edited = before + locatorCode(to.steps, program) + after;
    }
    this.#apply(edited, `${change}, which is ${locatorCode(to.steps)}`, [
      keyOf(from),
      traitLine(keyOf(to), traits),
    ]);
    return change;
  }

  /** Returns the change in words. */
  #renameItem(window: Pattern | undefined, from: Pattern[], traits: Traits): string {
    const to = from.with(-1, traits.name);
    const codeOf = (path: Pattern[]): string => `.menu(${path.map(patternCode).map(literal).join(", ")}`;
    const change = `${menuKeyOf(window, from)} is now ${to.map(describePattern).join(" > ")}`;
    let edited = this.#text.replace(
      patternForCode(codeOf(from)),
      (match, offset: number, text: string) => isInOtherWindow(text, offset, window) ? match : codeOf(to),
    );
    // The keys of the items in a submenu start with the path to that submenu.
    const startOf = (path: Pattern[]): string => `${menuKeyOf(undefined, path)} > `;
    for (const [key, inner] of edited === this.#text ? [] : readTraits(edited, false)) {
      if (!key.startsWith(startOf(from))) continue;
      edited = withTraitLine(edited, key, traitLine(startOf(to) + key.slice(startOf(from).length), inner));
    }
    this.#apply(edited, change, [menuKeyOf(window, from), traitLine(menuKeyOf(window, to), traits)]);
    return change;
  }

  /** Takes the edited text and the new traits. If the code was not found, a comment asks for the change instead. */
  #apply(edited: string, change: string, [oldKey, newLine]: [string, string]): void {
    this.#text = edited === this.#text
      ? `${comment(`To change by hand: ${change}`)}\n${edited}`
      : withTraitLine(edited, oldKey, newLine);
  }

  /**
   * Writes the diff beside the script and returns its path, if anything was healed. The script is not
   * changed.
   */
  async writeDiff(): Promise<string | undefined> {
    const { name, path, text } = this.script;
    if (this.#text === text) return;
    await Deno.writeTextFile(
      `${path}.diff`,
      `--- a/${name}\n+++ b/${name}\n${await unifiedDiff(text, this.#text)}\n`,
    );
    return `${name}.diff`;
  }
}
