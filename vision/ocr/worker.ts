/** The thread that runs Tesseract. It is given one line of black text on white at a time. */
import { parentPort, workerData } from "node:worker_threads";
import { gunzipSync, zstdDecompressSync } from "node:zlib";
import loadCore from "tesseract.js-core/tesseract-core-simd-lstm.js";
import type { OcrRequest, OcrResponse, Reading, Setup } from "./engine.ts";

interface Tesseract {
  Init(folder: null, language: string, engine: number): number;
  SetVariable(name: string, value: string): void;
  SetImageFile(orientation: number, angle: number): number;
  GetUTF8Text(): string;
  MeanTextConf(): number;
}

const LSTM_ONLY = 1;
const SETTINGS = { tessedit_pageseg_mode: "13", tessedit_do_invert: "0", user_defined_dpi: "300" };

const setup: Setup = workerData;
const core = Deno.readFileSync(setup.core);
// The compiled program holds the engine compressed.
const wasmBinary = setup.core.endsWith(".zst") ? zstdDecompressSync(core) : core;
const loading = loadCore({ wasmBinary, print() {}, printErr() {} });
const started = new Map<string, Tesseract>();

async function recognise({ language, picture: { width, height, data } }: OcrRequest): Promise<Reading> {
  const { FS, TessBaseAPI } = await loading;
  if (!started.has(language)) {
    const fresh: Tesseract = new TessBaseAPI();
    FS.writeFile(`${language}.traineddata`, gunzipSync(Deno.readFileSync(setup.languages[language])));
    if (fresh.Init(null, language, LSTM_ONLY) !== 0) throw new Error("its data is damaged");
    FS.unlink(`${language}.traineddata`);
    for (const [name, value] of Object.entries(SETTINGS)) fresh.SetVariable(name, value);
    started.set(language, fresh);
  }
  const tesseract = started.get(language)!;
  const header = new TextEncoder().encode(`P5\n${width} ${height}\n255\n`);
  const file = new Uint8Array(header.length + data.length);
  file.set(header);
  file.set(data, header.length);
  FS.writeFile("/input", file);
  if (tesseract.SetImageFile(1, 0) !== 0) throw new Error("the picture was refused");
  return { text: tesseract.GetUTF8Text().trim(), confidence: tesseract.MeanTextConf() };
}

parentPort!.on("message", async (request: OcrRequest) => {
  const outcome = await recognise(request).catch((error) => ({ failure: String(error?.message ?? error) }));
  parentPort!.postMessage({ id: request.id, ...outcome } satisfies OcrResponse);
});
