/** The tool behind `toHaveScreenshot`. A baseline is the saved picture that a test expects. */
import { basename, dirname } from "node:path";
import { z } from "zod";
import { AgentError, explained, factsOf, hasCode, withDetails } from "../../core/errors.ts";
import { overlap, relativeTo } from "../../core/geometry.ts";
import { entryInfo } from "../../core/paths.ts";
import { NotYet, until } from "../../core/retry.ts";
import { describeTarget, type Target } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import { locateAll } from "../../desktop/locate.ts";
import { waitUntilStill } from "../../desktop/vision/still.ts";
import type { Difference } from "../../vision/compare.ts";
import { decodeImage, encodeImage, type Frame } from "../../vision/image.ts";
import { type Baselines, type GuiCall, guiTool } from "../tool.ts";
import { prepareCapture } from "./pictures.ts";
import { target, targetOf } from "./target.ts";

const input = z.strictObject({
  ...target,
  file: z.string().min(1).max(200).optional(),
  mask: z.array(z.strictObject(target)).max(50).default([]),
  maxDiffPixels: z.int().min(0).optional(),
  maxDiffPixelRatio: z.number().min(0).max(1).optional(),
  threshold: z.number().min(0).max(1).default(0.1),
  not: z.boolean().default(false),
});

type Arguments = z.output<typeof input>;

/** Finds the target anew, since it may have moved or changed its size. */
async function takeFrame(call: GuiCall, wanted: Target, { mask }: Arguments): Promise<Frame> {
  const { paintOver } = await import("../../vision/compare.ts");
  const { desktop, capture } = await prepareCapture(call, wanted);
  const { pixels, area } = await capture();
  for (const masked of mask) {
    const matches = await locateAll(desktop, call.deadline, targetOf(masked));
    if (matches instanceof NotYet) continue;
    const ids = matches.map(({ element }) => element.id);
    for (const details of await desktop.driver.inspect(call.deadline, ids, { visible: true })) {
      const box = details?.visible && overlap(details.visible, area);
      if (box) paintOver(pixels, relativeTo(box, area));
    }
  }
  return pixels;
}

/** If both limits are given, both must hold. */
function isTolerated(pixels: number, { width, height }: Frame, args: Arguments): boolean {
  const { maxDiffPixels, maxDiffPixelRatio } = args;
  if (maxDiffPixels === undefined && maxDiffPixelRatio === undefined) return pixels === 0;
  return pixels <= Math.min(maxDiffPixels ?? Infinity, (maxDiffPixelRatio ?? 1) * width * height);
}

async function stillFrame(call: GuiCall, wanted: Target, args: Arguments): Promise<Frame> {
  let frame: Frame;
  const goal = `wait for ${describeTarget(wanted)} to be still`;
  await waitUntilStill(call.deadline, goal, async () => frame = await takeFrame(call, wanted, args));
  return frame!;
}

async function writeBaseline(baselines: Baselines, path: string, frame: Frame): Promise<void> {
  const png = await encodeImage(frame, "png");
  await explained(`save the screenshot ${quote(path, Infinity)}`, async () => {
    await Deno.mkdir(dirname(path), { recursive: true });
    await Deno.writeFile(path, png);
  });
  baselines.onWritten(path);
}

/** Saves the pictures among the files of the failure, and returns a line for each. */
async function savePictures(
  baselines: Baselines,
  path: string,
  pictures: Record<string, Frame | undefined>,
): Promise<string[]> {
  const lines = [];
  for (const [kind, frame] of Object.entries(pictures)) {
    if (!frame) continue;
    const name = `${basename(path, ".png")}-${kind}.png`;
    lines.push(`${kind}: ${await baselines.saveForFailure(name, await encodeImage(frame, "png"))}`);
  }
  return lines;
}

function describeDifference({ pixels }: Difference, expected: Frame, actual: Frame): string {
  const size = ({ width, height }: Frame): string => `${width}×${height}`;
  if (pixels === Infinity) {
    return `it has ${size(actual)} pixels, and the saved picture has ${size(expected)}`;
  }
  return `${pixels} of its ${size(actual)} pixels differ`;
}

async function waitForMatch(call: GuiCall, wanted: Target, path: string, args: Arguments): Promise<void> {
  const { differenceOf } = await import("../../vision/compare.ts");
  const expected = await explained(
    `read ${quote(path, Infinity)}`,
    async () => decodeImage(await Deno.readFile(path)),
  );
  const goal = `wait for ${describeTarget(wanted)} ${args.not ? "not to" : "to"} look like ${
    quote(path, Infinity)
  }`;
  let last: { actual: Frame; diff?: Frame } | undefined;
  try {
    await until(call.deadline, { goal }, async () => {
      const actual = await takeFrame(call, wanted, args);
      const difference = differenceOf(expected, actual, args.threshold);
      if (isTolerated(difference.pixels, expected, args) !== args.not) return;
      last = { actual, diff: difference.picture };
      const hint = "If the change is wanted, run the test with --update-snapshots.";
      return args.not
        ? new NotYet("it does")
        : new NotYet(describeDifference(difference, expected, actual), { hint });
    });
  } catch (error) {
    if (!last || args.not || !hasCode(error, "timeout")) throw error;
    throw error.with(
      withDetails(factsOf(error), await savePictures(call.baselines!, path, { expected, ...last })),
    );
  }
}

async function updateBaseline(call: GuiCall, wanted: Target, path: string, args: Arguments): Promise<void> {
  const { differenceOf } = await import("../../vision/compare.ts");
  const actual = await stillFrame(call, wanted, args);
  const old = await Deno.readFile(path).then(decodeImage).catch(() => undefined);
  if (old && isTolerated(differenceOf(old, actual, args.threshold).pixels, old, args)) return;
  await writeBaseline(call.baselines!, path, actual);
}

export const matchScreenshot = guiTool.read({
  name: "gui_match_screenshot",
  description: "In a test, wait until an app, window or element looks like a saved picture.",
  unlisted: true,
  input,
  async run(args, call): Promise<void> {
    const { baselines } = call;
    const goal = "compare the screenshot";
    if (!baselines) {
      throw new AgentError({
        goal,
        found: "this is no test run",
        hint: 'Use it in a file that "agent test" runs.',
      });
    }
    const wanted = targetOf(args);
    const path = baselines.pathOf(args.file);
    if (baselines.update && !args.not) return await updateBaseline(call, wanted, path, args);
    if (entryInfo(path)) return await waitForMatch(call, wanted, path, args);
    if (!args.not) await writeBaseline(baselines, path, await stillFrame(call, wanted, args));
    throw new AgentError({
      goal,
      found: `there was no saved picture ${quote(path, Infinity)}`,
      hint: args.not ? "Save it first." : "It has been saved now. Look at it, and run the test again.",
    });
  },
});
