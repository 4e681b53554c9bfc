/** How many controls of the corpus are found by a picture cut from them, and how fast. */
import process from "node:process";
import type { Role } from "../../core/element.ts";
import { centre, contains, overlap, type Point, type Rect, sameRect } from "../../core/geometry.ts";
import { columns, print } from "../../frontends/cli/output.ts";
import { boundsOf, crop, encodeImage, type Frame } from "../../vision/image.ts";
import { findTemplate, loadTemplate, type Template } from "../../vision/template.ts";
import type { KeyElement, Shot } from "./corpus.ts";

type Verdict = "right" | "several" | "missed" | "greyed" | "namesake" | "wrong";

const CONTROLS: Role[] = ["button", "checkbox", "combobox", "link", "menuitem", "radio", "tab"];
const SAMPLES_PER_PICTURE = 30;
/** Two places whose channels differ by no more than this are copies, which no picture can tell apart. */
const MAX_COPY_DIFFERENCE = 16;
const SCREEN = { width: 1920, height: 1080 };
const ICON = 40;

/** Returns at most `maxCount` items, evenly spaced. */
export function sample<Item>(items: Item[], maxCount: number): Item[] {
  const count = Math.min(maxCount, items.length);
  return Array.from({ length: count }, (_, n) => items[Math.floor(n * items.length / count)]);
}

export function controlsOf({ elements }: Shot): KeyElement[] {
  return elements.filter(({ role, clipped, bounds }) =>
    CONTROLS.includes(role) && !clipped && Math.min(bounds.width, bounds.height) >= 12
  );
}

/** Returns `undefined` for a control that draws nothing. */
async function cutTemplate(frame: Frame, box: Rect): Promise<Template | undefined> {
  return await loadTemplate(await encodeImage(crop(frame, box), "png")).catch(() => undefined);
}

function paste(frame: Frame, part: Frame, { x, y }: Point): Frame {
  const data = frame.data.slice();
  for (let row = 0, length = part.width * 4; row < part.height; row++) {
    data.set(part.data.subarray(row * length, (row + 1) * length), ((y + row) * frame.width + x) * 4);
  }
  return { ...frame, data };
}

function erase(frame: Frame, box: Rect): Frame {
  const part = crop(frame, box);
  const pixels = new Uint32Array(part.data.buffer);
  pixels.fill(pixels[0]);
  return paste(frame, part, box);
}

function isCopy(frame: Frame, target: Rect, at: Point): boolean {
  const { data } = crop(frame, target);
  const middle = centre({ ...target, x: 0, y: 0 });
  const moves = [0, -1, 1, -2, 2, -3, 3];
  return moves.some((down) =>
    moves.some((across) => {
      const box = { ...target, x: at.x - middle.x + across, y: at.y - middle.y + down };
      return sameRect(overlap(box, boundsOf(frame)), box) &&
        crop(frame, box).data.every((value, n) => Math.abs(value - data[n]) <= MAX_COPY_DIFFERENCE);
    })
  );
}

/** Neither a greyed match nor one of several would be clicked. */
async function verdict(
  template: Template,
  { frame, target, absent }: { frame: Frame; target: Rect; absent: boolean },
): Promise<[Verdict, Point[]]> {
  const matches = await findTemplate(absent ? erase(frame, target) : frame, template);
  const found = matches.map(({ box }) => centre(box));
  const others = found.filter((at) => !contains(target, at) && !isCopy(frame, target, at));
  if (matches[0]?.greyed) return ["greyed", others];
  if (others.length) return [found.length > 1 ? "several" : "wrong", others];
  return [absent || found.some((at) => contains(target, at)) ? "right" : "missed", []];
}

/**
 * Finds the same control at 200 %. Both pictures must have as many of its role and name, and it must be about
 * twice the size.
 */
function counterpart(control: KeyElement, from: Shot, to: Shot): KeyElement | undefined {
  const [before, after] = [from, to].map(({ elements }) =>
    elements.filter(({ role, name }) => role === control.role && name === control.name)
  );
  const other = before.length === after.length ? after[before.indexOf(control)] : undefined;
  const doubled = (side: "width" | "height"): boolean =>
    Math.abs(other!.bounds[side] - 2 * control.bounds[side]) <= 4;
  return other && !other.clipped && doubled("width") && doubled("height") ? other : undefined;
}

/** Each program's window is tiled over a whole screen, which leaves no plain desktop to skip. */
async function measureSpeed(shots: Shot[]): Promise<string[][]> {
  const times = { clock: [] as number[], processor: [] as number[] };
  for (const shot of shots.filter(({ scale }) => scale === 1)) {
    let screen: Frame = { ...SCREEN, data: new Uint8Array(SCREEN.width * SCREEN.height * 4) };
    for (let y = 0; y < SCREEN.height; y += shot.frame.height) {
      for (let x = 0; x < SCREEN.width; x += shot.frame.width) {
        const onScreen = overlap({ ...boundsOf(shot.frame), x, y }, boundsOf(screen))!;
        screen = paste(screen, crop(shot.frame, { ...onScreen, x: 0, y: 0 }), onScreen);
      }
    }
    for (const { bounds } of sample(controlsOf(shot), 5)) {
      const { x, y } = centre(bounds);
      const box = { x: Math.max(0, x - ICON / 2), y: Math.max(0, y - ICON / 2), width: ICON, height: ICON };
      if (!sameRect(overlap(box, boundsOf(screen)), box)) continue;
      const template = await cutTemplate(screen, box);
      if (!template) continue;
      const [began, used] = [performance.now(), process.cpuUsage()];
      await findTemplate(screen, template);
      const { user, system } = process.cpuUsage(used);
      times.clock.push(performance.now() - began);
      times.processor.push((user + system) / 1000);
    }
  }
  return Object.entries(times).map(([name, all]) => {
    all.sort((a, b) => a - b);
    const percentile = (share: number): string => all[Math.ceil(all.length * share) - 1].toFixed(0);
    return [name, String(all.length), percentile(0.5), percentile(0.95), percentile(1)];
  });
}

export async function measureTemplates(shots: Shot[], { misses = false } = {}): Promise<void> {
  const results: { name: string; verdict: Verdict }[] = [];
  for (const shot of shots) {
    const double = shots.find(({ program, theme, scale }) =>
      program === shot.program && theme === shot.theme && scale === 2 * shot.scale
    );
    for (const control of sample(controlsOf(shot), SAMPLES_PER_PICTURE)) {
      const template = await cutTemplate(shot.frame, control.bounds);
      if (!template) continue;
      const larger = double && counterpart(control, shot, double);
      const cases = [{ size: "same scale", ...shot, target: control.bounds }];
      if (larger) cases.push({ size: "100 % to 200 %", ...double, target: larger.bounds });
      for (const { size, frame, elements, target } of cases) {
        for (const absent of [false, true]) {
          const name = `${shot.heldOut ? "held out" : "tuning"}, ${size}, ${absent ? "absent" : "present"}`;
          const [judged, others] = await verdict(template, { frame, target, absent });
          const namesake = judged === "wrong" && control.name &&
            elements.some((other) => other.name === control.name && contains(other.bounds, others[0]));
          results.push({ name, verdict: namesake ? "namesake" : judged });
          if (!misses || shot.heldOut || judged === "right") continue;
          const where = JSON.stringify([control.bounds, ...others.slice(0, 2)].map(Object.values));
          print(`${shot.program}-${shot.theme}-${shot.scale} ${name}: ${judged} ${control.name} ${where}`);
        }
      }
    }
  }
  const faults: Verdict[] = ["missed", "several", "greyed", "namesake", "wrong"];
  const rows = [...Map.groupBy(results, ({ name }) => name)].map(([name, group]) => {
    const count = (kind: Verdict): number => group.filter(({ verdict }) => verdict === kind).length;
    const share = `${(100 * count("right") / group.length).toFixed(1)} %`;
    return [name, group.length, share, ...faults.map(count)].map(String);
  });
  print(`${columns([["Templates", "searches", "right", ...faults], ...rows])}\n`);
  const speedRows = await measureSpeed(shots);
  print(`${columns([["40 px on 1080p, ms", "searches", "median", "95 %", "most"], ...speedRows])}\n`);
}
