/** Turns the declarations into the methods and properties that the reference describes. */
import type { Declarations, JsDoc, Method, Type } from "./deno-doc.ts";
import { type Field, fieldsOf } from "./fields.ts";
import { isApiObject, type Section } from "./pages.ts";
import { parameterName, printSignature, printType } from "./print-type.ts";

export interface Argument extends Field {
  /** The options or other fields of an argument that is an object. */
  fields: Field[];
}

/** One signature of a method, or a property. */
export interface Form {
  signature: string;
  description: string;
  parameters: Argument[];
  /** The type that a method returns, or the type of a property. */
  type: Type;
  returns: string;
  /** The code of each example, without its fence. */
  examples: string[];
}

export interface Member {
  /** The name by which a comment links to the member, such as `Locator.click`. */
  id: string;
  /** The member as a script writes it, such as `locator.click`. */
  title: string;
  isProperty: boolean;
  forms: Form[];
}

function tagTexts(jsDoc: JsDoc | undefined, kind: string, name?: string): string[] {
  return (jsDoc?.tags ?? []).filter((tag) => tag.kind === kind && tag.name === name).map(({ doc = "" }) =>
    doc
  );
}

function textsOf(jsDoc?: JsDoc): Pick<Form, "description" | "returns" | "examples"> {
  return {
    description: jsDoc?.doc ?? "",
    returns: tagTexts(jsDoc, "return").join(" "),
    examples: tagTexts(jsDoc, "example").flatMap((text) =>
      /^```ts\n([^]+)\n```$/.exec(text.trim())?.[1] ?? []
    ),
  };
}

function formOf(declarations: Declarations, title: string, method: Method): Form {
  // The methods of an argument such as a locator are not options.
  const optionsOf = (type: Type): Field[] => {
    if (type.kind === "union") return type.value.flatMap(optionsOf);
    return isApiObject(printType(type)) ? [] : fieldsOf(declarations, type);
  };
  const parameters = (method.params ?? []).map((parameter) => ({
    name: parameterName(parameter),
    optional: parameter.kind === "identifier" && parameter.optional,
    type: parameter.tsType,
    description: tagTexts(method.jsDoc, "param", parameterName(parameter)).join(" "),
    fields: optionsOf(parameter.tsType),
  }));
  const signature = printSignature(title, method);
  return { ...textsOf(method.jsDoc), signature, parameters, type: method.returnType };
}

/** Returns the members that an interface itself declares, in the order of the source. */
function ownMembers(declarations: Declarations, name: string, receiver: string): Member[] {
  const declaration = declarations.get(name);
  if (declaration?.kind !== "interface") throw new Error(`Cannot describe ${name}: it is not an interface.`);
  const { properties = [], methods = [], callSignatures = [] } = declaration.def;
  const calls = callSignatures.map(({ tsType, ...call }) => ({ ...call, name: "", returnType: tsType }));
  const inOrder = [...properties, ...methods, ...calls].sort((a, b) => a.location.line - b.location.line);
  return [...Map.groupBy(inOrder, (each) => each.name)].map(([key, overloads]) => {
    const title = key ? `${receiver}.${key}` : receiver;
    const forms = overloads.map((each): Form => {
      if ("returnType" in each) return formOf(declarations, title, each);
      const signature = `${title}: ${printType(each.tsType)}`;
      return { ...textsOf(each.jsDoc), signature, parameters: [], type: each.tsType };
    });
    const id = key ? `${name}.${key}` : `${name}()`;
    return { id, title: key ? title : `${title}()`, isProperty: !("returnType" in overloads[0]), forms };
  });
}

export function membersOf(declarations: Declarations, { name, receiver, includes = [] }: Section): Member[] {
  return [name, ...includes].flatMap((each) => ownMembers(declarations, each, receiver));
}
