/** Writes the page of the result types and the other data types. */
import type { Declarations, Type } from "./deno-doc.ts";
import { type Field, fieldsOf, fieldsOfDeclaration } from "./fields.ts";
import type { Links } from "./links.ts";
import { blocks, table } from "./markdown.ts";
import { printType } from "./print-type.ts";
import type { Reference } from "./reference.ts";

/** Replaces `typeof LIST[number]` with the union of the list's values. */
function expandList(declarations: Declarations, type: Type): Type {
  if (type.kind !== "indexedAccess" || type.value.objType.kind !== "typeQuery") return type;
  const list = declarations.get(type.value.objType.value);
  return list?.kind === "variable" && list.def.tsType.kind === "array" ? list.def.tsType.value : type;
}

/** Replaces `Other["field"]` with the type of that field. */
function expandField(declarations: Declarations, type: Type): Type {
  if (type.kind !== "indexedAccess" || type.value.indexType.kind !== "literal") return type;
  const key = type.value.indexType.repr;
  return fieldsOf(declarations, type.value.objType).find(({ name }) => name === key)?.type ?? type;
}

/** The fields of an inline object type get rows of their own if they have descriptions. */
function rowsOf(declarations: Declarations, links: Links, field: Field): string[][] {
  const { name, optional, type, description } = field;
  const inner = type.kind === "typeLiteral" ? fieldsOf(declarations, type) : [];
  const nested = inner.some((each) => each.description) ? inner : [];
  const typeText = nested.length ? "`object`" : links.type(expandField(declarations, type));
  return [
    [`\`${name}${optional ? "?" : ""}\``, typeText, links.resolve(description)],
    ...nested.flatMap((each) => rowsOf(declarations, links, { ...each, name: `${name}.${each.name}` })),
  ];
}

function definitionOf(declarations: Declarations, links: Links, name: string): string {
  const declaration = declarations.get(name)!;
  if (declaration.kind !== "typeAlias") {
    const rows = fieldsOfDeclaration(declarations, name).flatMap((field) =>
      rowsOf(declarations, links, field)
    );
    return table(["Field", "Type", "Description"], rows);
  }
  const type = expandList(declarations, declaration.def.tsType);
  const choices = type.kind === "union" ? type.value : [type];
  return `**One of:** ${choices.map((choice) => `\`${printType(choice)}\``).join(", ")}`;
}

export function typesPage({ declarations, types }: Reference, links: Links): string {
  return blocks(
    "# Types",
    `This page of the [API reference](../api.md) describes the values that methods accept and return, the
    error that they throw, and the options of \`createAgent\`. A field whose name ends in \`?\` may be
    missing. The options of a method are listed with that method.`,
    ...types.map((name) =>
      blocks(
        `## ${name}`,
        links.resolve(declarations.get(name)!.jsDoc!.doc!),
        definitionOf(declarations, links, name),
      )
    ),
  );
}
