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
import { AgentError, type Reason } from "../../core/errors.ts";
import { nearest, quote } from "../../core/text.ts";
import type { Config } from "./config.ts";
import { normalise, type Place } from "./normalise.ts";
import { configSchema } from "./schema.ts";

const MAX_DEPTH = 16;
const SYNTAX = { allowTrailingComma: true, allowEmptyContent: true };

const PATH_HINT = "Write \\\\ or / in a path.";

/** The parser's error codes that have a more helpful explanation than their name. */
const SYNTAX_ERRORS: Record<string, Reason> = {
  InvalidEscapeCharacter: { found: "a backslash starts no escape", hint: PATH_HINT },
  InvalidUnicode: { found: "\\u is not followed by four hex digits", hint: PATH_HINT },
  InvalidSymbol: {
    found: "this is not JSON",
    hint: 'Put keys and texts in straight "double quotes", and start comments with //.',
  },
};

type FailAt = (offset: number, reason: Reason) => never;

/** Stops at the first error, so that deep nesting cannot exhaust the parser's stack. */
function checkSyntax(text: string, fail: FailAt): void {
  // The keys so far of each object or list that is open, the innermost last.
  const openScopes: Set<string>[] = [];
  const enter = (offset: number): void => {
    openScopes.push(new Set());
    if (openScopes.length > MAX_DEPTH) {
      fail(offset, { found: `it nests deeper than ${MAX_DEPTH} levels`, hint: "Check the brackets." });
    }
  };
  const leave = (): void => {
    openScopes.pop();
  };
  visit(text, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty(key, offset): void {
      const keys = openScopes.at(-1)!;
      if (keys.has(key)) {
        fail(offset, { found: `the key ${quote(key, 60)} is there twice`, hint: "Keep one." });
      }
      keys.add(key);
    },
    onError(code, offset): void {
      const name = printParseErrorCode(code);
      const words = name.replace(/\B[A-Z]/g, " $&").toLowerCase();
      fail(offset, SYNTAX_ERRORS[name] ?? { found: words, hint: "Fix the JSON there or just before." });
    },
  }, SYNTAX);
}

/** For a value that may take several forms, returns the issue of the form that the value has. */
function innermostIssue(issue: z.core.$ZodIssue): z.core.$ZodIssue {
  if (issue.code !== "invalid_union") return issue;
  const inner = issue.errors.flat().find(({ path, code }) => path.length > 0 || code === "unrecognized_keys");
  return inner ? innermostIssue({ ...inner, path: [...issue.path, ...inner.path] }) : issue;
}

function explainIssue(issue: z.core.$ZodIssue): [Place, Reason] {
  const place = issue.path as Place;
  const name = place.length > 0 ? quote(place.join("."), 100) : "the file";
  if (issue.code !== "unrecognized_keys") {
    return [place, { found: `${name} has a value that does not fit`, hint: `Write ${issue.message}.` }];
  }
  const [key] = issue.keys;
  if (/(api[-_]?key|^key|token)$/i.test(key)) {
    return [[...place, key], {
      found: `${quote(key, 60)} would keep an API key in the file`,
      hint: 'Put the key in an environment variable, and name that in "api_key_env".',
    }];
  }
  // The schema lists the known keys as the message of this issue.
  const [near] = nearest(key, issue.message.split(" "));
  return [[...place, key], {
    found: `${name} has the unknown key ${quote(key, 60)}`,
    hint: `The nearest is "${near}".`,
  }];
}

function offsetOf(root: Node | undefined, place: Place): number {
  const node = root && findNodeAtLocation(root, place);
  return (node?.parent?.type === "property" ? node.parent : node)?.offset ?? 0;
}

/** `path` is absolute. Relative paths in the text start at its folder. */
export function parseConfig(text: string, path: string): Config {
  const failAt: FailAt = (offset, reason) => {
    const line = text.slice(0, offset).split(/\r\n?|\n/).length;
    throw new AgentError({ goal: `load the config ${quote(path)}, line ${line}`, ...reason, code: "usage" });
  };
  checkSyntax(text, failAt);
  const root = parseTree(text, [], SYNTAX);
  const fail = (place: Place, reason: Reason): never => failAt(offsetOf(root, place), reason);
  const data = root ? getNodeValue(root) : {};
  if (typeof data?.version === "number" && data.version > 1) {
    fail(["version"], {
      found: `it has version ${data.version}, and this program reads version 1`,
      hint: "Update Deskhand.",
    });
  }
  const result = configSchema.safeParse(data);
  if (!result.success) return fail(...explainIssue(innermostIssue(result.error.issues[0])));
  return normalise(result.data, path, fail);
}
