import type { Context } from "../../core/deadline.ts";
import { type AppGrants, Desktop } from "../../desktop/desktop.ts";
import type { Pause } from "../../desktop/pause.ts";

/** The session's desktop under a plugin's grants. The pause and the turn at the input stay the session's. */
export class PluginDesktop extends Desktop {
  override readonly pause: Pause;

  constructor(private readonly shared: Desktop, grants: AppGrants) {
    super(shared.system, grants, shared.sight);
    this.pause = shared.pause;
  }

  override exclusive<T>(context: Context, work: () => Promise<T>): Promise<T> {
    return this.shared.exclusive(context, work);
  }

  override release(): Promise<void> {
    return this.shared.release();
  }
}
