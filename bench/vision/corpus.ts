/**
 * Pictures of real programs, with their accessibility trees as the answer key. A picture is taken on first
 * use.
 */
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
  /** Part of the element is out of view. */
  clipped: boolean;
  /** The element has no children. */
  leaf: boolean;
}

interface Appearance {
  theme: "light" | "dark";
  scale: 1 | 2;
}

export interface Shot extends Appearance {
  program: string;
  /** The picture is kept for evaluation, so nothing may be tuned on it. */
  heldOut: boolean;
  frame: Frame;
  elements: KeyElement[];
}

interface Program {
  name: string;
  heldOut?: boolean;
  command(appearance: Appearance, home: string): string[];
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
const APPEARANCES = (["light", "dark"] as const).flatMap((theme) =>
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

async function capture(program: Program, appearance: Appearance, file: string): Promise<void> {
  await using cleanup = new AsyncDisposableStack();
  const home = await Deno.makeTempDir({ prefix: "corpus-" });
  cleanup.defer(() => Deno.remove(home, { recursive: true }).catch(() => {}));
  for (const folder of FOLDERS) await Deno.mkdir(join(home, folder));
  const desktop = await startVirtualDesktop({ PATH: Deno.env.get("PATH")!, HOME: home, LANG: "C.UTF-8" });
  cleanup.defer(() => desktop.close());
  const driver = x11Driver(desktop.env);
  cleanup.defer(() => driver.close());
  const [command, ...args] = program.command(appearance, home);
  const env = {
    ...desktop.env,
    GTK_THEME: appearance.theme === "dark" ? "Adwaita:dark" : "Adwaita",
    GDK_SCALE: String(appearance.scale),
    QT_SCALE_FACTOR: String(appearance.scale),
    SAL_USE_VCLPLUGIN: "gtk3",
    GSK_RENDERER: "cairo",
  };
  const deadline = new Deadline(90_000);
  const { pid } = await driver.launch(command, args, { cwd: home, env });
  cleanup.defer(() => driver.isRunning(pid) ? Deno.kill(-pid, "SIGKILL") : undefined);
  const waitForTree = () =>
    until(deadline, { goal: `capture ${program.name}` }, async () => {
      const windows = (await driver.windows(deadline)).filter(({ kind }) =>
        kind !== "panel" && kind !== "popup"
      );
      const tip = windows.find(({ title }) => title.startsWith("Tip of the Day"));
      if (tip) await driver.changeWindow(deadline, tip.id, { kind: "close" });
      const tree = !tip && windows[0] ? await driver.tree(deadline, windows[0]) : undefined;
      return tree && "id" in tree ? { window: windows[0], tree } : new NotYet("it shows no tree");
    });
  await waitForTree();
  await sleep(SETTLE_MS);
  await waitForTree();
  await sleep(SETTLE_MS / 5);
  const { window, tree } = await waitForTree();
  const area = overlap(window.bounds, await driver.screen(deadline))!;
  const frame = await driver.capture(deadline, area);
  const all = descendants(tree);
  const details = await driver.inspect(deadline, all.map(({ id }) => id), { bounds: true, visible: true });
  const elements = all.flatMap(({ role, name, states, children }, index): KeyElement[] => {
    const { bounds: whole, visible } = details[index] ?? {};
    const inView = overlap(visible, area);
    if (!whole || !inView || states.includes("offscreen")) return [];
    const bounds = { ...inView, x: inView.x - area.x, y: inView.y - area.y };
    const clipped = inView.width < whole.width || inView.height < whole.height;
    return [{ role, name, states, bounds, clipped, leaf: children.length === 0 }];
  });
  await Deno.writeFile(`${file}.png`, await encodeImage(frame, "png"));
  await Deno.writeTextFile(`${file}.json`, JSON.stringify(elements));
}

export async function loadCorpus(): Promise<Shot[]> {
  await Deno.mkdir(CORPUS, { recursive: true });
  const shots: Shot[] = [];
  for (const program of PROGRAMS) {
    const loading = APPEARANCES.map(async (appearance): Promise<Shot> => {
      const file = join(CORPUS, `${program.name}-${appearance.theme}-${appearance.scale}`);
      if (!existsSync(`${file}.json`)) await capture(program, appearance, file);
      const frame = await decodeImage(await Deno.readFile(`${file}.png`));
      const elements = JSON.parse(await Deno.readTextFile(`${file}.json`));
      return { program: program.name, heldOut: program.heldOut ?? false, ...appearance, frame, elements };
    });
    shots.push(...await Promise.all(loading));
  }
  return shots;
}
