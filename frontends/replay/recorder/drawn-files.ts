/** Tells by OCR which file a person has clicked in a dialog whose list of files has no elements, as in early GTK 4. */
import type { Deadline } from "../../../core/deadline.ts";
import { AgentError } from "../../../core/errors.ts";
import type { Point } from "../../../core/geometry.ts";
import type { Desktop } from "../../../desktop/desktop.ts";
import { type Capture, captureRegion, readRegion } from "../../../desktop/vision/capture-region.ts";
import { matchesOcrText } from "../../../vision/ocr/readings.ts";
import { namesIn } from "./chosen-path.ts";
import type { Scene } from "./scene.ts";

export class DrawnFiles {
  readonly #pictures = new WeakMap<Scene, Capture>();

  constructor(private readonly desktop: Desktop) {}

  /** Keeps a picture of the scene's window, since the click may close that window. */
  async remember(deadline: Deadline, scene: Scene): Promise<void> {
    if (!this.desktop.vision.strategies.includes("ocr")) return;
    const capture = await unlessFailing(captureRegion(this.desktop, deadline, { surface: scene.window }));
    if (capture) this.#pictures.set(scene, capture);
  }

  /** Returns the only file of the folder whose name stands on the line of `point`, which counts from the window's corner. */
  async nameAt(deadline: Deadline, scene: Scene, point: Point, folder: string): Promise<string | undefined> {
    const { desktop } = this;
    const capture = this.#pictures.get(scene);
    const texts = capture &&
      await unlessFailing(readRegion(desktop, deadline, { surface: scene.window }, capture));
    // A list of places stands beside the files, and may have their names.
    const described = new Set(scene.details.keys().map(({ name }) => name));
    const onLine = (texts ?? []).filter(({ id, name }) => {
      const { y, height } = desktop.vision.locationOf(id)!.box;
      return Math.abs(y + height / 2 - point.y) <= height * 0.75 && !described.has(name);
    });
    const [name, rival] = namesIn(folder).filter((file) =>
      onLine.some((text) => matchesOcrText(file, text.name))
    );
    return rival === undefined ? name : undefined;
  }
}

/** Without a picture or its text, the file stays unknown, which the script then says. */
async function unlessFailing<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof AgentError)) throw error;
  }
}
