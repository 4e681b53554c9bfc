import type { Deadline } from "../../core/deadline.ts";
import type { WindowChange } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { Display } from "../x11/display.ts";
import { Windows } from "../x11/windows.ts";
import type { Surface } from "./surface.ts";

/** The session's X11 windows. Their server knows nothing of the native windows that lie between them. */
export class XWayland {
  #connected?: { display: Display; windows: Windows };

  constructor(private readonly env: Record<string, string>) {}

  /** Lists the X11 windows. The list is empty if there is no X server, or while the server starts. */
  async list(deadline: Deadline): Promise<Surface[]> {
    if (!this.env.DISPLAY) return [];
    try {
      if (!this.#connected?.display.alive) {
        this.close();
        const display = new Display(this.env);
        this.#connected = { display, windows: new Windows(display) };
      }
      await this.#connected.display.sync(deadline);
      return this.#connected.windows.list().map((window) => ({ ...window, x11: true }));
    } catch (error) {
      if (!(error instanceof AgentError) || error.code !== "failed") throw error;
      return [];
    }
  }

  /** Changes a window that the last `list` returned. */
  change(id: string, change: WindowChange): void {
    this.#connected?.windows.change(id, change);
  }

  close(): void {
    this.#connected?.display.close();
    this.#connected = undefined;
  }
}
