/**
 * Captures the screen: with grim on wlroots, and elsewhere from ScreenCast streams. One pixel of the result
 * is one unit of the compositor.
 */
import type { Deadline } from "../../core/deadline.ts";
import type { Pixels } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { overlap, type Rect, relativeTo, sameRect } from "../../core/geometry.ts";
import { type HelperCall, runHelper } from "./helpers.ts";
import { RemoteSession } from "./remote-session.ts";
import type { Stream } from "./remote.ts";
import { readScreenBounds } from "./screen.ts";
import { Wire } from "./wire.ts";

const GOAL = "capture the screen";
const SCREEN_COPY = ["zwlr_screencopy_manager_v1", "ext_image_copy_capture_manager_v1"];
const BLACK = 0xff000000;

/**
 * The pixels of `from`, row by row. A pixel has `depth` bytes, of which the first three are red, green and
 * blue.
 */
interface RawImage {
  from: Rect;
  depth: number;
  bytes: Uint8Array;
}

function compose(area: Rect, images: RawImage[]): Pixels {
  const colours = new Uint32Array(area.width * area.height).fill(BLACK);
  for (const { from, depth, bytes } of images) {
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
      const start = (target.y + y) * area.width + target.x;
      const end = start + part.width;
      for (let to = start; to < end; to++) {
        colours[to] = BLACK | bytes[at + 2] << 16 | bytes[at + 1] << 8 | bytes[at];
        at += depth;
      }
    }
  }
  return { width: area.width, height: area.height, data: new Uint8Array(colours.buffer) };
}

export class ScreenCapture {
  readonly #screenCast: RemoteSession<{ screen: Rect; streams: Stream[] }>;

  constructor(private readonly env: Record<string, string>) {
    this.#screenCast = new RemoteSession(env, "screen", async (deadline, bus, remote) => {
      const screen = await readScreenBounds(deadline, env);
      return { screen, streams: await remote.screen(deadline, bus, screen) };
    });
  }

  async capture(deadline: Deadline, area: Rect): Promise<Pixels> {
    if (await this.#supportsScreenCopy(deadline)) {
      return compose(area, [await this.#captureWithGrim(deadline, area)]);
    }
    return compose(area, await this.#captureFromStreams(deadline, area));
  }

  /** Says how the screen is captured, for `agent doctor`. This checks what it can without prompting the user. */
  async describe(deadline: Deadline): Promise<string> {
    if (await this.#supportsScreenCopy(deadline)) {
      await this.#captureWithGrim(deadline, {
        ...await readScreenBounds(deadline, this.env),
        width: 1,
        height: 1,
      });
      return "by grim";
    }
    await runHelper(deadline, this.env, { goal: GOAL, command: ["gst-inspect-1.0", "pipewiresrc"] });
    return `through ${await this.#screenCast.providerName(deadline)}`;
  }

  close(): void {
    this.#screenCast.close();
  }

  async #supportsScreenCopy(deadline: Deadline): Promise<boolean> {
    using wire = await Wire.open(deadline, this.env);
    return SCREEN_COPY.some((name) => wire.hasGlobal(name));
  }

  async #captureWithGrim(deadline: Deadline, from: Rect): Promise<RawImage> {
    const geometry = `${from.x},${from.y} ${from.width}x${from.height}`;
    const file = await runHelper(deadline, this.env, {
      goal: GOAL,
      command: ["grim", "-t", "ppm", "-s", "1", "-g", geometry, "-"],
    });
    return { from, depth: 3, bytes: file.subarray(`P6\n${from.width} ${from.height}\n255\n`.length) };
  }

  async #captureFromStreams(deadline: Deadline, area: Rect): Promise<RawImage[]> {
    const session = await this.#screenCast.get(deadline);
    if (!sameRect(session.screen, await readScreenBounds(deadline, this.env))) this.close();
    const { streams } = await this.#screenCast.get(deadline);
    const images = streams.filter((stream) => overlap(stream.area, area)).map(
      async ({ node, area: from }) => {
        const format = `video/x-raw,format=RGBA,width=${from.width},height=${from.height}`;
        const stages = [
          `pipewiresrc path=${node} num-buffers=1`,
          "videoconvert",
          "videoscale",
          format,
          "fdsink",
        ];
        const command: HelperCall["command"] = [
          "gst-launch-1.0",
          "--quiet",
          ...stages.join(" ! ").split(" "),
        ];
        return { from, depth: 4, bytes: await runHelper(deadline, this.env, { goal: GOAL, command }) };
      },
    );
    try {
      return await Promise.all(images);
    } catch (error) {
      // The user may have ended the sharing.
      this.close();
      throw error;
    }
  }
}
