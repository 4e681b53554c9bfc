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

const OFF = 25;
/** Of a button's shorter side. */
const SIDE = { least: 30, most: 50 };
const A_PICTURE = 30;
const GOLDEN = 0.6180339887;

/** The `turn`th of a series of directions that spreads evenly. */
function beside({ x, y }: Point, distance: number, turn: number): Point {
  const angle = 2 * Math.PI * turn * GOLDEN;
  return { x: Math.round(x + distance * Math.cos(angle)), y: Math.round(y + distance * Math.sin(angle)) };
}

/** The model is as far off in the zoomed picture's pixels as in the first one's, in another direction. */
async function grounded(frame: Frame, first: Point, second: Point): Promise<Rect | undefined> {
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
  let turn = 0;
  for (const shot of shots) {
    const buttons = controlsOf(shot).filter(({ role, bounds }) => {
      const side = Math.min(bounds.width, bounds.height);
      return role === "button" && side >= SIDE.least && side <= SIDE.most;
    });
    for (const { bounds, name: label } of sample(buttons, A_PICTURE)) {
      // The root spreads the points evenly over the disc.
      const spread = OFF * Math.sqrt((++turn * Math.SQRT2) % 1);
      for (const [range, distance] of [[`up to ${OFF} px`, spread], [`${OFF} px`, OFF]] as const) {
        const first = beside(centre(bounds), distance, turn);
        const second = beside(centre(bounds), distance / ZOOM, turn * turn);
        const boxes = {
          uncorrected: { ...first, width: 1, height: 1 },
          "one look": correctPoint(shot.frame, first, [])?.box,
          "with zoom": await grounded(shot.frame, first, second),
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
  const rows = [...Map.groupBy(results, ({ name }) => name)].map(([name, own]) => [
    name,
    String(own.length),
    ...kinds.map((kind) =>
      `${(100 * own.filter(({ verdict }) => verdict === kind).length / own.length).toFixed(1)} %`
    ),
  ]);
  print(`${columns([["Pointing", "points", ...kinds], ...rows])}\n`);
}
