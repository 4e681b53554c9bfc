/** `agent skill`: prints or installs the page that teaches a coding agent the command line. */
import { dirname, join, resolve } from "node:path";
import { AgentError, explained } from "../../core/errors.ts";
import { entryInfo, withHome } from "../../core/paths.ts";
import { approves } from "../../core/risk.ts";
import { quote } from "../../core/text.ts";
import type { Invocation } from "./command.ts";
import { note, print } from "./output.ts";
import { SKILL } from "./skill-text.ts";

/** Claude Code looks for a project's skills in the first folder, and most other agents in the second. */
const USUAL_FOLDERS = [".claude/skills", ".agents/skills"];

export default async function skill({ args: [verb, folder], options, session }: Invocation): Promise<void> {
  if (verb === undefined) return print(SKILL.trimEnd());
  if (verb !== "install") {
    throw new AgentError({
      goal: `start ${quote(`skill ${verb}`)}`,
      found: 'the only verb is "install"',
      code: "usage",
    });
  }
  const folders = folder === undefined ? USUAL_FOLDERS : [withHome(folder)];
  for (const path of folders.map((skills) => resolve(session.cwd, join(skills, "deskhand", "SKILL.md")))) {
    const goal = `write ${quote(path, Infinity)}`;
    await explained(goal, () => {
      const differs = entryInfo(path) && Deno.readTextFileSync(path) !== SKILL;
      if (differs && !approves(options.yes, "overwrite")) {
        throw new AgentError({
          goal,
          found: "another text is there",
          hint: "Add --yes to replace it.",
          code: "denied",
        });
      }
      if (options.dryRun) return note(`Would ${goal}.`);
      Deno.mkdirSync(dirname(path), { recursive: true });
      Deno.writeTextFileSync(path, SKILL);
      print(path);
    });
  }
}
