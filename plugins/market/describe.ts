/** Describes permissions in words, for the user who is asked to approve them. */
import { quote } from "../../core/text.ts";
import type { Grants } from "../../runtime/permissions.ts";
import { canEscape } from "./confine.ts";
import type { Launch } from "./launch.ts";

const WORDS: Record<string, [some: string, all: string]> = {
  app: ["use the apps", "use every app"],
  read: ["read", "read every file"],
  write: ["write", "write every file"],
  net: ["connect to", "connect to any host"],
  run: ["run, with all your rights,", "run any program, with all your rights"],
  env: ["read the variables", "read every variable"],
  sys: ["ask the system for", "ask the system about this machine"],
  ffi: ["load native code, which has all your rights, from", "load native code, which has all your rights"],
  model: ["use the models", "use any model"],
  screen: ["use the screen", "use the whole screen"],
  clipboard: ["use the clipboard", "use the clipboard"],
};

export function describeGrants(grants: Grants | Exclude<Launch["rights"], "all">): string[] {
  const granted = Object.entries(grants).filter(([, value]) => value === true || value.length > 0);
  return granted.map(([kind, value]) => {
    const [some, all] = WORDS[kind];
    if (value === true) return `may ${all}`;
    return `may ${some} ${value.map((item: string) => quote(item, Infinity)).join(", ")}`;
  });
}

export function describeLaunch({ rights, passEnv }: Pick<Launch, "rights" | "passEnv">): string[] {
  const passed = passEnv.length > 0 ? [`gets your variables ${passEnv.join(", ")}`] : [];
  if (rights === "all") {
    return ["may do ANYTHING that you can: it is not confined, and no denial binds it", ...passed];
  }
  const { env, ...rest } = rights;
  const lines = ["may read its own code, and read and write its own data folder", ...describeGrants(rest)];
  if (env === true) lines.push("may read the variables that it is started with");
  else if (env) lines.push(...describeGrants({ env }));
  if (canEscape(rights)) lines.push("can get around every denial by what it may run");
  return [...lines, ...passed];
}
