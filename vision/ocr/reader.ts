/** Reads the labels of a picture. */
import { createHash } from "node:crypto";
import { around, type Rect } from "../../core/geometry.ts";
import type { Frame } from "../image.ts";
import { Engine, type Reading } from "./engine.ts";
import { BUILT_IN, installedLanguages } from "./languages.ts";
import { findLines, type Layout, MIN_HEIGHT, type Word } from "./lines.ts";
import { type Grey, inkOf, startsWithSlash, stripOf } from "./strip.ts";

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

interface Piece extends Reading {
  box: Rect;
  contrast: number;
}

/** In glyphs, with the room that those beside it leave. */
const WIDEST_SPACE = 1.65;
const MAX_REMEMBERED = 4000;
/** The height of the ink and the room above and below it. Each is tried until a reading is `sure`. */
const SIZES = [
  { height: 32, padding: 6, sure: 88 },
  { height: 40, padding: 4, sure: 70 },
  { height: 24, padding: 3, sure: 0 },
];
/** Disabled text has at most this share of the contrast of ordinary text. */
const GREYED = 0.62;
/** Ordinary text is taken to have at least this contrast, also where the picture shows none. */
const MIN_CONTRAST = 110;

const CHINESE = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー，。：（）]";
const CHINESE_GAP = new RegExp(`(?<=${CHINESE}) +(?=${CHINESE})`, "gu");

/** Icons read as a few odd glyphs, and with little confidence. */
function isText({ text, confidence }: Reading): boolean {
  const glyphs = text.match(/[\p{L}\p{N}]/gu)?.length ?? 0;
  if (glyphs === 0) return /^[+=%<>?]+$/.test(text) && confidence >= 75;
  return confidence >= (glyphs > 3 ? 25 : glyphs > 1 ? 50 : 65);
}

function isWord({ text, confidence }: Reading): boolean {
  // A "Q" hangs below the line as an icon does.
  return text === "Q" || confidence >= 80 && /^\S?([\p{L}\p{N}]{2}|\p{Lo})|^\(\w\)$/u.test(text);
}

/** A space of a fixed-width font is as wide as the room between labels may be, but only one glyph wide. */
function joined(pieces: Piece[], gap: Layout["gap"]): Piece[] {
  const pitch = ({ box, text }: Piece): number => text.length > 1 ? box.width / (text.length - 0.2) : 0;
  const spaced = (a: Piece, b: Piece): boolean => {
    const [narrow, wide] = [Math.min(pitch(a), pitch(b)), Math.max(pitch(a), pitch(b))];
    const even = Math.min(a.text.length, b.text.length) < 4 || narrow >= wide * 0.88;
    return even && gap(a.box, b.box) <= Math.min(wide, a.box.height * 1.1) * WIDEST_SPACE;
  };
  const phrases: Piece[] = [];
  for (const piece of pieces.toSorted((a, b) => a.box.x - b.box.x)) {
    const start = phrases.find((other) => spaced(other, piece));
    if (!start) phrases.push(piece);
    else {
      start.text += ` ${piece.text}`;
      start.box = around([start.box, piece.box]);
      start.confidence = Math.min(start.confidence, piece.confidence);
    }
  }
  return phrases;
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
    const { lines, gap } = findLines(frame);
    const pieces: Piece[] = [];
    for (const line of lines) {
      for (const box of await this.#betweenIcons(frame, line, signal)) {
        const ink = inkOf(frame, box);
        const reading = await this.#recall(ink, signal);
        if (isText(reading)) pieces.push({ ...reading, box, contrast: ink.contrast });
      }
    }
    const found = joined(pieces, gap).sort((a, b) => a.box.y - b.box.y || a.box.x - b.box.x);
    const contrasts = found.map(({ contrast }) => contrast).sort((a, b) => b - a);
    const ordinary = Math.max(MIN_CONTRAST, contrasts[Math.floor(contrasts.length / 5)]);
    return found.map(({ contrast, ...phrase }) => ({ ...phrase, greyed: contrast < ordinary * GREYED }));
  }

  /** Reads the inside of one text field. */
  async readLine(frame: Frame, signal: AbortSignal): Promise<string> {
    const phrases = await this.read(frame, signal);
    return phrases.sort((a, b) => a.box.x - b.box.x).map(({ text }) => text).join(" ");
  }

  close(): Promise<void> {
    return this.#engine.close();
  }

  /** What looks like an icon stays in the line if it reads as a word. */
  async #betweenIcons(frame: Frame, line: Word[], signal: AbortSignal): Promise<Rect[]> {
    const labels: Rect[][] = [[]];
    for (const { box, odd } of line) {
      if (odd && !isWord(await this.#recall(inkOf(frame, box), signal))) labels.push([]);
      else labels.at(-1)!.push(box);
    }
    return labels.filter(({ length }) => length).map(around).filter(({ height }) => height >= MIN_HEIGHT);
  }

  async #recall(ink: Grey, signal: AbortSignal): Promise<Reading> {
    const key = ink.width + createHash("sha1").update(ink.data).digest("base64");
    const reading = this.#known.get(key) ?? await this.#recognise(ink, signal);
    this.#known.delete(key);
    this.#known.set(key, reading);
    if (this.#known.size > MAX_REMEMBERED) this.#known.delete(this.#known.keys().next().value!);
    return reading;
  }

  async #recognise(ink: Grey, signal: AbortSignal): Promise<Reading> {
    let best: Reading = { text: "", confidence: 0 };
    for (const { height, padding, sure } of SIZES) {
      const strip = stripOf(ink, height, padding);
      for (const language of this.#engine.languages) {
        const { text, confidence } = await this.#engine.recognise(strip, language, signal);
        // What is plain ASCII is left to English, so that another language cannot change it.
        const own = language === BUILT_IN || language === this.#engine.languages[0] ||
          /(?![a-z])\p{L}/iu.test(text);
        if (own && confidence > best.confidence) best = { text: text.replace(CHINESE_GAP, ""), confidence };
      }
      if (best.confidence >= sure) break;
    }
    const text = best.text.replace(/^[Jf]/, (letter) => startsWithSlash(ink) ? "/" : letter)
      .replace(/^[l|](?= \p{Ll})/u, "I");
    return { ...best, text };
  }
}
