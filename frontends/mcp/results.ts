/** Turns the outcome of a call into an MCP tool result. */
import { type ActionEvent, formatAction } from "../../core/action.ts";
import { AgentError, messageOf } from "../../core/errors.ts";
import { toJson } from "../../core/text.ts";
import type { ToolHost } from "../../tools/host.ts";
import type { Observed } from "../../tools/observed.ts";
import { renderCall } from "../../tools/render.ts";
import type { PluginContent, PluginResult } from "../../tools/results.ts";

export interface ToolResult {
  [key: string]: unknown;
  content: PluginContent[];
  structuredContent: Record<string, unknown>;
  isError?: boolean;
}

/** Clients close the connection at a message of 10 MiB. */
const MAX_TEXT = 500_000;
/** 6 MiB in base64. */
const MAX_PIECES_CHARS = 8 << 20;

function text(words: string): PluginContent {
  const rest = words.length - MAX_TEXT;
  return {
    type: "text",
    text: rest > 0
      ? `${words.slice(0, MAX_TEXT).toWellFormed()}\n(${rest} more characters are left out; ask for a part)`
      : words,
  };
}

export function failure(runId: string, error: unknown, actions: ActionEvent[] = []): ToolResult {
  const code = error instanceof AgentError ? error.code : "failed";
  return {
    isError: true,
    content: [text([...actions.map(formatAction), messageOf(error)].join("\n"))],
    structuredContent: { run_id: runId, error: code },
  };
}

/** A plugin's pictures and other pieces stay what they are, and in their order, while there is room. */
function fromPlugin(runId: string, result: PluginResult, actions: string[]): ToolResult {
  const words = result.text.length > MAX_TEXT
    ? [text(result.text), ...result.content.filter(({ type }) => type !== "text")]
    : result.content;
  let room = MAX_PIECES_CHARS;
  const pieces = words.map((piece) => {
    const size = toJson(piece).length;
    if (size > room) {
      return text(`(a piece of type ${piece.type} is left out, as the answer would be too large)`);
    }
    room -= size;
    return piece;
  });
  const data = result.data === undefined ? undefined : toJson(result.data);
  if (pieces.length === 0 && data !== undefined) pieces.push(text(data));
  const content = [...actions.length > 0 ? [text(actions.join("\n"))] : [], ...pieces];
  return {
    content: content.length > 0 ? content : [text("Done.")],
    structuredContent: { run_id: runId, ...data && data.length <= MAX_TEXT && { result: JSON.parse(data) } },
  };
}

export function success(
  { runId, secrets }: Pick<ToolHost, "runId" | "secrets">,
  observed: Observed,
): ToolResult {
  const { text: words, pictures, structured: result, changed } = renderCall(observed, secrets);
  if (observed.tool.plugin) {
    return fromPlugin(runId, result as PluginResult, observed.actions.map(formatAction));
  }
  if (pictures.some(({ data }) => data.length > MAX_PIECES_CHARS)) {
    throw new AgentError({
      goal: "send the picture",
      found: "it is over 6 MiB",
      hint: 'Name a window, or add "format": "jpeg".',
    });
  }
  const json = toJson(result);
  return {
    content: [...pictures.map((picture) => ({ type: "image", ...picture })), text(words)],
    structuredContent: {
      run_id: runId,
      ...result !== undefined && json.length <= MAX_TEXT && { result: JSON.parse(json) },
      ...changed && { changed },
    },
  };
}
