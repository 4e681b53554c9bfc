/** Tools that look at the pixels of a target, or of the whole screen. */
import { z } from "zod";
import type { WindowInfo } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { moved, overlap, type Rect } from "../../core/geometry.ts";
import { describeTarget, type Target } from "../../core/target.ts";
import type { Rendered } from "../../core/tool.ts";
import { capture, NO_PICTURE } from "../../desktop/capture.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { describeElement } from "../../desktop/locate.ts";
import { uncover } from "../../desktop/vision/capture-region.ts";
import { untilStill } from "../../desktop/vision/still.ts";
import { encodeImage, type Frame } from "../../vision/image.ts";
import { drawMarks } from "../../vision/marks.ts";
import { textOfPhrases } from "../../vision/scene.ts";
import { shrinkToFit, toPicture, type View } from "../../vision/view.ts";
import type { Screenshot } from "../results.ts";
import { type GuiCall, guiTool } from "../tool.ts";
import { findElement, findWindow, target, targetOf } from "./target.ts";

interface Camera {
  desktop: Desktop;
  /** None for the whole screen. */
  window?: WindowInfo;
  shoot(): ReturnType<typeof capture>;
}

const MAX_MARKS = 150;

/** Raises the target's window if other programs cover it, and gives the target's place. */
async function exposed(
  desktop: Desktop,
  call: GuiCall,
  found: Target,
): Promise<{ window: WindowInfo; place: Rect }> {
  const match = found.steps.length ? await findElement(desktop, call, found, "photograph") : undefined;
  const window = await uncover(
    desktop,
    call.deadline,
    match?.window ?? await findWindow(desktop, call, found, "photograph"),
  );
  if (!match) return { window, place: window.bounds };
  const [details] = await desktop.driver.inspect(call.deadline, [match.element.id], { visible: true });
  if (details?.positionUnknown) throw new AgentError(NO_PICTURE);
  if (details?.visible) return { window, place: details.visible };
  throw new AgentError({
    goal: `photograph ${describeElement(match.element)}`,
    found: "it is out of view",
    hint: "Scroll to it first.",
  });
}

async function cameraOn(call: GuiCall, found: Target): Promise<Camera> {
  const { permissions } = call;
  const whole = found.app === undefined && found.window === undefined && !found.steps.length;
  if (whole) await permissions.require("screen");
  const desktop = await call.desktop();
  const passes = (window?: WindowInfo): boolean =>
    permissions.allows("screen")
      ? !window || !permissions.forbidsApp(window.names)
      : !!window && permissions.allowsApp(window.names);
  const aim = whole ? undefined : await exposed(desktop, call, found);
  return { desktop, window: aim?.window, shoot: () => capture(desktop, call.deadline, aim?.place, passes) };
}

/** Outlines the window's controls, each with its ref. */
async function marked(
  call: GuiCall,
  { desktop, window }: Camera,
  view: View,
  frame: Frame,
): Promise<{ frame: Frame; marks: string }> {
  if (!window) throw new AgentError("Cannot mark the whole screen. Name an app or a window.", "usage");
  const { knownIn } = await import("../../desktop/vision/pictures.ts");
  const controls = (await knownIn(desktop, call.deadline, window))
    .map(({ element, box }) => ({ element, box: moved(box, window.bounds) }))
    .filter(({ box }) => overlap(box, view.area)).slice(0, MAX_MARKS)
    .map(({ element, box }) => ({
      element,
      box: toPicture(view, box),
      label: desktop.refs.issue(window.id, element),
    }));
  return {
    frame: drawMarks(frame, controls),
    marks: controls.map(({ element, label }) => `${label} ${describeElement(element)}`).join("\n"),
  };
}

function renderScreenshot({ bytes, ...facts }: Screenshot): Rendered {
  const { format, width, height, scale, masked, marks } = facts;
  const lines = [`A picture of ${Math.round(width * scale)}×${Math.round(height * scale)} pixels.`];
  if (masked) lines.push("Other programs are greyed out.");
  if (marks) lines.push(marks);
  const pictures = bytes.length ? [{ data: bytes.toBase64(), mimeType: `image/${format}` }] : [];
  return { text: lines.join("\n"), pictures, structured: facts };
}

export const screenshot = guiTool.read({
  name: "gui_screenshot",
  needs: ["app", "screen"],
  view: "picture",
  modelArgs: { fit: true },
  render: renderScreenshot,
  description: "Take a picture of an app, window or element, or with no target of the whole screen.",
  input: z.strictObject({
    ...target,
    format: z.enum(["png", "jpeg"]).default("png"),
    /** Shrinks it to what a model may be shown. */
    fit: z.boolean().default(false),
    marks: z.boolean().default(false).describe("draw the refs of controls"),
  }),
  dryRunResult: ({ format }) => ({
    bytes: new Uint8Array(),
    format,
    x: 0,
    y: 0,
    width: 0,
    height: 0,
    scale: 1,
    masked: false,
  }),
  async run({ format, fit, marks: wanted, ...args }, call): Promise<Screenshot> {
    const camera = await cameraOn(call, targetOf(args));
    const { pixels, area, masked } = await camera.shoot();
    const picture = fit ? await shrinkToFit(pixels) : pixels;
    const view = { area, width: picture.width, height: picture.height };
    camera.desktop.vision.lastScreenshot = {
      view,
      frame: pixels,
      windows: await camera.desktop.windows(call.deadline),
    };
    const { frame, ...marks } = wanted ? await marked(call, camera, view, picture) : { frame: picture };
    return {
      bytes: await encodeImage(frame, format),
      format,
      ...area,
      scale: view.width / area.width,
      masked,
      ...marks,
    };
  },
});

export const text = guiTool.read({
  name: "gui_text",
  needs: ["app", "screen"],
  description: "Read by OCR the text of an app, window or element, or with no target of the whole screen.",
  unlisted: true,
  input: z.strictObject(target),
  dryRunResult: () => "",
  async run(args, call) {
    const { desktop, shoot } = await cameraOn(call, targetOf(args));
    await desktop.vision.drawn(call.deadline);
    return textOfPhrases(
      await (await desktop.vision.reader()).read((await shoot()).pixels, call.deadline.signal),
    );
  },
});

export async function awaitStillness(call: GuiCall, found: Target): Promise<void> {
  const { window, shoot } = await cameraOn(call, found);
  const goal = `wait for ${window ? describeTarget(found) : "the screen"} to be still`;
  await untilStill(call.deadline, goal, async () => (await shoot()).pixels);
}
