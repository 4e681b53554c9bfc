/** Writes the pages that describe methods and properties. */
import type { Field } from "./fields.ts";
import type { Links } from "./links.ts";
import { blocks, codeBlock, inWords, oneLine } from "./markdown.ts";
import type { Form, Member } from "./members.ts";
import type { Page, Section } from "./pages.ts";
import { basesOf, type Reference } from "./reference.ts";

function listItem(links: Links, { name, type, description }: Field, isOptional: boolean): string {
  const head = `- \`${name}\` (${links.type(type)}${isOptional ? ", optional" : ""})`;
  return description ? `${head}: ${oneLine(links.resolve(description))}` : head;
}

function parameterList(links: Links, { parameters }: Form): string {
  return parameters.flatMap((parameter) => [
    listItem(links, parameter, parameter.optional),
    // An argument that may be left out has no required fields, so its fields need no mark.
    ...parameter.fields.map((field) => `  ${listItem(links, field, field.optional && !parameter.optional)}`),
  ]).join("\n");
}

function formText(links: Links, form: Form, isProperty: boolean): string {
  const type = `**${isProperty ? "Type" : "Returns"}** ${links.type(form.type)}`;
  return blocks(
    codeBlock(form.signature),
    links.resolve(form.description),
    form.parameters.length ? blocks("**Parameters**", parameterList(links, form)) : "",
    form.returns ? `${type}: ${links.resolve(form.returns)}` : type,
    "**Example**",
    ...form.examples.map(codeBlock),
  );
}

function memberText(links: Links, { title, forms, isProperty }: Member): string {
  return blocks(`### ${title}`, ...forms.map((form) => formText(links, form, isProperty)));
}

/** Links to each member by its bare name. */
export function memberLinks(links: Links, members: Member[]): string {
  return members.map(({ id, title }) => links.to(id, title.split(".").at(-1))).join(", ");
}

/** Returns the members that an interface inherits from the interfaces of other sections. */
function inheritedMembers(reference: Reference, name: string): Member[] {
  return basesOf(reference.declarations, name).flatMap((base) => [
    ...reference.members.get(base) ?? [],
    ...inheritedMembers(reference, base),
  ]);
}

function sectionText(reference: Reference, links: Links, { name, title = name }: Section): string {
  const members = reference.members.get(name)!;
  const inherited = inheritedMembers(reference, name);
  return blocks(
    `## ${title}`,
    links.resolve(reference.declarations.get(name)!.jsDoc?.doc ?? ""),
    `**Members:** ${memberLinks(links, members)}`,
    inherited.length ? `**Inherited members:** ${memberLinks(links, inherited)}` : "",
    ...members.map((member) => memberText(links, member)),
  );
}

export function methodPage(reference: Reference, links: Links, page: Page): string {
  const guides = Object.entries(page.guides).map(([text, path]) => `[${text}](../${path})`);
  return blocks(
    `# ${page.title}`,
    `This page of the [API reference](../api.md) describes ${page.subject}. The overview explains
    [what the examples assume](../api.md#the-examples). For more background, see ${inWords(guides)}.`,
    ...page.sections.map((section) => sectionText(reference, links, section)),
  );
}
