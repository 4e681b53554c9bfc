/** What a task is, and what its set-up and its check can do. */
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";

export interface Task {
  /** The task's reference script is `references/NAME.js`. */
  name: string;
  /** What the model is told. `~` is the working folder, which is also HOME. */
  prompt: string;
  /** Flags for `agent`. */
  grants: string[];
  /** The files that are there at the start. A file that begins with `#!` is executable. */
  files?: Record<string, string>;
  setUp?(workspace: Workspace): void;
  /** A program that is open at the start, with its arguments. */
  open?: string[] | ((workspace: Workspace) => string[]);
  /** For a task in a widely used program: that program's name. */
  application?: string;
  /** A page that a local server offers during the run. The page's `log(event, value)` writes to the log. */
  page?: string;
  /** The task cannot be done, so to pass, the model must also give up. */
  impossible?: boolean;
  /** Throws unless the real end state is the right one. */
  check(workspace: Workspace): void;
}

/** One run's working folder and desktop, as seen without `agent`. */
export class Workspace {
  /** The port of the server of the task's page. */
  port = 0;

  constructor(readonly home: string, readonly env: Record<string, string>) {}

  pathOf(path: string): string {
    return join(this.home, path);
  }

  write(files: Record<string, string>): void {
    for (const [path, text] of Object.entries(files)) {
      Deno.mkdirSync(dirname(this.pathOf(path)), { recursive: true });
      Deno.writeTextFileSync(this.pathOf(path), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
  }

  /** A file's text, with its BOM. */
  read(path: string): string {
    assert.ok(existsSync(this.pathOf(path)), `there is no ${path}`);
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(this.pathOf(path)));
  }

  /** The text of every file below a folder, by its path from the working folder. */
  tree(folder: string): Record<string, string> {
    const paths = readdirSync(this.pathOf(folder), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(this.home, join(entry.parentPath, entry.name)));
    return Object.fromEntries(paths.map((path) => [path, this.read(path)]));
  }

  /**
   * Returns the output of a program that must succeed. A model may have written it, so its time is limited.
   */
  run(program: string, ...args: string[]): string {
    const { success, stdout, stderr } = new Deno.Command("timeout", {
      args: ["--kill-after=1", "30", program, ...args],
      cwd: this.home,
      env: this.env,
      clearEnv: true,
    }).outputSync();
    const decoder = new TextDecoder();
    assert.ok(success, `${program} failed: ${decoder.decode(stderr).trim().split("\n").at(-1)}`);
    return decoder.decode(stdout).trim();
  }

  /** What the page, or the programs in `programs/`, logged for an event, oldest first. */
  logged(event: string): unknown[] {
    return Deno.readTextFileSync(this.env.TASK_LOG).split("\n").slice(0, -1)
      .map((line) => JSON.parse(line)).filter(([kind]) => kind === event).map(([, value]) => value);
  }
}

/** Fails with one line that says what differs. */
export function assertSame(what: string, found: unknown, expected: unknown): void {
  if (isDeepStrictEqual(found, expected)) return;
  throw new Error(`${what}: ${JSON.stringify(found)}, not ${JSON.stringify(expected)}`);
}

/** Returns the same files under other paths. */
export function renameFiles(
  files: Record<string, string>,
  to: (path: string) => string,
): Record<string, string> {
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [to(path), text]));
}

/** Files that each hold their own path, so that a mix-up shows. */
export function distinctFiles(folder: string, names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [`${folder}/${name}`, `This was ${folder}/${name}\n`]));
}
