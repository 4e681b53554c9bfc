/** Turns the outcome of a call into an MCP tool result. */
import type { PluginContent, PluginResult } from "../../api/plugins.ts";
import { AgentError, messageOf } from "../../core/errors.ts";
import type { Observed } from "../../tools/observed.ts";
import { asJson, rendered } from "../../tools/render.ts";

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

export function failure(runId: string, error: unknown, actions: string[] = []): ToolResult {
  const code = error instanceof AgentError ? error.code : "failed";
  return {
    isError: true,
    content: [text([...actions, messageOf(error)].join("\n"))],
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
    const size = asJson(piece).length;
    if (size > room) {
      return text(`(a piece of type ${piece.type} is left out, as the answer would be too large)`);
    }
    room -= size;
    return piece;
  });
  const data = result.data === undefined ? undefined : asJson(result.data);
  if (pieces.length === 0 && data !== undefined) pieces.push(text(data));
  const content = [...actions.length > 0 ? [text(actions.join("\n"))] : [], ...pieces];
  return {
    content: content.length > 0 ? content : [text("Done.")],
    structuredContent: { run_id: runId, ...data && data.length <= MAX_TEXT && { result: JSON.parse(data) } },
  };
}

export function success(runId: string, tool: string, observed: Observed): ToolResult {
  const { result, actions, changed } = observed;
  if (tool.includes("__")) return fromPlugin(runId, result as PluginResult, actions);
  const { text: words, pictures } = rendered(tool, observed);
  if (pictures.some(({ data }) => data.length > MAX_PIECES_CHARS)) {
    throw new AgentError(
      'Cannot send the picture: it is over 6 MiB. Name a window, or add "format": "jpeg".',
    );
  }
  // The picture is sent once, as content.
  const json = asJson(tool === "gui_screenshot" ? { ...result as object, bytes: undefined } : result);
  return {
    content: [...pictures.map((picture) => ({ type: "image", ...picture })), text(words)],
    structuredContent: {
      run_id: runId,
      ...result !== undefined && json.length <= MAX_TEXT && { result: JSON.parse(json) },
      ...changed && { changed },
    },
  };
}
