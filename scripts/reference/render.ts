/** Puts the pages of the reference together. */
import { runDeno } from "./deno-doc.ts";
import { Links } from "./links.ts";
import { blocks } from "./markdown.ts";
import { memberLinks, methodPage } from "./method-pages.ts";
import { PAGES, TYPES_PAGE } from "./pages.ts";
import type { Reference } from "./reference.ts";
import { typesPage } from "./types-page.ts";

const NOTICE = "<!-- `deno task reference` generates this page from doc comments and scripts/reference/. -->";

function overviewPage(reference: Reference): string {
  const links = new Links(reference, (file) => `api/${file}`);
  const entries = PAGES.map(({ file, title, subject, sections }) =>
    blocks(
      `### ${title}`,
      `[${title}](api/${file}) describes ${subject}.`,
      sections.map(({ name, title = name }) =>
        `- **${title}:** ${memberLinks(links, reference.members.get(name)!)}`
      ).join("\n"),
    )
  );
  return blocks(
    links.resolve(Deno.readTextFileSync(new URL("overview.md", import.meta.url))),
    ...entries,
    "### Types",
    `[Types](api/${TYPES_PAGE.file}) describes results, errors and the options of \`createAgent\`.`,
    reference.types.map((name) => links.to(name)).join(", "),
  );
}

/** Returns the formatted text of each page, by its path from the root of the repository. */
export async function renderPages(reference: Reference): Promise<Map<string, string>> {
  const linksFrom = (own: string): Links => new Links(reference, (file) => file === own ? "" : file);
  const drafts = [
    ["docs/api.md", overviewPage(reference)],
    ...PAGES.map((page) => [`docs/api/${page.file}`, methodPage(reference, linksFrom(page.file), page)]),
    [`docs/api/${TYPES_PAGE.file}`, typesPage(reference, linksFrom(TYPES_PAGE.file))],
  ];
  const format = (text: string): Promise<string> => runDeno(["fmt", "--ext=md", "-"], blocks(NOTICE, text));
  return new Map(await Promise.all(drafts.map(async ([path, text]) => [path, await format(text)] as const)));
}
