/** Pictures of the screen: by grim on wlroots, and elsewhere from ScreenCast's streams. One pixel is one unit. */
import type { Deadline } from "../../core/deadline.ts";
import type { Pixels } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { overlap, type Rect, relativeTo, sameRect } from "../../core/geometry.ts";
import { Consent } from "./consent.ts";
import { type Job, runHelper } from "./helpers.ts";
import type { Stream } from "./remote.ts";
import { screenOf } from "./screen.ts";
import { Wire } from "./wire.ts";

const GOAL = "capture the screen";
const SCREEN_COPY = ["zwlr_screencopy_manager_v1", "ext_image_copy_capture_manager_v1"];
const BLACK = 0xff000000;

/** Rows of `from`, with `depth` bytes a pixel, the first three being red, green and blue. */
interface Shot {
  from: Rect;
  depth: number;
  bytes: Uint8Array;
}

function compose(area: Rect, shots: Shot[]): Pixels {
  const colours = new Uint32Array(area.width * area.height).fill(BLACK);
  for (const { from, depth, bytes } of shots) {
    if (bytes.length !== from.width * from.height * depth) {
      throw new AgentError({
        goal: GOAL,
        found: "the picture has another size than the screen",
        hint: "Try again.",
      });
    }
    const part = overlap(from, area)!;
    const [source, target] = [relativeTo(part, from), relativeTo(part, area)];
    for (let y = 0; y < part.height; y++) {
      let at = ((source.y + y) * from.width + source.x) * depth;
      for (
        let to = (target.y + y) * area.width + target.x, end = to + part.width;
        to < end;
        to++, at += depth
      ) {
        colours[to] = BLACK | bytes[at + 2] << 16 | bytes[at + 1] << 8 | bytes[at];
      }
    }
  }
  return { width: area.width, height: area.height, data: new Uint8Array(colours.buffer) };
}

export class Camera {
  readonly #cast: Consent<{ screen: Rect; streams: Stream[] }>;

  constructor(private readonly env: Record<string, string>) {
    this.#cast = new Consent(env, "screen", async (deadline, bus, remote) => {
      const screen = await screenOf(deadline, env);
      return { screen, streams: await remote.screen(deadline, bus, screen) };
    });
  }

  async capture(deadline: Deadline, area: Rect): Promise<Pixels> {
    return compose(
      area,
      await this.#copies(deadline) ? [await this.#grim(deadline, area)] : await this.#frames(deadline, area),
    );
  }

  /** Checks what it can without asking the user. */
  async describe(deadline: Deadline): Promise<string> {
    if (await this.#copies(deadline)) {
      await this.#grim(deadline, { ...await screenOf(deadline, this.env), width: 1, height: 1 });
      return "by grim";
    }
    await runHelper(deadline, this.env, { goal: GOAL, command: ["gst-inspect-1.0", "pipewiresrc"] });
    return `through ${await this.#cast.provider(deadline)}`;
  }

  close(): void {
    this.#cast.close();
  }

  async #copies(deadline: Deadline): Promise<boolean> {
    using wire = await Wire.open(deadline, this.env);
    return SCREEN_COPY.some((name) => wire.offers(name));
  }

  async #grim(deadline: Deadline, from: Rect): Promise<Shot> {
    const place = `${from.x},${from.y} ${from.width}x${from.height}`;
    const file = await runHelper(deadline, this.env, {
      goal: GOAL,
      command: ["grim", "-t", "ppm", "-s", "1", "-g", place, "-"],
    });
    return { from, depth: 3, bytes: file.subarray(`P6\n${from.width} ${from.height}\n255\n`.length) };
  }

  async #frames(deadline: Deadline, area: Rect): Promise<Shot[]> {
    if (!sameRect((await this.#cast.get(deadline)).screen, await screenOf(deadline, this.env))) this.close();
    const { streams } = await this.#cast.get(deadline);
    const shots = streams.filter((stream) => overlap(stream.area, area)).map(async ({ node, area: from }) => {
      const format = `video/x-raw,format=RGBA,width=${from.width},height=${from.height}`;
      const stages = [
        `pipewiresrc path=${node} num-buffers=1`,
        "videoconvert",
        "videoscale",
        format,
        "fdsink",
      ];
      const command: Job["command"] = ["gst-launch-1.0", "--quiet", ...stages.join(" ! ").split(" ")];
      return { from, depth: 4, bytes: await runHelper(deadline, this.env, { goal: GOAL, command }) };
    });
    return await Promise.all(shots).catch((error) => {
      // The user may have ended the sharing.
      this.close();
      throw error;
    });
  }
}
