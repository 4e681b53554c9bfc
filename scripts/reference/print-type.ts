/** Prints types and signatures as TypeScript. */
import type { Method, Parameter, Type } from "./deno-doc.ts";

const LINE_WIDTH = 110;

export function parameterName(parameter: Parameter): string {
  return parameter.kind === "rest" ? parameter.arg.name : parameter.name;
}

function printParameter(parameter: Parameter): string {
  const type = printType(parameter.tsType);
  if (parameter.kind === "rest") return `...${parameter.arg.name}: ${type}`;
  return `${parameter.name}${parameter.optional ? "?" : ""}: ${type}`;
}

function inAngleBrackets(parts: string[]): string {
  return parts.length ? `<${parts.join(", ")}>` : "";
}

export function printType(type: Type): string {
  switch (type.kind) {
    case "keyword":
      return type.value;
    case "typeQuery":
      return `typeof ${type.value}`;
    case "literal":
      return type.value.kind === "string" ? JSON.stringify(type.repr) : type.repr;
    case "typeRef":
      return referencedName(type) + inAngleBrackets((type.value.typeParams ?? []).map(printType));
    case "union":
      return type.value.map(printType).join(" | ");
    case "intersection":
      return type.value.map(printType).join(" & ");
    case "array":
      return `${printType(type.value)}[]`;
    case "parenthesized":
      return `(${printType(type.value)})`;
    case "indexedAccess":
      return `${printType(type.value.objType)}[${printType(type.value.indexType)}]`;
    case "fnOrConstructor": {
      const { constructor, params, tsType } = type.value;
      return `${constructor ? "new " : ""}(${params.map(printParameter).join(", ")}) => ${printType(tsType)}`;
    }
    case "typeLiteral": {
      const fields = (type.value.properties ?? []).map(({ name, optional, tsType }) =>
        `${name}${optional ? "?" : ""}: ${printType(tsType)}`
      );
      return `{ ${fields.join("; ")} }`;
    }
    default:
      throw new Error(`Cannot print a type: its kind is ${(type as Type).kind}. Add that kind to printType.`);
  }
}

/** Returns the name that a reference points to, without a namespace such as `api.`. */
export function referencedName({ value }: Type & { kind: "typeRef" }): string {
  return value.typeName.split(".").at(-1)!;
}

/** Prints a signature on one line, or with a line for each parameter if it is too long for that. */
export function printSignature(name: string, { typeParams = [], params = [], returnType }: Method): string {
  const generics = inAngleBrackets(
    typeParams.map((each) => each.default ? `${each.name} = ${printType(each.default)}` : each.name),
  );
  const parameters = params.map(printParameter);
  const around = (list: string): string => `${name}${generics}(${list}): ${printType(returnType)}`;
  const oneLine = around(parameters.join(", "));
  if (oneLine.length <= LINE_WIDTH) return oneLine;
  return around(`\n${parameters.map((parameter) => `  ${parameter},\n`).join("")}`);
}
