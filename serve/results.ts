/** Turns the outcome of a call into an MCP tool result. */
import type { Screenshot } from "../api/types.ts";
import { AgentError, messageOf } from "../base/errors.ts";
import type { Observed } from "../tools/observed.ts";

type Content = { type: "text"; text: string } | { type: "image"; data: string; mimeType: string };

export interface ToolResult {
  [key: string]: unknown;
  content: Content[];
  structuredContent: Record<string, unknown>;
  isError?: boolean;
}

/** Clients close the connection at a message of 10 MiB. */
const MOST_TEXT = 500_000;
const MOST_IMAGE_BYTES = 6 << 20;

function text(words: string): Content {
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

export function success(runId: string, tool: string, { result, actions, changed }: Observed): ToolResult {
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
