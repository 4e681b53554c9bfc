/** Expands an object type into its fields, including those that it inherits. */
import type { Body, Declarations, Type } from "./deno-doc.ts";
import { referencedName } from "./print-type.ts";

export interface Field {
  name: string;
  optional: boolean;
  type: Type;
  description: string;
}

function fieldsOfBody({ properties = [], methods = [] }: Body): Field[] {
  const callbacks = methods.map(({ params = [], returnType, ...method }) => {
    const tsType: Type = {
      kind: "fnOrConstructor",
      value: { constructor: false, params, tsType: returnType },
    };
    return { ...method, tsType };
  });
  return [...properties.filter(({ isOverride }) => !isOverride), ...callbacks]
    .sort((a, b) => a.location.line - b.location.line)
    .map(({ name, optional = false, tsType, jsDoc }) => ({
      name,
      optional,
      type: tsType,
      description: jsDoc?.doc ?? "",
    }));
}

/** Returns the strings in a type such as `"a" | "b"`. */
function literalsOf(type: Type): string[] {
  if (type.kind === "union") return type.value.flatMap(literalsOf);
  return type.kind === "literal" ? [type.repr] : [];
}

/** Returns the fields of an interface or a class, its own ones first. A class's methods are left out. */
export function fieldsOfDeclaration(declarations: Declarations, name: string): Field[] {
  const declaration = declarations.get(name);
  if (declaration?.kind === "class") return fieldsOfBody({ properties: declaration.def.properties });
  if (declaration?.kind !== "interface") return [];
  const inherited = (declaration.def.extends ?? []).flatMap((base) => fieldsOf(declarations, base));
  return [...fieldsOfBody(declaration.def), ...inherited];
}

/** Returns the fields of a type, or of the object types in a union. Any other type has no fields. */
export function fieldsOf(declarations: Declarations, type: Type): Field[] {
  if (type.kind === "typeLiteral") return fieldsOfBody(type.value);
  if (type.kind === "intersection" || type.kind === "union") {
    return type.value.flatMap((part) => fieldsOf(declarations, part));
  }
  if (type.kind !== "typeRef") return [];
  const name = referencedName(type);
  if (name !== "Omit" && name !== "Pick") return fieldsOfDeclaration(declarations, name);
  const [base, keys] = type.value.typeParams!;
  return fieldsOf(declarations, base).filter((field) =>
    literalsOf(keys).includes(field.name) === (name === "Pick")
  );
}
