/** The programs that the bench operates, and the elements that any snapshot of each must hold. */
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { firefoxCommand } from "./browsers.ts";
import { DRAWING, NO_WELCOME } from "./tasks/applications/graphics.ts";
import { document, NO_TIPS, table } from "./tasks/applications/office.ts";
import { servePage } from "./tasks/page.ts";

export interface Target {
  name: string;
  /** The name by which other processes know the program, if that is not the name of its command. */
  app?: string;
  /** `home` is a new folder for the program's files. What `held` holds is freed after the program has ended. */
  command(home: string, held: AsyncDisposableStack): string[];
  /** Each of these elements must have a size, unless it is out of view, where GTK 3 gives it no bounds. */
  wanted: { name?: string; value?: string; state?: string; outOfView?: boolean }[];
}

const byName = (...names: string[]): Target["wanted"] => names.map((name) => ({ name }));

export const CALCULATOR: Target = {
  name: "gnome-calculator",
  command: () => ["gnome-calculator"],
  wanted: byName(..."0123456789+−×÷=", "Undo", "Close"),
};

export const FACTORY: Target = {
  name: "gtk3-widget-factory",
  command: () => ["gtk3-widget-factory"],
  wanted: [
    { name: "Page 1", state: "checked" },
    { name: "checkbutton", state: "checked" },
    { name: "page 1", state: "selected" },
    { name: "link button" },
    { name: "Redenbacher" },
    { value: "comboboxentry" },
    { value: "50" },
  ],
};

export const EDITOR: Target = {
  name: "FeatherPad (Qt)",
  command: () => ["featherpad", "--standalone"],
  wanted: byName("File", "Help", "Open"),
};

const PAGE_PATH = join(import.meta.dirname!, "vision/page.html");

export const PAGE: Target = {
  name: "a Chromium page",
  command: (home) => [
    "chromium",
    ...Deno.uid() === 0 ? ["--no-sandbox", "--test-type"] : [],
    ..."--disable-gpu --disable-background-networking --no-first-run --password-store=basic".split(" "),
    "--host-resolver-rules=MAP * ~NOTFOUND",
    `--user-data-dir=${join(home, "chromium")}`,
    pathToFileURL(PAGE_PATH).href,
  ],
  wanted: [...byName("Customers", "Save As", "Pay now", "Privacy policy"), {
    name: "Gift wrapping",
    state: "checked",
  }],
};

export function widgets(count: number): Target {
  return {
    name: `${count} widgets`,
    command: () => [join(import.meta.dirname!, "programs/widgets"), String(count)],
    wanted: [{ name: "Open 0" }, { name: `Open ${count / 5 - 1}`, outOfView: true }, { value: "Note 7" }],
  };
}

export const ENTRY_FORM: Target = {
  name: "a Qt form",
  command: (home) => [join(import.meta.dirname!, "programs/entry-form"), join(home, "rows")],
  wanted: byName("Add"),
};

/** Returns the rows that the form has taken, from its own log. */
export function enteredRows(home: string): string[][] {
  return Deno.readTextFileSync(join(home, "rows")).split("\n").slice(0, -1).map((line) => JSON.parse(line));
}

/** Writes a file with its folders, and returns its path. */
function writeFile(folder: string, name: string, text: string): string {
  const path = join(folder, name);
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, text);
  return path;
}

function writeSettings(name: string, text: string): void {
  writeFile(Deno.env.get("XDG_CONFIG_HOME")!, name, text);
}

function officeCommand(file: string): string[] {
  writeSettings("libreoffice/4/user/registrymodifications.xcu", NO_TIPS);
  return ["libreoffice", "--norestore", "--nologo", file];
}

const STOCK = Array.from({ length: 200 }, (_, index) => [`part${index}`, index * 37 % 200, 2 + index % 7]);
const NOTES = Array.from({ length: 90 }, (_, index) => `<text:p>Note ${index}</text:p>`).join("");

export const SPREADSHEET: Target = {
  name: "LibreOffice Calc",
  app: "soffice.bin",
  command: (home) =>
    officeCommand(writeFile(home, "stock.fods", document("spreadsheet", table("Stock", STOCK)))),
  wanted: [...byName("Bold", "File"), { name: "A8", value: "part7" }],
};

export const LARGE_PROGRAMS: Target[] = [SPREADSHEET, {
  name: "LibreOffice Writer",
  app: "soffice.bin",
  command: (home) => officeCommand(writeFile(home, "notes.fodt", document("text", NOTES))),
  wanted: [...byName("Bold", "File"), { value: "Note 7" }],
}, {
  name: "Inkscape",
  command(home): string[] {
    writeSettings("inkscape/preferences.xml", NO_WELCOME);
    return ["inkscape", writeFile(home, "drawing.svg", DRAWING)];
  },
  wanted: byName("File", "Path", "Help"),
}, {
  name: "Firefox",
  command(home, held): string[] {
    const server = held.use(servePage(Deno.readTextFileSync(PAGE_PATH), join(home, "log")));
    return firefoxCommand(home, server.addr.port);
  },
  wanted: [...PAGE.wanted, { name: "Reload" }],
}];
