/** `agent ocr`: lists, installs and removes the languages that OCR reads. */
import { AgentError, explained } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { BUILT_IN_LANGUAGE, installedLanguages, languageFile } from "../../vision/ocr/languages.ts";
import type { Invocation } from "./command.ts";
import { note, print, printJson } from "./output.ts";

export default async function ocr({ args, flags, options, session }: Invocation): Promise<void> {
  const [verb, ...names] = args;
  const isValid = names.length === 0 ? verb === "list" : verb === "install" || verb === "remove";
  if (!isValid) {
    throw new AgentError({
      goal: `start ${quote(`ocr ${args.join(" ")}`)}`,
      found: "it has no such form",
      hint: 'Write "ocr list", "ocr install chi_sim" or "ocr remove chi_sim".',
      code: "usage",
    });
  }
  const files = names.map(languageFile);
  const unremovable = names.find((name) =>
    name === BUILT_IN_LANGUAGE || !installedLanguages().includes(name)
  );
  if (verb === "remove" && unremovable) {
    const found = unremovable === BUILT_IN_LANGUAGE ? "it is built in" : "it is not installed";
    throw new AgentError({
      goal: `remove ${unremovable}`,
      found,
      hint: 'See "agent ocr list".',
      code: "usage",
    });
  }
  const printStatus = flags.json ? note : print;
  for (const [index, name] of names.entries()) {
    if (name === BUILT_IN_LANGUAGE) printStatus(`${name} is built in.`);
    else if (options.dryRun) note(`Would ${verb} ${name}.`);
    else if (verb === "remove") {
      await explained(`remove ${name}`, () => Deno.remove(files[index]));
      printStatus(`Removed ${name}.`);
    } else {
      const { installLanguage } = await import("../../plugins/market/languages.ts");
      await installLanguage(name, { signal: session.signal, progress: note });
      printStatus(`Installed ${name}. The next run reads it.`);
    }
  }
  if (flags.json) printJson(installedLanguages());
  else if (verb === "list") print(installedLanguages().join("\n"));
}
