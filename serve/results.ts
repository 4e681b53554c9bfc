/** Turns the outcome of a call into an MCP tool result. */
import type { PluginContent, PluginResult } from "../api/plugins.ts";
import type { Screenshot } from "../api/types.ts";
import { AgentError, messageOf } from "../base/errors.ts";
import type { Observed } from "../tools/observed.ts";

export interface ToolResult {
  [key: string]: unknown;
  content: PluginContent[];
  structuredContent: Record<string, unknown>;
  isError?: boolean;
}

/** Clients close the connection at a message of 10 MiB. */
const MOST_TEXT = 500_000;
const MOST_IMAGE_BYTES = 6 << 20;
const MOST_PIECES_CHARS = MOST_IMAGE_BYTES / 3 * 4;

function text(words: string): PluginContent {
  const rest = words.length - MOST_TEXT;
  return {
    type: "text",
    text: rest > 0
      ? `${words.slice(0, MOST_TEXT).toWellFormed()}\n(${rest} more characters are left out; ask for a part)`
      : words,
  };
}

function asJson(value: unknown): string {
  return JSON.stringify(value, (_, item) => item instanceof Uint8Array ? item.toBase64() : item);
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
  const words = result.text.length > MOST_TEXT
    ? [text(result.text), ...result.content.filter(({ type }) => type !== "text")]
    : result.content;
  let room = MOST_PIECES_CHARS;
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
    structuredContent: { run_id: runId, ...data && data.length <= MOST_TEXT && { result: JSON.parse(data) } },
  };
}

export function success(runId: string, tool: string, { result, actions, changed }: Observed): ToolResult {
  if (tool.includes("__")) return fromPlugin(runId, result as PluginResult, actions);
  if (tool === "gui_screenshot") {
    const { bytes, format, ...facts } = result as Screenshot;
    if (bytes.length > MOST_IMAGE_BYTES) {
      throw new AgentError(
        'Cannot send the picture: it is over 6 MiB. Name a window, or add "format": "jpeg".',
      );
    }
    return {
      content: [{ type: "image", data: bytes.toBase64(), mimeType: `image/${format}` }, text(asJson(facts))],
      structuredContent: { run_id: runId, result: facts },
    };
  }
  const body = typeof result === "string"
    ? result
    : result === undefined || changed !== undefined && tool !== "gui_launch"
    ? ""
    : asJson(result);
  const small = result !== undefined && asJson(result).length <= MOST_TEXT;
  return {
    content: [
      text(
        [...actions, body, changed && `On screen:\n${changed}`].filter(Boolean).join("\n") ||
          (result === "" ? "" : "Done."),
      ),
    ],
    structuredContent: {
      run_id: runId,
      ...small && { result: JSON.parse(asJson(result)) },
      ...changed && { changed },
    },
  };
}
