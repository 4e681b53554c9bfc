/** How many labels of the corpus are found by their text, by our reader and by plain tesseract.js. */
import { dirname } from "node:path";
import { createWorker, OEM } from "tesseract.js";
import { boundingBox, centre, contains, type Rect } from "../../core/geometry.ts";
import { columns, print } from "../../frontends/cli/output.ts";
import { encodeImage } from "../../vision/image.ts";
import { engineFiles } from "../../vision/ocr/files.ts";
import { OcrReader } from "../../vision/ocr/reader.ts";
import { matchesOcrText } from "../../vision/ocr/readings.ts";
import type { KeyElement, Shot } from "./corpus.ts";
import { labelsOf, uniqueLabelsOf } from "./labels.ts";

interface Found {
  text: string;
  box: Rect;
  greyed?: boolean;
}

interface Finder {
  name: string;
  read(shot: Shot): Promise<Found[]>;
  close(): Promise<unknown>;
}

interface Result {
  shot: Shot;
  found: Found[];
  ms: number;
}

function deskhandFinder(): Finder {
  const reader = new OcrReader({ languages: ["eng"] });
  return {
    name: "Deskhand",
    read: ({ frame }) => reader.read(frame, new AbortController().signal),
    close: () => reader.close(),
  };
}

/**
 * tesseract.js with its default settings. Any run of words in a line counts as a phrase, so tesseract.js need
 * not tell labels apart.
 */
async function plainTesseract(): Promise<Finder> {
  const options = { langPath: dirname(engineFiles().english), cacheMethod: "none" };
  const worker = await createWorker("eng", OEM.LSTM_ONLY, options);
  await worker.setParameters({ debug_file: "/dev/null" });
  return {
    name: "tesseract.js",
    async read({ frame }): Promise<Found[]> {
      const picture = await encodeImage(frame, "png");
      const { data } = await worker.recognize(picture as Parameters<typeof worker.recognize>[0], {}, {
        blocks: true,
      });
      const lines = (data.blocks ?? []).flatMap((block) => block.paragraphs).flatMap(({ lines }) => lines);
      return lines.flatMap(({ words }) =>
        words.flatMap((_, from) => words.slice(from).map((_, more) => words.slice(from, from + more + 1)))
      ).filter((run) => [run[0], run.at(-1)!].every(({ text }) => text.trim())).map((run) => ({
        text: run.map(({ text }) => text).join(" "),
        box: boundingBox(
          run.map(({ bbox: { x0, y0, x1, y1 } }) => ({ x: x0, y: y0, width: x1 - x0, height: y1 - y0 })),
        ),
      }));
    },
    close: () => worker.terminate(),
  };
}

const isInside = ({ box }: Found, { bounds }: KeyElement): boolean => contains(bounds, centre(box));

/** Two matches are an error, so nothing would be clicked. */
function verdict(label: KeyElement, found: Found[]): "hit" | "wrong" | "twice" | "missed" {
  const matches = found.filter(({ text }) => matchesOcrText(label.name, text));
  if (matches.length !== 1) return matches.length ? "twice" : "missed";
  return isInside(matches[0], label) ? "hit" : "wrong";
}

function row(name: string, results: Result[]): string[] {
  const verdicts = results.flatMap(({ shot, found }) =>
    uniqueLabelsOf(shot).map((label) => verdict(label, found))
  );
  const count = (kind: string): number => verdicts.filter((other) => other === kind).length;
  const ms = results.reduce((sum, result) => sum + result.ms, 0) / results.length;
  const share = `${(100 * count("hit") / verdicts.length).toFixed(1)} %`;
  return [name, verdicts.length, share, count("twice"), count("wrong"), ms.toFixed(0)].map(String);
}

function greyedRow(name: string, results: Result[]): string[] {
  const judged = results.flatMap(({ shot, found }) =>
    labelsOf(shot).flatMap((label) => {
      const phrase = found.find((other) => isInside(other, label) && matchesOcrText(label.name, other.text));
      return phrase ? [{ disabled: label.states.includes("disabled"), greyed: phrase.greyed }] : [];
    })
  );
  const right = (disabled: boolean): string => {
    const group = judged.filter((label) => label.disabled === disabled);
    return `${group.filter(({ greyed }) => greyed === disabled).length} of ${group.length}`;
  };
  return [name, right(true), right(false)];
}

/** The misses of the held-out programs are never shown. */
function printMisses(results: Result[]): void {
  for (const { shot, found } of results.filter(({ shot }) => !shot.heldOut)) {
    const misses = uniqueLabelsOf(shot).filter((label) => verdict(label, found) !== "hit").map((label) => {
      const read = found.filter((phrase) => isInside(phrase, label)).map(({ text }) => text);
      return `${label.name} (${verdict(label, found)}: ${read.join(" ¦ ")})`;
    });
    if (misses.length) print(`${shot.program} ${shot.theme} ${shot.scale}: ${misses.join(", ")}`);
  }
}

export async function measureText(shots: Shot[], { alone = false, misses = false } = {}): Promise<void> {
  const rows = [["Text", "labels", "hit", "found twice", "wrong", "ms a picture"]];
  const greyed = [["Greyed", "disabled, judged so", "enabled, judged so"]];
  for (const start of alone ? [deskhandFinder] : [deskhandFinder, plainTesseract]) {
    const finder = await start();
    const results: Result[] = [];
    for (const shot of shots) {
      const began = performance.now();
      results.push({ shot, found: await finder.read(shot), ms: performance.now() - began });
    }
    await finder.close();
    for (const [set, group] of Map.groupBy(results, ({ shot }) => shot.heldOut ? "held out" : "tuning")) {
      rows.push(row(`${finder.name}, ${set}`, group));
      if (start === deskhandFinder) greyed.push(greyedRow(set, group));
    }
    if (misses && start === deskhandFinder) printMisses(results);
  }
  print(`${columns(rows)}\n\n${columns(greyed)}\n`);
}
