/** The programs that the bench operates, and the elements that any snapshot of each must hold. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";

export interface Target {
  name: string;
  /** `home` is a folder in which the program may keep its files. */
  command(home: string): string[];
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

export const PAGE: Target = {
  name: "a Chromium page",
  command: (home) => [
    "chromium",
    ...Deno.uid() === 0 ? ["--no-sandbox", "--test-type"] : [],
    ..."--disable-gpu --disable-background-networking --no-first-run --password-store=basic".split(" "),
    "--host-resolver-rules=MAP * ~NOTFOUND",
    `--user-data-dir=${join(home, "chromium")}`,
    pathToFileURL(join(import.meta.dirname!, "vision/page.html")).href,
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
