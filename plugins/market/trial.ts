/** Calls a catalogue's server as its entry says, under each of several layouts of Deskhand's own folders. */
import { dirname, join } from "node:path";
import { AgentError, messageOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { findCommand } from "../../runtime/command-aliases.ts";
import { mapTexts } from "../../runtime/masks.ts";
import { openMcpPlugin } from "../mcp/plugin.ts";
import { type Entry, META } from "./catalogue.ts";
import { dataFolderOf } from "./install-paths.ts";
import type { Progress } from "./job.ts";
import { serverOf } from "./launch.ts";
import { planOf } from "./plan.ts";

/** Variables with paths from the trial's folder, whose `granted` is the folder that the server is given. */
const LAYOUTS: Record<string, Record<string, string>> = {
  "the usual folders": { HOME: "home" },
  "a granted home folder": { HOME: "granted" },
  "AGENT_HOME before the cache": { HOME: "home", AGENT_HOME: "a 文件", XDG_CACHE_HOME: "z" },
  "AGENT_HOME after the cache, both granted": {
    HOME: "granted/m",
    AGENT_HOME: "granted/z",
    XDG_CACHE_HOME: "granted/a",
  },
  "AGENT_HOME inside the cache": {
    HOME: "granted",
    AGENT_HOME: "granted/c/deskhand/x",
    XDG_CACHE_HOME: "granted/c",
  },
};
export const LAYOUT_COUNT = Object.keys(LAYOUTS).length;
const FOLDER_VARIABLES = ["HOME", "AGENT_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"];
const BROWSERS = ["chromium", "chromium-browser", "google-chrome"];

/** Sets this process's variables for the layout, until the result is disposed. */
function enterLayout(layout: Record<string, string>, root: string): Disposable {
  const before = FOLDER_VARIABLES.map((name) => [name, Deno.env.get(name)] as const);
  const set = (name: string, value?: string): void =>
    value ? Deno.env.set(name, value) : Deno.env.delete(name);
  for (const name of FOLDER_VARIABLES) set(name, layout[name] && join(root, layout[name]));
  return { [Symbol.dispose]: () => before.forEach(([name, value]) => set(name, value)) };
}

function browserPath(): string {
  const path = BROWSERS.values().map((name) => findCommand(name)).find(Boolean);
  if (path) return path;
  throw new AgentError({
    goal: "try a browser's server",
    found: "no browser is on the PATH",
    hint: "Install Chromium.",
  });
}

async function tryLayout(
  entry: Entry,
  { code, main, root }: { code: string; main: string; root: string },
  signal: AbortSignal,
): Promise<void> {
  const { name, paths, trial } = entry._meta[META];
  const sample = join(root, "granted", paths?.kind === "file" ? "sample" : "");
  const data = dataFolderOf(name);
  for (const folder of [join(root, "granted"), data, Deno.env.get("HOME")!]) {
    await Deno.mkdir(folder, { recursive: true });
  }
  if (paths?.kind === "file") await Deno.writeTextFile(sample, "");
  const fillIn = <T>(value: T): T =>
    mapTexts(value, (text) => text.replaceAll("{args}", () => sample).replaceAll("{browser}", browserPath));
  const plan = planOf(entry, paths ? [sample] : [], root, data);
  const args = [
    ...plan.args,
    ...fillIn(trial!.arguments ?? []),
    ...Deno.uid() === 0 ? trial!.rootArguments ?? [] : [],
  ];
  const server = serverOf(name, { ...plan, args, main }, { code, data }, { offline: !trial!.online });
  const plugin = openMcpPlugin({ kind: "mcp", name, server });
  try {
    for (const { tool, input, expect } of trial!.calls) {
      const { text } = await (await plugin.connection(signal)).call(tool, fillIn(input), signal);
      if (text.includes(expect)) continue;
      throw new AgentError({
        goal: `call ${tool}`,
        found: `its answer ${quote(text)} lacks ${quote(expect)}`,
      });
    }
  } finally {
    await plugin.close();
  }
}

/** Makes the calls of the entry's `trial` under each layout. `code` is the folder of the unpacked server. */
export async function runTrial(
  entry: Entry,
  { code, main }: { code: string; main: string },
  { signal }: Progress,
): Promise<void> {
  for (const [description, layout] of Object.entries(LAYOUTS)) {
    const root = await Deno.makeTempDir({ dir: dirname(code) });
    using _layout = enterLayout(layout, root);
    try {
      await tryLayout(entry, { code, main, root }, signal);
    } catch (error) {
      throw new AgentError({
        goal: `vet ${quote(entry._meta[META].name)} with ${description}`,
        found: messageOf(error),
      });
    }
  }
}
