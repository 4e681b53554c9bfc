/** Turns the outcome of a call into an MCP tool result. */
import { type ActionEvent, formatAction } from "../../core/action.ts";
import { AgentError, factsOf, messageWithOutcome } from "../../core/errors.ts";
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

/** Clients close the connection at a message of 10 MiB, so these two limits keep a result below that. */
const MAX_TEXT_CHARS = 500_000;
/** This many characters of base64 hold 6 MiB. */
const MAX_CONTENT_CHARS = 8 << 20;

function textContent(text: string): PluginContent {
  const excess = text.length - MAX_TEXT_CHARS;
  if (excess <= 0) return { type: "text", text };
  const start = text.slice(0, MAX_TEXT_CHARS).toWellFormed();
  return { type: "text", text: `${start}\n(${excess} more characters are left out; ask for a part)` };
}

export function failureResult(runId: string, error: unknown, actions: ActionEvent[] = []): ToolResult {
  const { code = "failed", sent } = factsOf(error);
  return {
    isError: true,
    content: [textContent([...actions.map(formatAction), messageWithOutcome(error)].join("\n"))],
    structuredContent: { run_id: runId, error: code, ...sent === undefined ? {} : { sent } },
  };
}

/**
 * Passes on a plugin's pictures and other content unchanged and in order, as far as the size limit allows.
 */
function pluginResult(runId: string, result: PluginResult, actions: string[]): ToolResult {
  const content = result.text.length > MAX_TEXT_CHARS
    ? [textContent(result.text), ...result.content.filter(({ type }) => type !== "text")]
    : result.content;
  let room = MAX_CONTENT_CHARS;
  const pieces = content.map((piece) => {
    const size = toJson(piece).length;
    if (size > room) {
      return textContent(`(a piece of type ${piece.type} is left out, as the answer would be too large)`);
    }
    room -= size;
    return piece;
  });
  const data = result.data === undefined ? undefined : toJson(result.data);
  if (pieces.length === 0 && data !== undefined) pieces.push(textContent(data));
  if (actions.length > 0) pieces.unshift(textContent(actions.join("\n")));
  if (pieces.length === 0) pieces.push(textContent("Done."));
  const structuredContent: ToolResult["structuredContent"] = { run_id: runId };
  if (data && data.length <= MAX_TEXT_CHARS) structuredContent.result = JSON.parse(data);
  return { content: pieces, structuredContent };
}

export function successResult(
  { runId, secrets }: Pick<ToolHost, "runId" | "secrets">,
  observed: Observed,
): ToolResult {
  const { text, pictures, structured: result, changed } = renderCall(observed, secrets);
  if (observed.tool.plugin) {
    return pluginResult(runId, result as PluginResult, observed.actions.map(formatAction));
  }
  if (pictures.some(({ data }) => data.length > MAX_CONTENT_CHARS)) {
    throw new AgentError({
      goal: "send the picture",
      found: "it is over 6 MiB",
      hint: 'Name a window, or add "format": "jpeg".',
    });
  }
  const json = toJson(result);
  const structuredContent: ToolResult["structuredContent"] = { run_id: runId };
  if (result !== undefined && json.length <= MAX_TEXT_CHARS) structuredContent.result = JSON.parse(json);
  const { remarks = [] } = observed;
  if (remarks.length) structuredContent.remarks = remarks.map((remark) => secrets.redact(remark.text));
  const confidences = remarks.flatMap(({ ocrConfidence }) => ocrConfidence ?? []);
  if (confidences.length) structuredContent.ocr_confidence = Math.min(...confidences);
  if (changed) structuredContent.changed = changed;
  const images = pictures.map((picture) => ({ type: "image", ...picture }));
  return { content: [...images, textContent(text)], structuredContent };
}
