/** Supplies a script's saved traits to its calls, and turns the healed locators into a diff for the user. */
import { unifiedDiff } from "../../core/diff.ts";
import { describeTarget, keyOf } from "../../core/target.ts";
import type { Source } from "../../sandbox/protocol.ts";
import type { Healing } from "../../tools/tool.ts";
import { comment, locatorCode } from "./code.ts";
import { readTraits, traitLine } from "./traits.ts";

/**
 * Returns a pattern that matches the code, even after a formatter has changed its quotes, spaces and commas.
 */
function patternForCode(code: string): RegExp {
  const tokens = code.match(/"(?:[^"\\]|\\.)*"|\w+|\S/g)!.map((token) => {
    const isString = token.startsWith('"') && token.length > 1;
    if (isString) return `["'\`]${RegExp.escape(token.slice(1, -1))}["'\`]`;
    const trailingComma = /[})]/.test(token) ? ",?\\s*" : "";
    return trailingComma + RegExp.escape(token);
  });
  return new RegExp(tokens.join("\\s*"), "g");
}

export class Healer {
  readonly healing: Healing;
  /** The script's text with the healed locators. */
  #text: string;

  /** Without `onNotice`, nothing is healed, and an error only proposes the replacement. */
  constructor(private readonly script: Source, onNotice?: (line: string) => void) {
    this.#text = script.text;
    this.healing = { traits: readTraits(script.text, Boolean(onNotice)), replaced: new Map() };
    if (!onNotice) return;
    this.healing.onHealed = (from, to, traits) => {
      const change = `${describeTarget(from)} is now ${describeTarget(to)}`;
      onNotice(`[HEALED] ${change}`);
      const newCode = locatorCode(to.steps);
      const title = typeof from.window === "string" ? JSON.stringify(from.window).slice(1, -1) : undefined;
      const oldCode = patternForCode(locatorCode(from.steps));
      const edited = this.#text.replace(oldCode, (match, offset: number, text: string) => {
        // The same code means another element if it follows another window, or if an nth follows it.
        const lineStart = text.slice(text.lastIndexOf("\n", offset) + 1, offset);
        const inOtherWindow = /\.window\(["'`]/.test(lineStart) && !(title && lineStart.includes(title));
        const hasPosition = /^\s*\.(nth|first|last)\(/.test(text.slice(offset + match.length));
        return inOtherWindow || hasPosition ? match : newCode;
      });
      if (edited === this.#text) {
        this.#text = `${comment(`To change by hand: ${change}, which is ${newCode}`)}\n${edited}`;
        return;
      }
      const traitsStart = `// {"for":${JSON.stringify(keyOf(from))},`;
      const oldTraits = new RegExp(`^${RegExp.escape(traitsStart)}.*`, "m");
      this.#text = edited.replace(oldTraits, () => traitLine(keyOf(to), traits));
    };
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
