/** Where a click lands when a scripted model points beside a button's middle. The trees stay hidden. */
import { centre, contains, type Point, type Rect } from "../../core/geometry.ts";
import { columns, print } from "../../frontends/cli/output.ts";
import { correctPoint } from "../../vision/correct.ts";
import { areaAround, locateByModel, ZOOM } from "../../vision/ground.ts";
import { boundsOf, type Frame } from "../../vision/image.ts";
import { shrinkToFit } from "../../vision/view.ts";
import type { Shot } from "./corpus.ts";
import { controlsOf, sample } from "./templates.ts";

type Verdict = "hit" | "refused" | "wrong control" | "no control";

const MAX_OFFSET = 25;
/** The range of a button's shorter side, in pixels. */
const SIDE = { min: 30, max: 50 };
const SAMPLES_PER_PICTURE = 30;
const GOLDEN = 0.6180339887;

/** Returns a point at `distance`, in the `index`th of a series of directions that spreads evenly. */
function offsetPoint({ x, y }: Point, distance: number, index: number): Point {
  const angle = 2 * Math.PI * index * GOLDEN;
  return { x: Math.round(x + distance * Math.cos(angle)), y: Math.round(y + distance * Math.sin(angle)) };
}

/** The model is as far off in the zoomed picture's pixels as in the first one's, in another direction. */
async function locateWithZoom(frame: Frame, first: Point, second: Point): Promise<Rect | undefined> {
  const zoomed = areaAround(frame, first, ZOOM * (await shrinkToFit(frame)).width / frame.width);
  const answers = [{ point: first, area: boundsOf(frame) }, { point: second, area: zoomed }];
  const ask = (): Promise<string> => {
    const { point, area } = answers.shift()!;
    const [x, y] = [(point.x + 0.5 - area.x) / area.width, (point.y + 0.5 - area.y) / area.height];
    return Promise.resolve(`(${(x * 1000).toFixed(2)}, ${(y * 1000).toFixed(2)})`);
  };
  const found = await locateByModel(frame, "the button", { ask, convention: "thousandths", known: [] });
  return "box" in found ? found.box : undefined;
}

function verdict(shot: Shot, target: Rect, click: Point | undefined): Verdict {
  if (!click || !contains(boundsOf(shot.frame), click)) return "refused";
  if (contains(target, click)) return "hit";
  const others = [
    ...controlsOf(shot),
    ...shot.elements.filter(({ leaf, role }) => leaf && role !== "generic"),
  ];
  return others.some(({ bounds }) => contains(bounds, click)) ? "wrong control" : "no control";
}

export async function measurePointing(shots: Shot[], { misses = false } = {}): Promise<void> {
  const results: { name: string; verdict: Verdict }[] = [];
  let index = 0;
  for (const shot of shots) {
    const buttons = controlsOf(shot).filter(({ role, bounds }) => {
      const side = Math.min(bounds.width, bounds.height);
      return role === "button" && side >= SIDE.min && side <= SIDE.max;
    });
    for (const { bounds, name: label } of sample(buttons, SAMPLES_PER_PICTURE)) {
      // The square root spreads the points evenly over the disc.
      const spread = MAX_OFFSET * Math.sqrt((++index * Math.SQRT2) % 1);
      const distances = { [`up to ${MAX_OFFSET} px`]: spread, [`${MAX_OFFSET} px`]: MAX_OFFSET };
      for (const [range, distance] of Object.entries(distances)) {
        const first = offsetPoint(centre(bounds), distance, index);
        const second = offsetPoint(centre(bounds), distance / ZOOM, index * index);
        const boxes = {
          uncorrected: { ...first, width: 1, height: 1 },
          "one look": correctPoint(shot.frame, first, [])?.box,
          "with zoom": await locateWithZoom(shot.frame, first, second),
        };
        for (const [way, box] of Object.entries(boxes)) {
          const name = `${shot.heldOut ? "held out" : "tuning"}, ${range}, ${way}`;
          const judged = verdict(shot, bounds, box && centre(box));
          results.push({ name, verdict: judged });
          if (!misses || shot.heldOut || judged === "hit" || way === "uncorrected") continue;
          const where = JSON.stringify([bounds, first, box ?? {}].map(Object.values));
          print(`${shot.program}-${shot.theme}-${shot.scale} ${name}: ${judged} ${label} ${where}`);
        }
      }
    }
  }
  const kinds: Verdict[] = ["hit", "refused", "wrong control", "no control"];
  const rows = [...Map.groupBy(results, ({ name }) => name)].map(([name, group]) => [
    name,
    String(group.length),
    ...kinds.map((kind) =>
      `${(100 * group.filter(({ verdict }) => verdict === kind).length / group.length).toFixed(1)} %`
    ),
  ]);
  print(`${columns([["Pointing", "points", ...kinds], ...rows])}\n`);
}
