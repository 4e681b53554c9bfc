/** Against the real xdg-desktop-portal and its GNOME back end, whose dialogs the test answers as the user. */
import assert from "node:assert/strict";
import { Deadline } from "../../core/deadline.ts";
import { NotYet, until } from "../../core/retry.ts";
import { connectSessionBus } from "../../ffi/dbus/buses.ts";
import { mutter } from "../../ffi/wayland/mutter.ts";
import { runAgent } from "../support/cli.ts";
import { openBlind, openForm, trustingAgent } from "../support/desktop.ts";
import { PATIENCE_MS } from "../support/processes.ts";
import { onWayland, seesRed, waylandTest } from "./session.ts";

onWayland("portal");

const [TAB, SPACE] = [0xff09, 0x20];

/** Presses the keys on a keyboard of the user's own, and then clicks the button. */
async function answer(keysyms, name) {
  await using user = trustingAgent();
  const dialog = user.app("xdg-desktop-portal-gnome");
  const deadline = new Deadline(PATIENCE_MS);
  await until(
    deadline,
    { goal: "be asked" },
    async () =>
      (await user.windows()).some(({ app, active }) => active && app.startsWith("xdg-")) ||
      new NotYet("no dialog"),
  );
  const bus = await connectSessionBus(deadline, Deno.env.toObject());
  const send = await mutter.keyboard(deadline, bus);
  for (const keysym of keysyms) for (const down of [true, false]) await send(deadline, keysym, down);
  await dialog.getByRole("button", { name }).click().finally(() => bus.close());
}

waylandTest("portal: doctor names it, and asks nothing", async () => {
  const { code, stdout } = await runAgent(["doctor"]);
  assert.equal(code, 0, stdout);
  assert.match(stdout, /keys +through the desktop portal/);
  assert.match(stdout, /capture +through the desktop portal, which asks once/);
  assert.match(stdout, /windows +0 open/);
});

waylandTest("portal: keys wait for a yes, and a no holds for the run", async () => {
  await using form = await openForm("gtk3");
  const refused = () => assert.rejects(form.app.getByLabel("Name").type("x"), { code: "denied" });
  await Promise.all([refused(), answer([], /Cancel/)]);
  await refused();

  await using second = trustingAgent();
  const name = second.app(form.name).getByLabel("Name");
  await Promise.all([name.type("aB"), answer([SPACE], /Share/)]);
  await name.type("c");
  await form.gets("Name", ["a", "aB", "aBc"]);
});

waylandTest("portal: the screen is asked for once, also across runs", async () => {
  await using second = trustingAgent();
  await using _blind = await openBlind(second);
  {
    await using first = trustingAgent();
    await Promise.all([seesRed(first), answer([TAB, SPACE], /Share/)]);
  }
  await seesRed(second);
});
