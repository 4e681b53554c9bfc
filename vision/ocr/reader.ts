/** Reads the texts of a picture by OCR, and caches the result for each piece of text. */
import { createHash } from "node:crypto";
import { BoundedMap } from "../../core/bounded-map.ts";
import { boundingBox, type Rect } from "../../core/geometry.ts";
import type { Frame } from "../image.ts";
import { Engine, type Reading } from "./engine.ts";
import { BUILT_IN_LANGUAGE, installedLanguages } from "./languages.ts";
import { findLines, type Layout, MIN_HEIGHT, type Word } from "./lines.ts";
import { type Grey, inkOf, startsWithSlash, stripOf } from "./strip.ts";

/** One label on one line. */
export interface Phrase {
  text: string;
  /** The box around the glyphs, in the frame's pixels. */
  box: Rect;
  /** From 0 to 100. */
  confidence: number;
  /** The text is drawn faintly, as disabled text is. */
  greyed: boolean;
  /** The brightness of the glyphs, from 0 to 255. */
  inkBrightness?: number;
}

interface Piece extends Reading {
  box: Rect;
  contrast: number;
  inkBrightness: number;
}

/** The widest space in glyph widths, including the margins of the glyphs beside it. */
const MAX_SPACE_WIDTH = 1.65;
const MAX_CACHE_ENTRIES = 4000;
/**
 * The heights at which text is given to Tesseract, with the padding above and below. They are tried in order
 * until a reading has `enoughConfidence`.
 */
const SIZES = [
  { height: 32, padding: 6, enoughConfidence: 88 },
  { height: 40, padding: 4, enoughConfidence: 70 },
  { height: 24, padding: 3, enoughConfidence: 0 },
];
/** The confidence of a reading whose numbers come out differently at another size. */
const DISPUTED_CONFIDENCE = 70;
const MAX_BITMAP_HEIGHT = 16;
/** Disabled text has at most this share of the contrast of ordinary text. */
const MAX_GREYED_CONTRAST = 0.62;
/** Ordinary text is assumed to have at least this contrast, even if the picture shows no such text. */
const MIN_CONTRAST = 110;

const CHINESE = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー，。：（）]";
const CHINESE_GAP = new RegExp(`(?<=${CHINESE}) +(?=${CHINESE})`, "gu");

/** Icons read as a few odd glyphs, and with little confidence. */
function isText({ text, confidence }: Reading): boolean {
  const glyphs = text.match(/[\p{L}\p{N}]/gu)?.length ?? 0;
  if (glyphs === 0) return /^[+=%<>?]+$/.test(text) && confidence >= 75;
  if (glyphs === 1) return confidence >= 65;
  return confidence >= (glyphs > 3 ? 25 : 50);
}

/** In a small font without smoothing, a pixel or two tell a point from a comma, or 8 from B. Tesseract misses that. */
function isSmallBitmap({ data, height }: Grey): boolean {
  return height <= MAX_BITMAP_HEIGHT && data.every((ink) => ink === 0 || ink === 255);
}

function isWord({ text, confidence }: Reading): boolean {
  // A "Q" hangs below the line as an icon does.
  return text === "Q" || confidence >= 80 && /^\S?([\p{L}\p{N}]{2}|\p{Lo})|^\(\w\)$/u.test(text);
}

/**
 * Joins pieces that only a space separates. A space of a fixed-width font can be as wide as the gap between
 * labels, but is only one glyph wide.
 */
function joinPieces(pieces: Piece[], gap: Layout["gap"]): Piece[] {
  const pitch = ({ box, text }: Piece): number => text.length > 1 ? box.width / (text.length - 0.2) : 0;
  const isOneSpaceApart = (a: Piece, b: Piece): boolean => {
    const [narrow, wide] = [Math.min(pitch(a), pitch(b)), Math.max(pitch(a), pitch(b))];
    const even = Math.min(a.text.length, b.text.length) < 4 || narrow >= wide * 0.88;
    return even && gap(a.box, b.box) <= Math.min(wide, a.box.height * 1.1) * MAX_SPACE_WIDTH;
  };
  const phrases: Piece[] = [];
  for (const piece of pieces.toSorted((a, b) => a.box.x - b.box.x)) {
    const start = phrases.find((other) => isOneSpaceApart(other, piece));
    if (!start) phrases.push(piece);
    else {
      start.text += ` ${piece.text}`;
      start.box = boundingBox([start.box, piece.box]);
      start.confidence = Math.min(start.confidence, piece.confidence);
    }
  }
  return phrases;
}

export class OcrReader {
  readonly #engine: Engine;
  /** Readings by the hash of their ink, with the most recently used at the end. */
  readonly #cache = new BoundedMap<string, Reading>(MAX_CACHE_ENTRIES);

  /** By default, the reader uses all installed languages. */
  constructor({ languages = installedLanguages() }: { languages?: string[] } = {}) {
    this.#engine = new Engine(languages);
  }

  get languages(): string[] {
    return this.#engine.languages;
  }

  /** Returns the phrases from top to bottom. */
  async read(frame: Frame, signal: AbortSignal): Promise<Phrase[]> {
    signal.throwIfAborted();
    const { lines, gap } = findLines(frame);
    const pieces: Piece[] = [];
    for (const line of lines) {
      for (const box of await this.#splitAtIcons(frame, line, signal)) {
        const ink = inkOf(frame, box);
        const reading = await this.#cachedRecognise(ink, signal);
        if (isText(reading)) {
          pieces.push({ ...reading, box, contrast: ink.contrast, inkBrightness: ink.brightness });
        }
      }
    }
    const found = joinPieces(pieces, gap).sort((a, b) => a.box.y - b.box.y || a.box.x - b.box.x);
    const contrasts = found.map(({ contrast }) => contrast).sort((a, b) => b - a);
    const ordinary = Math.max(MIN_CONTRAST, contrasts[Math.floor(contrasts.length / 5)]);
    return found.map(({ contrast, ...phrase }) => ({
      ...phrase,
      greyed: contrast < ordinary * MAX_GREYED_CONTRAST,
    }));
  }

  /** Reads the inside of one text field. */
  async readLine(frame: Frame, signal: AbortSignal): Promise<string> {
    const phrases = await this.read(frame, signal);
    return phrases.sort((a, b) => a.box.x - b.box.x).map(({ text }) => text).join(" ");
  }

  close(): Promise<void> {
    return this.#engine.close();
  }

  /** Splits a line at its icons. A word that looks like an icon stays in the line if it reads as a word. */
  async #splitAtIcons(frame: Frame, line: Word[], signal: AbortSignal): Promise<Rect[]> {
    const labels: Rect[][] = [[]];
    for (const { box, iconLike } of line) {
      if (iconLike && !isWord(await this.#cachedRecognise(inkOf(frame, box), signal))) labels.push([]);
      else labels.at(-1)!.push(box);
    }
    return labels.filter(({ length }) => length).map(boundingBox).filter(({ height }) =>
      height >= MIN_HEIGHT
    );
  }

  async #cachedRecognise(ink: Grey, signal: AbortSignal): Promise<Reading> {
    const key = ink.width + createHash("sha1").update(ink.data).digest("base64");
    const reading = this.#cache.get(key) ?? await this.#recognise(ink, signal);

    this.#cache.set(key, reading);

    return reading;
  }

  async #recognise(ink: Grey, signal: AbortSignal): Promise<Reading> {
    let best: Reading = { text: "", confidence: 0 };
    let bestLanguage = BUILT_IN_LANGUAGE;
    for (const { height, padding, enoughConfidence } of SIZES) {
      const strip = stripOf(ink, height, padding);
      for (const language of this.#engine.languages) {
        const { text, confidence } = await this.#engine.recognise(strip, language, signal);
        // Plain ASCII is left to English, so that another language cannot change it.
        const isEligible = language === BUILT_IN_LANGUAGE || language === this.#engine.languages[0] ||
          /(?![a-z])\p{L}/iu.test(text);
        if (isEligible && confidence > best.confidence) {
          best = { text: text.replace(CHINESE_GAP, ""), confidence };
          bestLanguage = language;
        }
      }
      if (best.confidence >= enoughConfidence) break;
    }
    if (best.confidence > DISPUTED_CONFIDENCE) {
      const isDoubtful = /\d/.test(best.text) && isSmallBitmap(ink) ||
        await this.#isNumberDisputed(ink, best, bestLanguage, signal);
      if (isDoubtful) best.confidence = DISPUTED_CONFIDENCE;
    }
    const text = best.text.replace(/^[Jf]/, (letter) => startsWithSlash(ink) ? "/" : letter)
      .replace(/^[l|](?= \p{Ll})/u, "I");
    return { ...best, text };
  }

  /**
   * Whether a number in the reading comes out differently at another size. No dictionary corrects a number,
   * and Tesseract is often confident of a wrong digit or separator.
   */
  async #isNumberDisputed(
    ink: Grey,
    { text }: Reading,
    language: string,
    signal: AbortSignal,
  ): Promise<boolean> {
    const numbersIn = (words: string): string => words.match(/\d+(?:[.,:]\d+)*/g)?.join(" ") ?? "";
    if (numbersIn(text).length < 2) return false;
    for (const { height, padding } of SIZES.slice(1)) {
      const other = await this.#engine.recognise(stripOf(ink, height, padding), language, signal);
      if (numbersIn(other.text) !== numbersIn(text)) return true;
    }
    return false;
  }
}
