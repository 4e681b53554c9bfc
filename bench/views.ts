/** How many bytes a model is given for a window. */
import { Buffer } from "node:buffer";
import { cleanGtk4Name } from "../ffi/atspi/elements.ts";
import { print } from "../frontends/cli/output.ts";
import type { LibraryAgent } from "../mod.ts";
import { CUA, OURS, PYATSPI, start } from "./contenders.ts";
import type { Facts } from "./protocol.ts";
import { stage } from "./stage.ts";
import { CALCULATOR, EDITOR, FACTORY, PAGE } from "./targets.ts";

/** In pyatspi's words. */
const OPERABLE = /button|check-box|menu-item|^menu$|^link$|^page-tab$|^entry$|^slider$/;

/** Whether ours names, with a ref, every named control that pyatspi finds. */
export async function compareViews(referee: LibraryAgent): Promise<boolean> {
  await using ours = start(OURS), cua = start(CUA), judge = start(PYATSPI);
  let whole = true;
  for (const target of [CALCULATOR, FACTORY, EDITOR, PAGE]) {
    await using program = await stage(referee, target);
    const view = { task: "view", input: {} } as const;
    const texts = [(await program.ask(ours, view)).result, (await program.ask(cua, view)).result] as string[];
    const controls = ((await program.ask(judge, { task: "snapshot", input: {} })).result as Facts[])
      .filter(({ role }) => OPERABLE.test(role)).map(({ name }) => cleanGtk4Name(name, "button").trim())
      .filter(Boolean);
    const lines = texts[0].split("\n").filter((line) => line.includes("[ref="));
    const missing = controls.filter((name) => !lines.some((line) => line.includes(name)));
    const [own, theirs] = texts.map((text) => Buffer.byteLength(text));
    print(
      `  ${target.name.padEnd(22)}${own} bytes, ${(own / theirs).toFixed(2)} of cua-driver's ${theirs}; ` +
        (missing.length ? `LACKS ${missing.join(", ")}` : `all ${controls.length} named controls`),
    );
    whole &&= !missing.length;
  }
  return whole;
}
