/** Tools that look at the pixels of a target, or of the whole screen. */
import { z } from "zod";
import type { WindowInfo } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { moved, overlap, type Rect } from "../../core/geometry.ts";
import { describeTarget, type Target } from "../../core/target.ts";
import { type Call, readTool } from "../../core/tool.ts";
import { capture, NO_PICTURE } from "../../desktop/capture.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { describeElement } from "../../desktop/locate.ts";
import { uncover } from "../../desktop/vision/capture-region.ts";
import { untilStill } from "../../desktop/vision/still.ts";
import { encodeImage, type Frame } from "../../vision/image.ts";
import { drawMarks } from "../../vision/marks.ts";
import { textOfPhrases } from "../../vision/scene.ts";
import { fitted, toPicture, type View } from "../../vision/view.ts";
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
  call: Call,
  found: Target,
): Promise<{ window: WindowInfo; place: Rect }> {
  const match = found.steps.length ? await findElement(desktop, call, found, "photograph") : undefined;
  const window = await uncover(
    desktop,
    call,
    match?.window ?? await findWindow(desktop, call, found, "photograph"),
  );
  if (!match) return { window, place: window.bounds };
  const [details] = await desktop.driver.inspect(call, [match.element.id], { visible: true });
  if (details?.unplaced) throw new AgentError(NO_PICTURE);
  if (details?.visible) return { window, place: details.visible };
  throw new AgentError(
    `Cannot photograph ${describeElement(match.element)}: it is out of view. Scroll to it first.`,
  );
}

async function cameraOn(call: Call, found: Target): Promise<Camera> {
  const { permissions } = call;
  const whole = found.app === undefined && found.window === undefined && !found.steps.length;
  if (whole) await permissions.require("screen");
  const desktop = await call.desktop();
  const passes = (window?: WindowInfo): boolean =>
    permissions.allows("screen")
      ? !window || !permissions.forbidsApp(window.names)
      : !!window && permissions.allowsApp(window.names);
  const aim = whole ? undefined : await exposed(desktop, call, found);
  return { desktop, window: aim?.window, shoot: () => capture(desktop, call, aim?.place, passes) };
}

/** Outlines the window's controls, each with its ref. */
async function marked(
  call: Call,
  { desktop, window }: Camera,
  view: View,
  frame: Frame,
): Promise<{ frame: Frame; marks: string }> {
  if (!window) throw new AgentError("Cannot mark the whole screen. Name an app or a window.", "usage");
  const { knownIn } = await import("../../desktop/vision/pictures.ts");
  const controls = (await knownIn(desktop, call, window))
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

export const screenshot = readTool({
  name: "gui_screenshot",
  description: "Take a picture of an app, window or element, or with no target of the whole screen.",
  input: z.strictObject({
    ...target,
    format: z.enum(["png", "jpeg"]).default("png"),
    /** Shrinks it to what a model may be shown. */
    fit: z.boolean().default(false),
    marks: z.boolean().default(false).describe("draw the refs of controls"),
  }),
  assumed: ({ format }) => ({
    bytes: new Uint8Array(),
    format,
    x: 0,
    y: 0,
    width: 0,
    height: 0,
    scale: 1,
    masked: false,
  }),
  async run({ format, fit, marks: wanted, ...args }, call) {
    const camera = await cameraOn(call, targetOf(args));
    const { pixels, area, masked } = await camera.shoot();
    const picture = fit ? await fitted(pixels) : pixels;
    const view = { area, width: picture.width, height: picture.height };
    camera.desktop.sight.shown = { view, frame: pixels, windows: await camera.desktop.windows(call) };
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

export const text = readTool({
  name: "gui_text",
  description: "Read by OCR the text of an app, window or element, or with no target of the whole screen.",
  unlisted: true,
  input: z.strictObject(target),
  assumed: () => "",
  async run(args, call) {
    const { desktop, shoot } = await cameraOn(call, targetOf(args));
    await desktop.sight.drawn(call);
    return textOfPhrases(await (await desktop.sight.reader()).read((await shoot()).pixels, call.signal));
  },
});

export async function awaitStillness(call: Call, found: Target): Promise<void> {
  const { window, shoot } = await cameraOn(call, found);
  const goal = `wait for ${window ? describeTarget(found) : "the screen"} to be still`;
  await untilStill(call, goal, async () => (await shoot()).pixels);
}
