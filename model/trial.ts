/** Tries a model with a request like that of a real task: with the built-in tools, and with a picture. */
import { quote } from "../core/text.ts";
import { encodeImage } from "../vision/image.ts";
import type { ModelHost } from "./conversation.ts";
import { taskPurpose } from "./purposes.ts";
import { Toolbox } from "./toolbox.ts";

const PICTURE_SIDE = 64;

/** Returns one line on what the model can do, and throws if it could not do a task. */
export async function tryModel(host: ModelHost, onNotice: (line: string) => void): Promise<string> {
  const model = await host.model();
  const { specs } = await Toolbox.open(host, model, taskPurpose.allowsTool, await host.tools(""));
  const white = {
    width: PICTURE_SIDE,
    height: PICTURE_SIDE,
    data: new Uint8Array(4 * PICTURE_SIDE ** 2).fill(255),
  };
  const pictures = [{ data: (await encodeImage(white, "png")).toBase64(), mimeType: "image/png" }];
  const started = performance.now();
  await model.ask({
    system: taskPurpose.system,
    tools: [...specs, ...taskPurpose.endingTools],
    messages: [{ role: "user", text: "This is a test. Call no tool, and say only OK.", pictures }],
  }, { signal: host.signal, onNotice });
  const { model: name, url, toolCalls, images, isSmall, contextTokens } = model.endpoint;
  return [
    `${quote(name)} at ${url} answered in ${Math.round(performance.now() - started)} ms`,
    `it takes the ${isSmall ? "short" : "full"} list of tools${toolCalls === "text" ? " as plain text" : ""}`,
    images ? "it takes pictures" : "it cannot see",
    `a context of ${contextTokens} tokens is used`,
  ].join("; ");
}
