/** The program that the shell of `InputRestorer` starts when a run has died in the middle of its input. */
import { Deadline } from "../../core/deadline.ts";
import { NotYet, until } from "../../core/retry.ts";
import { Display } from "./display.ts";
import { acquireInputLock } from "./input-lock.ts";
import type { UndoState } from "./input-restorer.ts";
import { restoreKeymap } from "./keymap.ts";
import { xtest } from "./symbols.ts";

const LOCK_TIMEOUT_MS = 5000;

const { keys, buttons, keymapChanges }: UndoState = JSON.parse(Deno.args.at(-1)!);
const display = new Display(Deno.env.toObject());
// Another run may be typing with the remapped keys, so wait for the input lock. If that run never releases
// the lock, go on without it, because no key may stay down.
await until(
  new Deadline(LOCK_TIMEOUT_MS),
  { goal: "restore the input" },
  () => acquireInputLock(display) ? true : new NotYet("another run is sending some"),
).catch(() => {});
for (const code of keys) xtest().XTestFakeKeyEvent(display.pointer, code, 0, 0n);
for (const button of buttons) xtest().XTestFakeButtonEvent(display.pointer, button, 0, 0n);
if (keymapChanges) restoreKeymap(display, keymapChanges);
display.close();
