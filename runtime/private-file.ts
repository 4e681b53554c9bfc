/** Writes files that only their user may read. */
import { dirname } from "node:path";

/** Replaces the file in one step, so that another process never reads half of it. */
export function writePrivateFile(path: string, text: string): void {
  Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${crypto.randomUUID()}`;
  Deno.writeTextFileSync(draft, text, { createNew: true, mode: 0o600 });
  Deno.renameSync(draft, path);
}
