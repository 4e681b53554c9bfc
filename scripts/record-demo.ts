// Records docs/demo.gif: the README's first script, run on a virtual desktop beside its code and its output.
// It needs the packages of scripts/demo, and xterm. An argument names another file to write.
// Run it as an ordinary user. As root, start it with `unshare --map-user=1000 --map-group=1000`.
import { Buffer } from "node:buffer";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import sharp from "sharp";
import { shellWord } from "../core/text.ts";
import { startVirtualDesktop } from "../ffi/linux/virtual.ts";
import { print } from "../frontends/cli/output.ts";
import { createAgent } from "../mod.ts";

interface Frame {
  /** The recorded part of the screen with the pointer drawn in, as a PNG file. */
  image: Uint8Array;
  time: number;
}

const ROOT = resolve(import.meta.dirname!, "..");
const COMMAND = "agent --pace=700 --allow-app=gnome-calculator,mousepad job.ts";
const FIRST_FRAME_MS = 1500;
const LAST_FRAME_MS = 3500;
const FRAME_GAP_MS = 60;
const RUN_TIMEOUT_MS = 60_000;
const MAX_BYTES = 600_000;

/** The part of the screen that is recorded. The places of the windows are in its coordinates. */
const AREA = { left: 0, top: 0, width: 720, height: 642 };
const WINDOW_RULES = `<applications>
  ${windowRule('name="code"', { x: 0, y: 0 })}
  ${windowRule('name="output"', { x: 365, y: 266 })}
  ${windowRule('title="Calculator"', { x: 0, y: 146 })}
  ${windowRule('class="Mousepad"', { x: 365, y: 146 }, { width: 353, height: 95 })}
</applications>`;

const POINTER = Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="16" height="22">
  <path d="M1 1v17l4-4 3 7 3-1-3-7h6z" fill="black" stroke="white" stroke-width="1.2"/>
</svg>`);

/** Returns the Openbox rule that places a window as it opens, so that the script needs no change. */
function windowRule(
  match: string,
  { x, y }: { x: number; y: number },
  size?: { width: number; height: number },
): string {
  const position = `<position force="yes"><x>${x}</x><y>${y}</y></position>`;
  const shape = size
    ? `<size><width>${size.width}</width><height>${size.height}</height></size>`
    : "<decor>no</decor>";
  return `<application ${match}>${position}${shape}</application>`;
}

function readmeScript(): string {
  const block = /^```ts\n([^]*?)^```$/m.exec(Deno.readTextFileSync(join(ROOT, "README.md")));
  if (!block) throw new Error("README.md has no ts block.");
  return block[1];
}

/** Adds terminal colours to the comments, strings and keywords of the script. */
function highlighted(code: string): string {
  return code.replace(/(\/\/.*)|("[^"]*")|\b(?:const|await|for|of)\b/g, (token, comment, string) => {
    if (comment) return `\x1b[38;5;246m${token}\x1b[0m`;
    return `\x1b[38;5;${string ? 150 : 111}m${token}\x1b[0m`;
  });
}

/** Opens a terminal that runs shell commands, and stays open after them. */
function openTerminal(name: string, options: string[], commands: string, cwd: string): void {
  const look = ["-fa", "DejaVu Sans Mono", "-fg", "#e6edf3", "-u8", "-hold"];
  const args = ["-name", name, "-title", name, ...look, ...options, "-e", "sh", "-c", commands];
  new Deno.Command("xterm", { args, cwd, stdin: "null", stderr: "null" }).spawn().unref();
}

/** Runs the script in a terminal, and takes screenshots until it has ended. */
async function record(folder: string): Promise<Frame[]> {
  const code = readmeScript();
  await Deno.writeTextFile(join(folder, "job.ts"), code);
  await Deno.writeTextFile(join(folder, "code.txt"), highlighted(code.trimEnd()));
  const hideCursor = String.raw`printf '\033[?25l'`;
  const cli = [Deno.execPath(), "run", "-A", join(ROOT, "cli.ts")].map(shellWord).join(" ");
  const run = `${hideCursor}; agent() { ${cli} "$@"; }
    printf '\\033[1m$ %s\\033[0m\\n' ${shellWord(COMMAND.replace(" --allow", " \\\n    --allow"))}
    until [ -e start ]; do sleep 0.05; done
    ${COMMAND}
    echo $? > status.part; mv status.part status`;
  const codeLook = ["-fs", "9.5", "-bg", "#161b22", "-b", "4", "-geometry", "90x9"];
  openTerminal("code", codeLook, `${hideCursor}; cat code.txt`, folder);
  openTerminal("output", ["-fs", "8.5", "-bg", "black", "-b", "6", "-geometry", "49x26"], run, folder);

  const allow = { app: ["xterm", "gnome-calculator", "mousepad"], screen: true as const };
  await using agent = createAgent({ permissions: { allow } });
  await agent.window("code").waitFor();
  await agent.window("output").waitFor();
  await agent.screen.waitFor({ state: "still" });

  const frames: Frame[] = [];
  async function capture(): Promise<void> {
    const time = performance.now();
    const screen = await agent.screen.screenshot();
    const pointer = await agent.mouse.position();
    const isInArea = pointer && pointer.x < AREA.width && pointer.y < AREA.height;
    const overlays = isInArea ? [{ input: POINTER, left: pointer.x, top: pointer.y }] : [];
    const image = await sharp(screen.bytes).extract(AREA).composite(overlays).png().toBuffer();
    if (!frames.length || !image.equals(frames.at(-1)!.image)) frames.push({ image, time });
  }

  await capture();
  await Deno.writeTextFile(join(folder, "start"), "");
  const deadline = performance.now() + RUN_TIMEOUT_MS;
  let status: string | undefined;
  while (status === undefined) {
    if (performance.now() > deadline) throw new Error("The README's script did not end in time.");
    await sleep(FRAME_GAP_MS);
    await capture();
    status = await Deno.readTextFile(join(folder, "status")).catch(() => undefined);
  }
  if (status.trim() !== "0") throw new Error(`The README's script ended with exit code ${status.trim()}.`);
  await capture();
  return frames;
}

/** Writes the frames at the speed at which they were taken, except for the first and the last one. */
async function writeGif(frames: Frame[], path: string): Promise<void> {
  const delay = frames.map(({ time }, index) => {
    if (index === 0) return FIRST_FRAME_MS;
    return index === frames.length - 1 ? LAST_FRAME_MS : Math.round(frames[index + 1].time - time);
  });
  const gif = await sharp(frames.map(({ image }) => image), { join: { animated: true } })
    .gif({ delay, dither: 0, interPaletteMaxError: 0 }).toBuffer();
  if (gif.length > MAX_BYTES) throw new Error(`The recording has ${gif.length} bytes, over ${MAX_BYTES}.`);
  await Deno.writeFile(path, gif);
  const seconds = delay.reduce((sum, ms) => sum + ms) / 1000;
  print(`${path}: ${frames.length} frames, ${seconds.toFixed(1)} s, ${Math.round(gif.length / 1000)} KB`);
}

if (Deno.uid() === 0) {
  throw new Error(
    "Run this as an ordinary user, because Mousepad shows root a warning that spoils the layout.",
  );
}
const folder = await Deno.makeTempDir({ prefix: "deskhand-demo-" });
// The programs get empty settings, and the run stays out of the user's journal.
for (const name of ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "AGENT_HOME"]) {
  Deno.env.set(name, join(folder, name));
}
Deno.env.set("LC_ALL", "C.UTF-8");
const desktop = await startVirtualDesktop();
try {
  // This process, and all that it starts, use the virtual desktop from here on.
  for (const name of Object.keys(Deno.env.toObject())) if (!(name in desktop.env)) Deno.env.delete(name);
  for (const [name, value] of Object.entries(desktop.env)) Deno.env.set(name, value);

  const config = join(desktop.env.XDG_RUNTIME_DIR, "openbox.xml");
  const settings = await Deno.readTextFile(config);
  await Deno.writeTextFile(config, settings.replace("</openbox_config>", `${WINDOW_RULES}$&`));
  await new Deno.Command("openbox", { args: ["--reconfigure"] }).output();
  await writeGif(await record(folder), Deno.args[0] ?? join(ROOT, "docs", "demo.gif"));
} finally {
  await desktop.close();
  await Deno.remove(folder, { recursive: true });
}
