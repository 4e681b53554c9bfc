/** The process that the keeper starts when a run has died in the middle of its input. */
import { Deadline } from "../../core/deadline.ts";
import { NotYet, until } from "../../core/retry.ts";
import { Display } from "./display.ts";
import { claimInput } from "./input-lock.ts";
import type { Owed } from "./input-restorer.ts";
import { giveBack } from "./keymap.ts";
import { xtest } from "./symbols.ts";

const TURN_MS = 5000;

const { keys, buttons, loan }: Owed = JSON.parse(Deno.args.at(-1)!);
const display = new Display(Deno.env.toObject());
// Another run may be typing with the lent keys. One that keeps its turn must not keep a key down, though.
await until(
  new Deadline(TURN_MS),
  { goal: "restore the input" },
  () => claimInput(display) || new NotYet("another run is sending some"),
).catch(() => {});
for (const code of keys) xtest().XTestFakeKeyEvent(display.pointer, code, 0, 0n);
for (const button of buttons) xtest().XTestFakeButtonEvent(display.pointer, button, 0, 0n);
if (loan) giveBack(display, loan);
display.close();
