/** Saves what the programs that a failed test worked were showing. */
import { join } from "node:path";
import { findTool } from "../../runtime/validate.ts";
import type { Session } from "../../session/session.ts";

const LOOK_MS = 10_000;

/** Notes which programs a test names, so that a wide grant does not put the user's other windows on file. */
export class Witness {
  readonly #apps = new Set<string>();
  #onScreen = false;

  constructor(private readonly session: Session) {}

  /** For the test's calls, in place of the session's own. */
  readonly callByName: Session["callByName"] = async (name, args, options) => {
    const { session } = this;
    const tool = findTool(await session.tools(name), name);
    // A composite tool, such as a model's task, may use the desktop too.
    if (tool.surface !== "desktop" && !tool.composite) return await session.callByName(name, args, options);
    this.#onScreen = true;
    this.#note(args);
    const result = await session.callByName(name, args, options);
    this.#note(result);
    return result;
  };

  /** Gives the files that it wrote. A test that never used the desktop leaves none. */
  async save(folder: string): Promise<string[]> {
    const { session } = this;
    if (!this.#onScreen || !session.permissions.grantsAny("app")) return [];
    const { pictures, snapshot } = await session.call("gui_evidence", {
      apps: [...this.#apps],
      timeout: LOOK_MS,
    });
    if (!snapshot) return [];
    const files = new Map(pictures.map((bytes, at) => [join(folder, `screenshot-${at + 1}.png`), bytes]));
    files.set(join(folder, "snapshot.txt"), new TextEncoder().encode(`${snapshot}\n`));
    await Deno.mkdir(folder, { recursive: true });
    for (const [path, bytes] of files) await Deno.writeFile(path, bytes);
    return [...files.keys()];
  }

  #note(value: unknown): void {
    const { app } = Object(value);
    if (typeof app === "string") this.#apps.add(app);
  }
}
