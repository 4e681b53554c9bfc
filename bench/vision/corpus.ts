/** Pictures of real programs, with their accessibility trees as the answer key. They are taken on first use. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Deadline, sleep } from "../../core/deadline.ts";
import { descendants, type Role, type State } from "../../core/element.ts";
import { cacheFolder } from "../../core/folders.ts";
import { overlap, type Rect } from "../../core/geometry.ts";
import { NotYet, until } from "../../core/retry.ts";
import { startVirtualDesktop } from "../../ffi/linux/virtual.ts";
import { x11Driver } from "../../ffi/x11/driver.ts";
import { decodeImage, encodeImage, type Frame } from "../../vision/image.ts";

export interface KeyElement {
  role: Role;
  name: string;
  states: State[];
  /** The part that is in view, in the picture's pixels. */
  bounds: Rect;
  /** Some of it is out of view. */
  clipped: boolean;
  /** It has no children. */
  leaf: boolean;
}

interface Look {
  theme: "light" | "dark";
  scale: 1 | 2;
}

export interface Shot extends Look {
  program: string;
  /** Nothing may be tuned on it. */
  heldOut: boolean;
  frame: Frame;
  elements: KeyElement[];
}

interface Program {
  name: string;
  heldOut?: boolean;
  command(look: Look, home: string): string[];
}

const PROGRAMS: Program[] = [
  { name: "gtk3-widget-factory", command: () => ["gtk3-widget-factory"] },
  { name: "gtk3-demo", command: () => ["gtk3-demo"] },
  { name: "gnome-calculator", command: () => ["gnome-calculator", "--mode=financial"] },
  {
    name: "qt-dialogs",
    command: ({ theme }) => ["/usr/bin/python3", join(import.meta.dirname!, "qt-dialogs.py"), theme],
  },
  {
    name: "chromium",
    command: ({ theme, scale }, home) => [
      "env",
      "GDK_SCALE=1",
      "chromium",
      ...Deno.uid() === 0 ? ["--no-sandbox", "--test-type"] : [],
      ..."--disable-gpu --disable-background-networking --no-first-run --password-store=basic".split(" "),
      "--host-resolver-rules=MAP * ~NOTFOUND",
      `--user-data-dir=${join(home, ".chromium")}`,
      "--force-renderer-accessibility",
      `--force-device-scale-factor=${scale}`,
      ...theme === "dark" ? ["--force-dark-mode"] : [],
      "--start-maximized",
      `--app=data:text/html,${encodeURIComponent(page(theme))}`,
    ],
  },
  { name: "mousepad", command: () => ["mousepad", "--preferences"] },
  { name: "gtk3-icon-browser", heldOut: true, command: () => ["gtk3-icon-browser"] },
  { name: "thunar", heldOut: true, command: (_, home) => ["thunar", home] },
  {
    name: "libreoffice-calc",
    heldOut: true,
    command: () => ["soffice", "--calc", "--norestore", "--nologo"],
  },
];
const LOOKS = (["light", "dark"] as const).flatMap((theme) =>
  ([1, 2] as const).map((scale) => ({ theme, scale }))
);
const FOLDERS = ["Documents", "Invoices 2024", "Music", "Old photos", "Projects", "tax_returns"];
const CORPUS = join(cacheFolder(), "vision-corpus-1");
/** Time for a program to draw all of its first window. */
const SETTLE_MS = 2500;

function page(theme: string): string {
  return `<meta name="color-scheme" content="${theme}">` +
    Deno.readTextFileSync(join(import.meta.dirname!, "page.html"));
}

async function capture(program: Program, look: Look, file: string): Promise<void> {
  await using held = new AsyncDisposableStack();
  const home = await Deno.makeTempDir({ prefix: "corpus-" });
  held.defer(() => Deno.remove(home, { recursive: true }).catch(() => {}));
  for (const folder of FOLDERS) await Deno.mkdir(join(home, folder));
  const desktop = await startVirtualDesktop({ PATH: Deno.env.get("PATH")!, HOME: home, LANG: "C.UTF-8" });
  held.defer(() => desktop.close());
  const driver = x11Driver(desktop.env);
  held.defer(() => driver.close());
  const [command, ...args] = program.command(look, home);
  const env = {
    ...desktop.env,
    GTK_THEME: look.theme === "dark" ? "Adwaita:dark" : "Adwaita",
    GDK_SCALE: String(look.scale),
    QT_SCALE_FACTOR: String(look.scale),
    SAL_USE_VCLPLUGIN: "gtk3",
    GSK_RENDERER: "cairo",
  };
  const deadline = new Deadline(90_000);
  const { pid } = await driver.launch(command, args, { cwd: home, env });
  held.defer(() => driver.isRunning(pid) ? Deno.kill(-pid, "SIGKILL") : undefined);
  const shown = () =>
    until(deadline, { goal: `capture ${program.name}` }, async () => {
      const windows = (await driver.windows(deadline)).filter(({ kind }) =>
        kind !== "panel" && kind !== "popup"
      );
      const tip = windows.find(({ title }) => title.startsWith("Tip of the Day"));
      if (tip) await driver.changeWindow(deadline, tip.id, { kind: "close" });
      const tree = !tip && windows[0] && await driver.tree(deadline, windows[0]);
      return tree && "id" in tree ? { window: windows[0], tree } : new NotYet("it shows no tree");
    });
  await shown();
  await sleep(SETTLE_MS);
  await shown();
  await sleep(SETTLE_MS / 5);
  const { window, tree } = await shown();
  const area = overlap(window.bounds, await driver.screen(deadline))!;
  const frame = await driver.capture(deadline, area);
  const all = descendants(tree);
  const details = await driver.inspect(deadline, all.map(({ id }) => id), { bounds: true, visible: true });
  const elements = all.flatMap(({ role, name, states, children }, at): KeyElement[] => {
    const { bounds: whole, visible } = details[at] ?? {};
    const seen = overlap(visible, area);
    if (!whole || !seen || states.includes("offscreen")) return [];
    const bounds = { ...seen, x: seen.x - area.x, y: seen.y - area.y };
    const clipped = seen.width < whole.width || seen.height < whole.height;
    return [{ role, name, states, bounds, clipped, leaf: children.length === 0 }];
  });
  await Deno.writeFile(`${file}.png`, await encodeImage(frame, "png"));
  await Deno.writeTextFile(`${file}.json`, JSON.stringify(elements));
}

export async function loadCorpus(): Promise<Shot[]> {
  await Deno.mkdir(CORPUS, { recursive: true });
  const shots: Shot[] = [];
  for (const program of PROGRAMS) {
    const looks = LOOKS.map(async (look): Promise<Shot> => {
      const file = join(CORPUS, `${program.name}-${look.theme}-${look.scale}`);
      if (!existsSync(`${file}.json`)) await capture(program, look, file);
      const frame = await decodeImage(await Deno.readFile(`${file}.png`));
      const elements = JSON.parse(await Deno.readTextFile(`${file}.json`));
      return { program: program.name, heldOut: program.heldOut ?? false, ...look, frame, elements };
    });
    shots.push(...await Promise.all(looks));
  }
  return shots;
}
