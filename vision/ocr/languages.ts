/** Where the data of installed languages is kept. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { AgentError } from "../../core/errors.ts";
import { pluginsFolder } from "../../core/folders.ts";
import { quote } from "../../core/text.ts";

export const BUILT_IN_LANGUAGE = "eng";
const EXTENSION = ".traineddata.gz";

/** The folder is named after the version of Tesseract's data format. */
function languagesFolder(): string {
  return join(pluginsFolder(), ".ocr", "4.0.0");
}

export function languageFile(name: string): string {
  if (!/^[a-z]{3}(_[a-z]+){0,2}$/.test(name)) {
    throw new AgentError({
      goal: `use the language ${quote(name)}`,
      found: "it is no Tesseract code",
      hint: "Give one such as chi_sim, jpn or deu.",
      code: "usage",
    });
  }
  return join(languagesFolder(), name + EXTENSION);
}

/** Returns the language codes, the built-in one first. */
export function installedLanguages(): string[] {
  const files = existsSync(languagesFolder()) ? readdirSync(languagesFolder()) : [];
  const names = files.filter((file) => file.endsWith(EXTENSION)).map((file) =>
    file.slice(0, -EXTENSION.length)
  );
  return [BUILT_IN_LANGUAGE, ...names.sort()];
}
