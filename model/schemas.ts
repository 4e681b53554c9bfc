/** Converts a tool's JSON Schema to a form that every provider accepts. */
import type { ToolSpec } from "./messages.ts";

type Json = Record<string, unknown>;

/** A schema that refers to itself is unrolled to this depth. */
const MAX_DEPTH = 3;
/** At most this many references are inlined in one schema. */
const MAX_REFS = 200;
const DROPPED_KEYS = new Set(["$schema", "$id", "$defs", "definitions"]);
/** The values of these keys are data, and not schemas. */
const DATA_KEYS = new Set(["const", "default", "enum", "examples"]);
/** The values of these keys map names to schemas. */
const TABLE_KEYS = new Set(["properties", "patternProperties"]);

/** Returns the schema without `$schema` and with each `$ref` inlined, because Gemini has refused both. */
export function inlineRefs(root: object): Json {
  let refs = 0;
  const mapValues = (table: object, map: (value: unknown, key: string) => unknown): Json =>
    Object.fromEntries(Object.entries(table).map(([key, value]) => [key, map(value, key)]));
  function inline(node: unknown, depth: number): unknown {
    if (Array.isArray(node)) return node.map((item) => inline(item, depth));
    if (node === null || typeof node !== "object") return node;
    const { $ref, ...rest } = node as Json;
    const kept = Object.fromEntries(Object.entries(rest).filter(([key]) => !DROPPED_KEYS.has(key)));
    const inlined = mapValues(kept, (value, key) => {
      if (DATA_KEYS.has(key)) return value;
      if (TABLE_KEYS.has(key)) return mapValues(Object(value), (schema) => inline(schema, depth));
      return inline(value, depth);
    });
    if (typeof $ref !== "string" || depth >= MAX_DEPTH) return inlined;
    refs++;
    if (refs > MAX_REFS || !$ref.startsWith("#")) return inlined;
    const path = $ref.split("/").slice(1);
    const referenced = path.reduce<unknown>((parent, key) => (parent as Json | undefined)?.[key], root);
    return { ...inline(referenced, depth + 1) as Json, ...inlined };
  }
  return inline(root, 0) as Json;
}

/**
 * Providers accept no `oneOf`, `anyOf` or `allOf` at the root, so the root gets the properties of all their
 * forms.
 */
export function portableSchema(schema: object): ToolSpec["inputSchema"] {
  const { oneOf, anyOf, allOf, ...root } = inlineRefs(schema);
  const forms = [oneOf, anyOf, allOf, root].flat() as (Json | undefined)[];
  return { ...root, type: "object", properties: Object.assign({}, ...forms.map((form) => form?.properties)) };
}
