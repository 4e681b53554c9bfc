/** The files that one run of a test leaves: pictures of its failure, and the baselines of `toHaveScreenshot`. */
import { dirname, join } from "node:path";
import { AgentError, explained } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { digest } from "../../runtime/journal/steps.ts";
import { keepEvidence } from "../../tools/gui/evidence.ts";
import type { ToolHost } from "../../tools/host.ts";
import type { Baselines } from "../../tools/tool.ts";

const MAX_STEM_LENGTH = 60;
/** A name of a baseline stays inside its folder, and is a file name on every system. */
const BASELINE_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}\p{M} _.,()+-]*$/u;

/** Two tests whose names differ only in case or punctuation must not share a baseline, so a hash is added. */
function stemOf(testName: string): string {
  const words = testName.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "");
  return `${words.slice(0, MAX_STEM_LENGTH).toWellFormed()}-${digest(testName).slice(0, 4)}`;
}

export class TestFiles implements Baselines {
  /** The paths of the files that were saved for a failure. */
  readonly evidence: string[] = [];
  readonly writtenBaselines: string[] = [];
  readonly update: boolean;
  #unnamedCount = 0;

  /** `file` is the test's file, and `folder` is the one for this run's failure. */
  constructor(private readonly test: { file: string; name: string; folder: string; update: boolean }) {
    this.update = test.update;
  }

  pathOf(name?: string): string {
    if (name !== undefined && !BASELINE_NAME.test(name)) {
      throw new AgentError({
        goal: `use ${quote(name)} as the name of a screenshot`,
        found: "it is no plain file name",
        hint: 'Write one such as "main-window.png".',
      });
    }
    const stem = name?.replace(/\.png$/i, "") ?? `${stemOf(this.test.name)}-${++this.#unnamedCount}`;
    return join(`${this.test.file}-snapshots`, `${stem}-${Deno.build.os}.png`);
  }

  onWritten(path: string): void {
    this.writtenBaselines.push(path);
  }

  async saveForFailure(name: string, bytes: Uint8Array): Promise<string> {
    const path = join(this.test.folder, name);
    await explained(`save the failure's files in ${quote(dirname(path))}`, async () => {
      await Deno.mkdir(dirname(path), { recursive: true });
      await Deno.writeFile(path, bytes);
    });
    this.evidence.push(path);
    return path;
  }

  /** Saves what the test's programs show now. A test that never used the desktop leaves nothing. */
  async saveScreen(host: ToolHost): Promise<void> {
    const { pictures = [], snapshot } = await keepEvidence(host) ?? {};
    if (!snapshot) return;
    for (const [index, bytes] of pictures.entries()) {
      await this.saveForFailure(`screenshot-${index + 1}.png`, bytes);
    }
    await this.saveForFailure("snapshot.txt", new TextEncoder().encode(`${snapshot}\n`));
  }
}
