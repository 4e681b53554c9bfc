/** The outcome of a call as a model reads it. */
import type { PluginResult } from "../api/plugins.ts";
import type { Screenshot } from "../api/types.ts";
import type { Observed } from "./observed.ts";

export interface Rendered {
  text: string;
  /** In base64. */
  pictures: { data: string; mimeType: string }[];
}

export function asJson(value: unknown): string {
  return JSON.stringify(value, (_, item) => item instanceof Uint8Array ? item.toBase64() : item);
}

function bodyOf(tool: string, { result, changed }: Observed): Rendered {
  if (tool === "gui_screenshot") {
    const { bytes, format, width, height, scale, masked, marks } = result as Screenshot;
    const pictures = bytes.length ? [{ data: bytes.toBase64(), mimeType: `image/${format}` }] : [];
    const size = `A picture of ${Math.round(width * scale)}×${Math.round(height * scale)} pixels.`;
    return {
      text: [size, masked && "Other programs are greyed out.", marks].filter(Boolean).join("\n"),
      pictures,
    };
  }
  if (tool.includes("__") && result) {
    const { text, content, data } = result as PluginResult;
    const pictures = content.flatMap(({ type, data, mimeType }) =>
      type === "image" && data && /^image\/(png|jpeg|webp|gif)$/.test(mimeType ?? "")
        ? [{ data, mimeType: mimeType! }]
        : []
    );
    const others = content.filter(({ type }) => type.startsWith("resource")).map(asJson);
    return { text: [text || asJson(data), ...others].filter(Boolean).join("\n"), pictures };
  }
  const silent = result === undefined || changed !== undefined && tool !== "gui_launch";
  return { text: typeof result === "string" ? result : silent ? "" : asJson(result), pictures: [] };
}

export function rendered(tool: string, observed: Observed): Rendered {
  const { actions, changed, result } = observed;
  const { text, pictures } = bodyOf(tool, observed);
  const lines = [...actions, text, changed && `On screen:\n${changed}`].filter(Boolean);
  return { text: lines.join("\n") || (result === "" ? "" : "Done."), pictures };
}
