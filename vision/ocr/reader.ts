/** Reads the labels of a picture. */
import { createHash } from "node:crypto";
import type { Rect } from "../../desktop/geometry.ts";
import type { Frame } from "../image.ts";
import { Engine, type Reading } from "./engine.ts";
import { BUILT_IN, installedLanguages } from "./languages.ts";
import { around, findLines, type Line } from "./lines.ts";
import { type Grey, inkOf, stripOf } from "./strip.ts";

/** One label on one line. */
export interface Phrase {
  text: string;
  /** The ink, in the frame's pixels. */
  box: Rect;
  /** From 0 to 100. */
  confidence: number;
  /** Drawn as disabled text is. */
  greyed: boolean;
}

const MOST_REMEMBERED = 4000;
/** A reading this sure is not tried in another size or language. */
const SURE = 88;
/** The height of the ink and the room around it, in the order in which they are tried. */
const SIZES = [[32, 6], [40, 4]];
/** Disabled text has at most this share of the contrast of ordinary text. */
const GREYED = 0.62;
/** Ordinary text is taken to have at least this contrast, also where the picture shows none. */
const LEAST_CONTRAST = 110;

const CHINESE = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー，。：（）]";
const CHINESE_GAP = new RegExp(`(?<=${CHINESE}) +(?=${CHINESE})`, "gu");

/** Icons read as a few odd glyphs, and with little confidence. */
function isText({ text, confidence }: Reading): boolean {
  const glyphs = text.match(/[\p{L}\p{N}]/gu)?.length ?? 0;
  if (glyphs === 0) return /^[+=%<>?]+$/.test(text) && confidence >= 75;
  return confidence >= (glyphs > 3 ? 25 : glyphs > 1 ? 50 : 65);
}

export class Reader {
  readonly #engine: Engine;
  /** By the hash of the ink, the last used at the end. */
  readonly #known = new Map<string, Reading>();

  /** By default, it reads all installed languages. */
  constructor({ languages = installedLanguages() }: { languages?: string[] } = {}) {
    this.#engine = new Engine(languages);
  }

  /** From top to bottom. */
  async read(frame: Frame, signal: AbortSignal): Promise<Phrase[]> {
    signal.throwIfAborted();
    const found = [];
    for (const line of findLines(frame)) {
      const box = await this.#withoutIcons(frame, line, signal);
      const ink = inkOf(frame, box);
      const reading = await this.#recall(ink, signal);
      if (isText(reading)) found.push({ ...reading, box, contrast: ink.contrast });
    }
    const contrasts = found.map(({ contrast }) => contrast).sort((a, b) => b - a);
    const ordinary = Math.max(LEAST_CONTRAST, contrasts[Math.floor(contrasts.length / 5)]);
    return found.map(({ contrast, ...phrase }) => ({ ...phrase, greyed: contrast < ordinary * GREYED }));
  }

  /** Reads the inside of one text field. */
  async readLine(frame: Frame, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    const phrases = await this.read(frame, signal);
    return phrases.sort((a, b) => a.box.x - b.box.x).map(({ text }) => text).join(" ");
  }

  close(): Promise<void> {
    return this.#engine.close();
  }

  /** What looks like an icon stays in the line if it reads as a word. */
  async #withoutIcons(frame: Frame, { box, before, after }: Line, signal: AbortSignal): Promise<Rect> {
    const parts = [box];
    for (const end of [before, after]) {
      if (!end) continue;
      const { text, confidence } = await this.#recall(inkOf(frame, end), signal);
      if (confidence >= 80 && /^\S?([\p{L}\p{N}]{2}|\p{Lo})|^\(\w\)$/u.test(text)) parts.push(end);
    }
    return around(parts);
  }

  async #recall(ink: Grey, signal: AbortSignal): Promise<Reading> {
    const key = ink.width + createHash("sha1").update(ink.data).digest("base64");
    const reading = this.#known.get(key) ?? await this.#recognise(ink, signal);
    this.#known.delete(key);
    this.#known.set(key, reading);
    if (this.#known.size > MOST_REMEMBERED) this.#known.delete(this.#known.keys().next().value!);
    return reading;
  }

  async #recognise(ink: Grey, signal: AbortSignal): Promise<Reading> {
    let best: Reading = { text: "", confidence: 0 };
    for (const [height, padding] of SIZES) {
      const strip = stripOf(ink, height, padding);
      for (const language of this.#engine.languages) {
        const { text, confidence } = await this.#engine.recognise(strip, language, signal);
        // What is plain ASCII is left to English, so that another language cannot change it.
        const own = language === BUILT_IN || language === this.#engine.languages[0] ||
          /(?![a-z])\p{L}/iu.test(text);
        if (own && confidence > best.confidence) best = { text: text.replace(CHINESE_GAP, ""), confidence };
      }
      if (best.confidence >= SURE) break;
    }
    return best;
  }
}
