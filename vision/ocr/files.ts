// Locates the files of the OCR engine. The compiled program has its own version of this file, which names the
// embedded copies.
import { fileURLToPath } from "node:url";

// This function is never called. It exists because `deno install -g` fetches only the packages that some
// module imports.
void ((): unknown => [import("tesseract.js-core"), import("@tesseract.js-data/eng")]);

export function engineFiles(): { worker: string; core: string; english: string } {
  return {
    worker: fileURLToPath(new URL("worker.ts", import.meta.url)),
    core: fileURLToPath(import.meta.resolve("tesseract.js-core/tesseract-core-simd-lstm.wasm")),
    english: fileURLToPath(import.meta.resolve("@tesseract.js-data/eng/4.0.0_best_int/eng.traineddata.gz")),
  };
}
