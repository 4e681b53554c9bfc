/** Collects all that the reference describes, and checks that the doc comments are complete. */
import { globSync } from "node:fs";
import { type Declarations, readDeclarations, ROOT, type Type } from "./deno-doc.ts";
import { fieldsOfDeclaration } from "./fields.ts";
import { type Form, type Member, membersOf } from "./members.ts";
import { isApiObject, PAGES, SOURCES, TYPES_PAGE } from "./pages.ts";
import { referencedName } from "./print-type.ts";

export interface Reference {
  declarations: Declarations;
  /** The members of each section, by the section's name. */
  members: ReadonlyMap<string, Member[]>;
  /** The names on the page of types, in alphabetical order. */
  types: string[];
}

/** Returns the names of the types that a type refers to. */
export function namesIn(type: Type): string[] {
  switch (type.kind) {
    case "typeRef":
      return [referencedName(type), ...(type.value.typeParams ?? []).flatMap(namesIn)];
    case "union":
    case "intersection":
      return type.value.flatMap(namesIn);
    case "array":
    case "parenthesized":
      return namesIn(type.value);
    case "fnOrConstructor":
      return [...type.value.params, type.value].flatMap(({ tsType }) => namesIn(tsType));
    case "typeLiteral":
      return (type.value.properties ?? []).flatMap(({ tsType }) => namesIn(tsType));
    default:
      return [];
  }
}

/** An options type is expanded where it is used, so only the types of its fields count. */
function typesUsedBy({ parameters, type }: Form): Type[] {
  const ofParameters = parameters.flatMap((parameter) =>
    parameter.fields.length ? parameter.fields.map((field) => field.type) : [parameter.type]
  );
  return [...ofParameters, type];
}

function collectTypes(declarations: Declarations, members: Member[]): string[] {
  const used = members.flatMap(({ forms }) => forms).flatMap(typesUsedBy).flatMap(namesIn);
  const isData = (name: string): boolean => declarations.has(name) && !isApiObject(name);
  const names = new Set([...TYPES_PAGE.always, ...used].filter(isData));
  // The loop also visits the names that it adds.
  for (const name of names) {
    const inner = fieldsOfDeclaration(declarations, name).flatMap(({ type }) => namesIn(type));
    for (const other of inner.filter(isData)) names.add(other);
  }
  return [...names].sort();
}

function gapsOfForm(id: string, { description, examples, parameters }: Form): string[] {
  const gaps = [];
  if (!description) gaps.push(`${id} has no description`);
  if (!examples.length) gaps.push(`${id} has no @example with a ts block`);
  for (const { name, description, fields } of parameters) {
    if (!description && !fields.length) gaps.push(`${id} has no @param for ${name}`);
    for (const field of fields.filter((field) => !field.description)) {
      gaps.push(`${id} has no description of the option ${field.name}`);
    }
  }
  return gaps;
}

function gapsOfType(declarations: Declarations, name: string): string[] {
  const declaration = declarations.get(name)!;
  if (declaration.kind === "interface" && name !== "AgentOptions" && declaration.def.methods?.length) {
    return [`${name} has methods, and no section in scripts/reference/pages.ts`];
  }
  const undescribed = fieldsOfDeclaration(declarations, name).filter(({ description }) => !description);
  const ids = [
    ...declaration.jsDoc?.doc ? [] : [name],
    ...undescribed.map((field) => `${name}.${field.name}`),
  ];
  return ids.map((id) => `${id} has no description`);
}

/** Returns the interfaces that an interface extends directly. */
export function basesOf(declarations: Declarations, name: string): string[] {
  const declaration = declarations.get(name);
  const bases = declaration?.kind === "interface" ? declaration.def.extends ?? [] : [];
  return bases.map((base) => namesIn(base)[0]);
}

export function readSources(): Promise<Declarations> {
  return readDeclarations(globSync(SOURCES, { cwd: ROOT }).sort());
}

/** Throws an error that names every member, option and field whose doc comment is incomplete. */
export function collectReference(declarations: Declarations): Reference {
  const sections = PAGES.flatMap((page) => page.sections);
  const members = new Map(sections.map((section) => [section.name, membersOf(declarations, section)]));
  const allMembers = [...members.values()].flat();
  const types = collectTypes(declarations, allMembers);
  const gaps = [
    ...allMembers.flatMap(({ id, forms }) => forms.flatMap((form) => gapsOfForm(id, form))),
    ...types.flatMap((name) => gapsOfType(declarations, name)),
    ...sections.flatMap(({ name }) => basesOf(declarations, name)).filter((base) => !isApiObject(base))
      .map((base) => `${base} has no section in scripts/reference/pages.ts`),
  ];
  if (gaps.length) {
    throw new Error(`Cannot build the reference:\n${gaps.map((gap) => `  ${gap}`).join("\n")}`);
  }
  return { declarations, members, types };
}
