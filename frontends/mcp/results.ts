/** Turns the outcome of a call into an MCP tool result. */
import type { CallToolResult } from "@modelcontextprotocol/server";
import { formatAction } from "../../core/action.ts";
import { AgentError, factsOf } from "../../core/errors.ts";
import { toJson } from "../../core/text.ts";
import type { Rendered } from "../../core/tool.ts";
import { withFittedPictures } from "../../tools/fit-pictures.ts";
import type { ToolHost } from "../../tools/host.ts";
import type { Observed } from "../../tools/observed.ts";
import { renderCall, type RenderedCall } from "../../tools/render.ts";
import type { PluginContent, PluginResult } from "../../tools/results.ts";

interface ToolResult {
  content: PluginContent[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
  _meta?: object;
}

/** Clients close the connection at a message of 10 MiB, so these two limits keep a result below that. */
const MAX_TEXT_CHARS = 500_000;
/** Hosts refuse or cut a result of more than about 25,000 tokens. */
const MAX_MODEL_TEXT_CHARS = 60_000;
/** This many characters of base64 hold 6 MiB. */
const MAX_CONTENT_CHARS = 8 << 20;

function textContent(text: string): PluginContent {
  const excess = text.length - MAX_TEXT_CHARS;
  if (excess <= 0) return { type: "text", text };
  const start = text.slice(0, MAX_TEXT_CHARS).toWellFormed();
  return { type: "text", text: `${start}\n(${excess} more characters are left out; ask for a part)` };
}

function imageContent(picture: Rendered["pictures"][number]): PluginContent {
  return { type: "image", ...picture };
}

/** The end of a text stays, since that is where an error and the changes on the screen stand. */
function cutInTheMiddle(text: string): string {
  const excess = text.length - MAX_MODEL_TEXT_CHARS;
  if (excess <= 0) return text;
  const end = MAX_MODEL_TEXT_CHARS * 0.8;
  const note = `\n(${excess} more characters are left out here; ask for a part)\n`;
  return (text.slice(0, end) + note + text.slice(end + excess)).toWellFormed();
}

/** It has no structured content, because Claude Code, Codex and VS Code show a model that in place of the text. */
async function resultForModel(runId: string, { error }: Observed, rendered: Rendered): Promise<ToolResult> {
  const { text, pictures } = await withFittedPictures(rendered);
  const content = [...pictures.map(imageContent), textContent(cutInTheMiddle(text) || "(empty)")];
  return { content, ...error !== undefined && { isError: true }, _meta: { "deskhand/run_id": runId } };
}

function failureResult(runId: string, error: unknown, text: string): ToolResult {
  const { code = "failed", sent, goal, found, hint, log } = factsOf(error);
  return {
    isError: true,
    content: [textContent(text)],
    structuredContent: { run_id: runId, error: code, sent, goal, found, hint, log },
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
  const structuredContent: Record<string, unknown> = { run_id: runId };
  if (data && data.length <= MAX_TEXT_CHARS) structuredContent.result = JSON.parse(data);
  return { content: pieces, structuredContent };
}

function successResult(
  { runId, secrets }: Pick<ToolHost, "runId" | "secrets">,
  observed: Observed,
  { text, pictures, structured: result, changed }: RenderedCall,
): ToolResult {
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
  const structuredContent: Record<string, unknown> = { run_id: runId };
  if (result !== undefined && json.length <= MAX_TEXT_CHARS) structuredContent.result = JSON.parse(json);
  const { remarks } = observed;
  if (remarks.length) structuredContent.remarks = remarks.map((remark) => secrets.redact(remark.text));
  const confidences = remarks.flatMap(({ ocrConfidence }) => ocrConfidence ?? []);
  if (confidences.length) structuredContent.ocr_confidence = Math.min(...confidences);
  if (changed) structuredContent.changed = changed;
  return { content: [...pictures.map(imageContent), textContent(text)], structuredContent };
}

export async function resultOf(
  host: Pick<ToolHost, "runId" | "secrets">,
  observed: Observed,
): Promise<CallToolResult> {
  const rendered = renderCall(observed, host.secrets);
  if (observed.profile === "model") {
    return await resultForModel(host.runId, observed, rendered) as CallToolResult;
  }
  const result = observed.error === undefined
    ? successResult(host, observed, rendered)
    : failureResult(host.runId, observed.error, rendered.text);
  // A host that we do not know may show a model only the structured content, so that holds the text too.
  const text = result.content.flatMap(({ text }) => text ?? []).join("\n");
  return { ...result, structuredContent: { ...result.structuredContent, text } } as CallToolResult;
}
