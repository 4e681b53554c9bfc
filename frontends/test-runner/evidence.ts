/** Saves what the programs that a failed test worked were showing. */
import { join } from "node:path";
import type { Session } from "../../session/session.ts";
import type { Evidence } from "../../tools/gui/evidence.ts";

const LOOK_MS = 10_000;
/** The tools that may use the desktop. */
const ON_SCREEN = /^(gui_|do_task$)/;

/** Notes which programs a test names, so that a wide grant does not put the user's other windows on file. */
export class Witness {
  readonly #apps = new Set<string>();
  #onScreen = false;

  constructor(private readonly session: Session) {}

  /** For the test's calls, in place of the session's own. */
  readonly call: Session["call"] = async <Result>(...call: Parameters<Session["call"]>): Promise<Result> => {
    const [tool, args] = call;
    if (!ON_SCREEN.test(tool)) return await this.session.call(...call);
    this.#onScreen = true;
    this.#note(args);
    const result = await this.session.call<Result>(...call);
    this.#note(result);
    return result;
  };

  /** Gives the files that it wrote. A test that never used the desktop leaves none. */
  async save(folder: string): Promise<string[]> {
    const { session } = this;
    if (!this.#onScreen || !session.permissions.grantsAny("app")) return [];
    const { pictures, snapshot } = await session.call<Evidence>("gui_evidence", {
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
