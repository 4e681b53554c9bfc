/** Fetches the OCR data of a language from its npm package. */
import { dirname, join } from "node:path";
import { AgentError, explained } from "../../core/errors.ts";
import { entryInfo } from "../../core/paths.ts";
import { languageFile } from "../../vision/ocr/languages.ts";
import type { Progress } from "./job.ts";
import { fetchPackage } from "./packages.ts";

/** Installs the language's file atomically, so that a partial download is never used. */
export function installLanguage(name: string, job: Progress): Promise<void> {
  const target = languageFile(name);
  const identifier = `@tesseract.js-data/${name}`;
  return explained(`install the language ${name}`, async () => {
    await Deno.mkdir(dirname(target), { recursive: true, mode: 0o700 });
    const staging = await Deno.makeTempDir({ dir: dirname(target), prefix: ".fetching-" });
    try {
      await fetchPackage(staging, { identifier, version: "1.0.0" }, job);
      const data = join(staging, "node_modules", identifier, "4.0.0_best_int", `${name}.traineddata.gz`);
      if (!entryInfo(data)) {
        throw new AgentError({
          goal: `install ${identifier}`,
          found: "it has no data for this engine",
          hint: "Choose another.",
        });
      }
      await Deno.rename(data, target);
    } finally {
      await Deno.remove(staging, { recursive: true });
    }
  });
}
