/** Tools that capture the pixels of a target, or of the whole screen. */
import { z } from "zod";
import type { WindowInfo } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { offsetBy, overlap, type Rect, relativeTo, sameRect } from "../../core/geometry.ts";
import { describeTarget, type Target } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import type { Remark, Rendered } from "../../core/tool.ts";
import { captureScreen, type MaskedCapture, unknownPositionError } from "../../desktop/capture.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { describeElement } from "../../desktop/match.ts";
import { raiseIfCovered } from "../../desktop/vision/capture-region.ts";
import { callerConvention } from "../../desktop/vision/screenshot-point.ts";
import { waitUntilStill } from "../../desktop/vision/still.ts";
import type { LastScreenshot } from "../../desktop/vision/vision.ts";
import { crop, encodeImage, type Frame } from "../../vision/image.ts";
import { drawMarks } from "../../vision/marks.ts";
import { SURE_CONFIDENCE } from "../../vision/ocr/doubt.ts";
import { groupIntoLines, lowestConfidence, textOfPhrases } from "../../vision/scene.ts";
import {
  type Convention,
  enlargeToFit,
  fittedSize,
  regionToScreen,
  shrinkToFit,
  toPicture,
  type View,
} from "../../vision/view.ts";
import type { OcrText, Screenshot } from "../results.ts";
import { type GuiCall, guiTool } from "../tool.ts";
import { findElement, findWindow, target, targetOf } from "./target.ts";

/** A target whose grants have been checked and whose window has been raised, ready to be captured. */
interface CaptureSource {
  desktop: Desktop;
  /** Missing for the whole screen. */
  window?: WindowInfo;
  capture(): Promise<MaskedCapture>;
}

const MAX_MARKS = 150;
const MAX_LISTED_DOUBTS = 8;

/** Raises the target's window if other programs cover it, and returns the target's area on the screen. */
async function exposeTarget(
  desktop: Desktop,
  call: GuiCall,
  wanted: Target,
): Promise<{ window: WindowInfo; area: Rect }> {
  if (!wanted.steps.length) {
    const front = await findWindow(desktop, call, wanted, "photograph");
    const window = await raiseIfCovered(desktop, call.deadline, front);
    return { window, area: window.bounds };
  }
  const match = await findElement(desktop, call, wanted, "photograph");
  const window = await raiseIfCovered(desktop, call.deadline, match.window);
  const [details] = await desktop.driver.inspect(call.deadline, [match.element.id], { visible: true });
  if (details?.positionUnknown) throw unknownPositionError();
  if (details?.visible) return { window, area: details.visible };
  throw new AgentError({
    goal: `photograph ${describeElement(match.element)}`,
    found: "it is out of view",
    hint: "Scroll to it first.",
  });
}

function isWholeScreen({ app, window, steps }: Target): boolean {
  return app === undefined && window === undefined && !steps.length;
}

export async function prepareCapture(call: GuiCall, wanted: Target): Promise<CaptureSource> {
  const { permissions } = call;
  const wholeScreen = isWholeScreen(wanted);
  if (wholeScreen) await permissions.require("screen");
  const desktop = await call.desktop();
  function mayShow(window?: WindowInfo): boolean {
    if (!window) return permissions.allows("screen");
    if (permissions.allows("screen")) return !permissions.forbidsApp(window.names);
    return permissions.allowsApp(window.names);
  }
  const exposed = wholeScreen ? undefined : await exposeTarget(desktop, call, wanted);
  return {
    desktop,
    window: exposed?.window,
    capture: () => captureScreen(desktop, call.deadline, exposed?.area, mayShow, exposed?.window),
  };
}

/** Outlines the window's controls in the frame, each with its ref. `legend` has a line for each ref. */
async function markControls(
  call: GuiCall,
  { desktop, window }: CaptureSource,
  view: View,
  frame: Frame,
): Promise<{ frame: Frame; legend: string }> {
  if (!window) {
    throw new AgentError({
      goal: "mark the whole screen",
      found: "only a window has controls to mark",
      hint: "Name an app or a window.",
      code: "usage",
    });
  }
  const { findKnownControls } = await import("../../desktop/vision/pictures.ts");
  const controls = (await findKnownControls(desktop, call.deadline, window))
    .map(({ element, box }) => ({ element, box: offsetBy(box, window.bounds) }))
    .filter(({ box }) => overlap(box, view.area)).slice(0, MAX_MARKS)
    .map(({ element, box }) => ({
      element,
      box: toPicture(view, box),
      label: desktop.refs.issue(window.id, element),
    }));
  return {
    frame: drawMarks(frame, controls),
    legend: controls.map(({ element, label }) => `${label} ${describeElement(element)}`).join("\n"),
  };
}

/**
 * Returns the area of the screen that a region stands for. The region is one of the last picture, if that was taken
 * of the same area, and otherwise one of the picture that the call would give without it.
 */
function areaOfRegion(
  region: Rect,
  { whole, last, convention, fit }: {
    whole: Rect;
    last?: LastScreenshot;
    convention: Convention;
    fit: boolean;
  },
): Rect {
  const size = fit ? fittedSize(whole) : whole;
  const view = last && sameRect(last.source.area, whole) ? last.view : { ...size, area: whole };
  const area = overlap(regionToScreen(view, region, convention), whole);
  if (area) return area;
  throw new AgentError({ goal: "enlarge the region", found: "it is outside the picture", code: "usage" });
}

function renderScreenshot({ bytes, ...facts }: Screenshot): Rendered {
  const { format, width, height, scale, masked, marks } = facts;
  const lines = [`A picture of ${Math.round(width * scale)}×${Math.round(height * scale)} pixels.`];
  if (facts.enlarged) lines.push("It shows the region alone. Points and regions now refer to this picture.");
  if (facts.points) lines.push("Give x and y in thousandths of its width and its height, from 0 to 1000.");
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
  description: "Take a picture of an app, window or element, or else of the screen.",
  input: z.strictObject({
    ...target,
    format: z.enum(["png", "jpeg"]).default("png"),
    /** Shrinks the picture to the size that a model may be shown. */
    fit: z.boolean().default(false),
    region: z.strictObject({
      x: z.number().describe("left"),
      y: z.number().describe("top"),
      width: z.number().positive().describe("its width"),
      height: z.number().positive().describe("its height"),
    }).optional().describe("a part of the last picture, to enlarge"),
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
  async run({ format, fit, marks, region, ...args }, call): Promise<Screenshot> {
    const named = targetOf(args);
    const last = region && (await call.desktop()).vision.lastScreenshot;
    const wanted = last && isWholeScreen(named) ? last.source.target : named;
    const source = await prepareCapture(call, wanted);
    const { desktop } = source;
    const whole = await source.capture();
    const convention = await callerConvention(desktop);
    const area = region ? areaOfRegion(region, { whole: whole.area, last, convention, fit }) : whole.area;
    const pixels = region ? crop(whole.pixels, relativeTo(area, whole.area)) : whole.pixels;
    let picture = pixels;
    if (region) picture = await enlargeToFit(pixels);
    else if (fit) picture = await shrinkToFit(pixels);
    const view = { area, width: picture.width, height: picture.height };
    desktop.vision.lastScreenshot = {
      view,
      frame: pixels,
      windows: await desktop.windows(call.deadline),
      source: { target: wanted, area: whole.area },
    };
    const points = convention === "thousandths" ? { points: convention } : {};
    const facts = {
      format,
      ...area,
      scale: view.width / area.width,
      masked: whole.masked,
      ...points,
      ...region && { enlarged: true as const },
    };
    if (!marks) return { bytes: await encodeImage(picture, format), ...facts };
    const { frame, legend } = await markControls(call, source, view, picture);
    return { bytes: await encodeImage(frame, format), ...facts, marks: legend };
  },
});

/** Says that a result was read by OCR, and warns of the readings in it that are doubtful. */
export function ocrRemark(readings: { text: string; confidence: number }[]): Remark {
  const ocrConfidence = lowestConfidence(readings);
  const doubtful = readings.filter(({ confidence }) => confidence < SURE_CONFIDENCE);
  if (!doubtful.length) {
    return {
      text: `Read by OCR${ocrConfidence === undefined ? "" : `, confidence ${ocrConfidence}%`}.`,
      ocrConfidence,
    };
  }
  const listed = doubtful.slice(0, MAX_LISTED_DOUBTS).map(({ text, confidence }) =>
    `${quote(text)} (${confidence}%)`
  );
  if (doubtful.length > listed.length) listed.push(`and ${doubtful.length - listed.length} more`);
  return { text: `Read by OCR, which may have misread ${listed.join(", ")}.`, warns: true, ocrConfidence };
}

export const ocrText = guiTool.read({
  name: "gui_text",
  needs: ["app", "screen"],
  description: "Read by OCR the text of an app, window or element, or with no target of the whole screen.",
  unlisted: true,
  input: z.strictObject({
    ...target,
    json: z.boolean().default(false).describe("give each phrase with its confidence"),
  }),
  dryRunResult: ({ json }) => json ? { text: "", phrases: [] } : "",
  async run({ json, ...args }, call): Promise<string | OcrText> {
    const { desktop, capture } = await prepareCapture(call, targetOf(args));
    await desktop.vision.waitForDrawing(call.deadline);
    const reader = await desktop.vision.ocrReader();
    const { pixels, area } = await capture();
    const phrases = await reader.read(pixels, call.deadline.signal);
    const text = textOfPhrases(phrases);
    if (!json) {
      call.remark(ocrRemark(phrases));
      return text;
    }
    return {
      text,
      confidence: lowestConfidence(phrases),
      phrases: groupIntoLines(phrases).flat().map(({ text, confidence, box }) => ({
        text,
        confidence,
        bounds: offsetBy(box, area),
      })),
    };
  },
});

export async function waitForStillTarget(call: GuiCall, wanted: Target): Promise<void> {
  const { window, capture } = await prepareCapture(call, wanted);
  const goal = `wait for ${window ? describeTarget(wanted) : "the screen"} to be still`;
  await waitUntilStill(call.deadline, goal, async () => (await capture()).pixels);
}
