/** Finds the commands of the programs that the desktop's menu lists under a name, such as "Calculator". */
import { homedir } from "node:os";
import { join } from "node:path";
import { readOrEmpty } from "../ffi/linux/processes.ts";

function entryFiles(): string[] {
  const own = Deno.env.get("XDG_DATA_HOME") || join(homedir(), ".local/share");
  const shared = (Deno.env.get("XDG_DATA_DIRS") || "/usr/local/share:/usr/share").split(":");
  return [own, ...shared].flatMap((data) => {
    const folder = join(data, "applications");
    const names = readOrEmpty(() => [...Deno.readDirSync(folder)].map(({ name }) => name).join("\0"));
    return names.split("\0").filter((name) => name.endsWith(".desktop")).map((name) => join(folder, name));
  });
}

/** An entry goes by its file's name, by its name in any language, and by the class of its windows. */
export function commandsInMenu(name: string): string[] {
  if (Deno.build.os !== "linux") return [];
  const wanted = name.toLowerCase();
  return entryFiles().flatMap((file) => {
    // Later groups of the file are further actions, with names of their own.
    const [main] = readOrEmpty(() => Deno.readTextFileSync(file)).split("\n[Desktop Action");
    const names = [...main.matchAll(/^(?:Name(?:\[.*\])?|StartupWMClass)=(.*)/gm)].map(([, text]) => text);
    const isNamed = file.toLowerCase().endsWith(`/${wanted}.desktop`) ||
      names.some((text) => text.trim().toLowerCase() === wanted);
    return isNamed ? /^Exec="?([^\s"]+)/m.exec(main)?.slice(1) ?? [] : [];
  });
}
