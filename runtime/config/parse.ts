/** Turns the text of a config into settings, or into an error that names the line. */
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  parseTree,
  printParseErrorCode,
  visit,
} from "jsonc-parser";
import type { z } from "zod";
import { AgentError } from "../../core/errors.ts";
import { nearest, quote } from "../../core/text.ts";
import type { Config } from "./config.ts";
import { normalise, type Place } from "./normalise.ts";
import { configSchema } from "./schema.ts";

const MAX_DEPTH = 16;
const SYNTAX = { allowTrailingComma: true, allowEmptyContent: true };

const SYNTAX_MENDS: Record<string, string> = {
  InvalidEscapeCharacter: "a backslash starts no escape. Write \\\\ or / in a path",
  InvalidUnicode: "\\u is not followed by four hex digits. Write \\\\ or / in a path",
  InvalidSymbol:
    'this is not JSON. Put keys and texts in straight "double quotes", and start comments with //',
};

type FailAt = (offset: number, found: string) => never;

/** Stops at the first fault, so that depth cannot exhaust the parser's stack. */
function checkSyntax(text: string, fail: FailAt): void {
  const open: Set<string>[] = [];
  const enter = (offset: number): void => {
    if (open.push(new Set()) > MAX_DEPTH) {
      fail(offset, `it nests deeper than ${MAX_DEPTH} levels. Check the brackets`);
    }
  };
  const leave = (): void => void open.pop();
  visit(text, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty(key, offset): void {
      const keys = open.at(-1)!;
      if (keys.has(key)) fail(offset, `the key ${quote(key, 60)} is there twice. Keep one`);
      keys.add(key);
    },
    onError(code, offset): void {
      const name = printParseErrorCode(code);
      const words = name.replace(/\B[A-Z]/g, " $&").toLowerCase();
      fail(offset, SYNTAX_MENDS[name] ?? `${words}. Mend the JSON there or just before`);
    },
  }, SYNTAX);
}

/** Of a value that may take several forms, the fault in the form that it has. */
function innermost(issue: z.core.$ZodIssue): z.core.$ZodIssue {
  if (issue.code !== "invalid_union") return issue;
  const inner = issue.errors.flat().find(({ path, code }) => path.length > 0 || code === "unrecognized_keys");
  return inner ? innermost({ ...inner, path: [...issue.path, ...inner.path] }) : issue;
}

function explain(issue: z.core.$ZodIssue): [Place, string] {
  const place = issue.path as Place;
  const name = place.length > 0 ? quote(place.join("."), 100) : "the file";
  if (issue.code !== "unrecognized_keys") {
    return [place, `${name} has a value that does not fit. Write ${issue.message}`];
  }
  const [key] = issue.keys;
  const found = /(api[-_]?key|^key|token)$/i.test(key)
    ? `${
      quote(key, 60)
    } would keep an API key in the file. Put the key in an environment variable, and name that in "api_key_env"`
    : `${name} has the unknown key ${quote(key, 60)}. The nearest is "${
      nearest(key, issue.message.split(" "))[0]
    }"`;
  return [[...place, key], found];
}

function offsetOf(root: Node | undefined, place: Place): number {
  const node = root && findNodeAtLocation(root, place);
  return (node?.parent?.type === "property" ? node.parent : node)?.offset ?? 0;
}

/** `path` is absolute. Relative paths in the text start at its folder. */
export function parseConfig(text: string, path: string): Config {
  const failAt: FailAt = (offset, found) => {
    const line = text.slice(0, offset).split(/\r\n?|\n/).length;
    throw new AgentError({ goal: `load the config ${quote(path)}, line ${line}`, found, code: "usage" });
  };
  checkSyntax(text, failAt);
  const root = parseTree(text, [], SYNTAX);
  const fail = (place: Place, found: string): never => failAt(offsetOf(root, place), found);
  const data = root ? getNodeValue(root) : {};
  if (typeof data?.version === "number" && data.version > 1) {
    fail(["version"], `it has version ${data.version}, and this program reads version 1. Update Deskhand`);
  }
  const result = configSchema.safeParse(data);
  if (!result.success) return fail(...explain(innermost(result.error.issues[0])));
  return normalise(result.data, path, fail);
}
