/** Compares how many bytes of text a model is given for a window. */
import { Buffer } from "node:buffer";
import { cleanGtk4Name } from "../ffi/atspi/names.ts";
import { print } from "../frontends/cli/output.ts";
import type { LibraryAgent } from "../mod.ts";
import { CUA, DESKHAND, PYATSPI, start } from "./contenders.ts";
import type { ElementInfo } from "./protocol.ts";
import { launchTarget } from "./launch.ts";
import { CALCULATOR, EDITOR, FACTORY, PAGE } from "./targets.ts";

/** The roles of controls, as pyatspi spells them. */
const CONTROL_ROLES = /button|check-box|menu-item|^menu$|^link$|^page-tab$|^entry$|^slider$/;

/** Returns whether Deskhand's text lists, with a ref, every named control that pyatspi finds. */
export async function compareViews(referee: LibraryAgent): Promise<boolean> {
  await using ours = start(DESKHAND), cua = start(CUA), judge = start(PYATSPI);
  let isComplete = true;
  for (const target of [CALCULATOR, FACTORY, EDITOR, PAGE]) {
    await using program = await launchTarget(referee, target);
    const view = { task: "view", input: {} } as const;
    const texts = [
      (await program.measure(ours, view)).result,
      (await program.measure(cua, view)).result,
    ] as string[];
    const controls = ((await program.measure(judge, { task: "snapshot", input: {} })).result as ElementInfo[])
      .filter(({ role }) => CONTROL_ROLES.test(role)).map(({ name }) => cleanGtk4Name(name, "button").trim())
      .filter(Boolean);
    const lines = texts[0].split("\n").filter((line) => line.includes("[ref="));
    const missing = controls.filter((name) => !lines.some((line) => line.includes(name)));
    const [ourBytes, theirBytes] = texts.map((text) => Buffer.byteLength(text));
    const ratio = (ourBytes / theirBytes).toFixed(2);
    print(
      `  ${target.name.padEnd(22)}${ourBytes} bytes, ${ratio} of cua-driver's ${theirBytes}; ` +
        (missing.length ? `LACKS ${missing.join(", ")}` : `all ${controls.length} named controls`),
    );
    if (missing.length > 0) isComplete = false;
  }
  return isComplete;
}
