/** Gives a script's calls its traits, and turns what was healed into a diff to review. */
import { unifiedDiff } from "../../core/diff.ts";
import { describeTarget, keyOf } from "../../core/target.ts";
import type { Source } from "../../sandbox/protocol.ts";
import type { Healing } from "../../tools/tool.ts";
import { comment, locatorCode } from "./code.ts";
import { readTraits, traitLine } from "./traits.ts";

/** Also where a formatter has changed quotes, spaces and commas. */
function spellingsOf(code: string): RegExp {
  const tokens = code.match(/"(?:[^"\\]|\\.)*"|\w+|\S/g)!.map((token) =>
    token.startsWith('"') && token.length > 1
      ? `["'\`]${RegExp.escape(token.slice(1, -1))}["'\`]`
      : (/[})]/.test(token) ? ",?\\s*" : "") + RegExp.escape(token)
  );
  return new RegExp(tokens.join("\\s*"), "g");
}

export class Healer {
  readonly healing: Healing;
  #text: string;

  /** Without `onNotice`, nothing is healed, and errors only propose. */
  constructor(private readonly script: Source, onNotice?: (line: string) => void) {
    this.#text = script.text;
    this.healing = { traits: readTraits(script.text, Boolean(onNotice)), replaced: new Map() };
    if (!onNotice) return;
    this.healing.onHealed = (from, to, traits) => {
      const change = `${describeTarget(from)} is now ${describeTarget(to)}`;
      onNotice(`[HEALED] ${change}`);
      const [old, now] = [spellingsOf(locatorCode(from.steps)), locatorCode(to.steps)];
      // The same words may stand in another window, or before an nth.
      const title = typeof from.window === "string" ? JSON.stringify(from.window).slice(1, -1) : undefined;
      const edited = this.#text.replace(old, (found, at: number, text: string) => {
        const line = text.slice(text.lastIndexOf("\n", at) + 1, at);
        const elsewhere = /\.window\(["'`]/.test(line) && !(title && line.includes(title));
        return elsewhere || /^\s*\.(nth|first|last)\(/.test(text.slice(at + found.length)) ? found : now;
      });
      const start = `// {"for":${JSON.stringify(keyOf(from))},`;
      this.#text = edited === this.#text
        ? `${comment(`To change by hand: ${change}, which is ${now}`)}\n${edited}`
        : edited.replace(new RegExp(`^${RegExp.escape(start)}.*`, "m"), () => traitLine(keyOf(to), traits));
    };
  }

  /** Gives the path of the diff, if anything was healed. The script stays as it is. */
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
