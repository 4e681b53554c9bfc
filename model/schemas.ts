/** A tool's JSON Schema in the form that every provider takes. */
import type { ToolSpec } from "./messages.ts";

type Json = Record<string, unknown>;

/** A schema that refers to itself is unrolled this often, and all references together at most `MAX_REFS` times. */
const MAX_DEPTH = 3;
const MAX_REFS = 200;
const DROPPED = new Set(["$schema", "$id", "$defs", "definitions"]);
/** Their values are data, or tables by name, and not schemas. */
const DATA = new Set(["const", "default", "enum", "examples"]);
const TABLES = new Set(["properties", "patternProperties"]);

/** Without `$schema` and `$ref`, which Gemini has refused. */
export function selfContained(root: object): Json {
  let refs = 0;
  const mapValues = (table: object, map: (value: unknown, key: string) => unknown): Json =>
    Object.fromEntries(Object.entries(table).map(([key, value]) => [key, map(value, key)]));
  function inline(node: unknown, depth: number): unknown {
    if (Array.isArray(node)) return node.map((item) => inline(item, depth));
    if (node === null || typeof node !== "object") return node;
    const { $ref, ...rest } = node as Json;
    const kept = Object.fromEntries(Object.entries(rest).filter(([key]) => !DROPPED.has(key)));
    const own = mapValues(
      kept,
      (value, key) =>
        DATA.has(key)
          ? value
          : TABLES.has(key)
          ? mapValues(Object(value), (schema) => inline(schema, depth))
          : inline(value, depth),
    );
    if (typeof $ref !== "string" || depth >= MAX_DEPTH || ++refs > MAX_REFS) return own;
    const meant = $ref.split("/").slice(1).reduce<unknown>(
      (at, key) => (at as Json | undefined)?.[key],
      root,
    );
    return { ...$ref.startsWith("#") && inline(meant, depth + 1) as Json, ...own };
  }
  return inline(root, 0) as Json;
}

/** The root may hold no choice of forms, so it offers the properties of them all. */
export function portable(schema: object): ToolSpec["inputSchema"] {
  const { oneOf, anyOf, allOf, ...root } = selfContained(schema);
  const forms = [oneOf, anyOf, allOf, root].flat() as (Json | undefined)[];
  return { ...root, type: "object", properties: Object.assign({}, ...forms.map((form) => form?.properties)) };
}
