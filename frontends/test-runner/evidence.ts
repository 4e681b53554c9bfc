/** Saves screenshots and a snapshot of the programs that a failed test used. */
import { join } from "node:path";
import { findTool } from "../../runtime/validate.ts";
import type { Session } from "../../session/session.ts";

const EVIDENCE_TIMEOUT_MS = 10_000;

/**
 * Remembers which programs a test names, so that a wide grant does not get the user's other windows saved.
 */
export class EvidenceCollector {
  readonly #apps = new Set<string>();
  #usedDesktop = false;

  constructor(private readonly session: Session) {}

  /** The test makes its calls through this function, in place of the session's own. */
  readonly callByName: Session["callByName"] = async (name, args, options) => {
    const { session } = this;
    const tool = findTool(await session.tools(name), name);
    // A composite tool, such as a model's task, may use the desktop too.
    if (tool.surface !== "desktop" && !tool.composite) return await session.callByName(name, args, options);
    this.#usedDesktop = true;
    this.#rememberApp(args);
    const result = await session.callByName(name, args, options);
    this.#rememberApp(result);
    return result;
  };

  /** Returns the paths of the files written. A test that never used the desktop leaves none. */
  async save(folder: string): Promise<string[]> {
    const { session } = this;
    if (!this.#usedDesktop || !session.permissions.grantsAny("app")) return [];
    const { pictures, snapshot } = await session.call("gui_evidence", {
      apps: [...this.#apps],
      timeout: EVIDENCE_TIMEOUT_MS,
    });
    if (!snapshot) return [];
    const files = new Map(
      pictures.map((bytes, index) => [join(folder, `screenshot-${index + 1}.png`), bytes]),
    );
    files.set(join(folder, "snapshot.txt"), new TextEncoder().encode(`${snapshot}\n`));
    await Deno.mkdir(folder, { recursive: true });
    for (const [path, bytes] of files) await Deno.writeFile(path, bytes);
    return [...files.keys()];
  }

  #rememberApp(value: unknown): void {
    const { app } = Object(value);
    if (typeof app === "string") this.#apps.add(app);
  }
}
