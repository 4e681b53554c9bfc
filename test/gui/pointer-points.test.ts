// A point of a screenshot, or a position in an element, is hit exactly.
import assert from "node:assert/strict";
import { guiTest, onVirtualDesktop, openForm } from "../support/desktop.ts";

onVirtualDesktop();

/** The canvas lies at the window's corner, so a point of the window's picture is a point of the canvas. */
async function openCanvas(options) {
  const form = await openForm("qt", { program: "pointer-qt", args: ["canvas", "600"], options });
  const look = () => form.agent.call("gui_screenshot", { app: form.name });
  await look();
  return { ...form, look, call: form.agent.call };
}

guiTest("a click, hover, scroll and drag on a bare canvas land on their points", async () => {
  await using form = await openCanvas();
  await form.call("gui_click", { x: 310, y: 70 });
  await form.call("gui_click", { x: 17, y: 203, hover: true });
  await form.endsWith("move", [17, 203]);
  await form.call("gui_scroll", { x: 400, y: 150, dy: 1 });
  await form.call("gui_drag", { x: 50, y: 40, to: { x: 555, y: 260 } });
  await form.gets("canvas", [
    ["down", 310, 70],
    ["up", 310, 70],
    ["wheel", 400, 150],
    ["down", 50, 40],
    ["up", 555, 260],
  ]);
});

guiTest("a point is refused once that part of the screen has changed", async () => {
  await using form = await openCanvas();
  await form.button("Darken").click();
  await form.gets("click", ["Darken"]);
  await assert.rejects(form.call("gui_click", { x: 100, y: 100 }), { sent: false, found: /has changed/ });
  await form.look();
  await form.call("gui_click", { x: 100, y: 100 });
  await form.gets("canvas", [["down", 100, 100], ["up", 100, 100]]);
});

guiTest("the control at a point or a position needs the same yes as when it is named", async () => {
  await using form = await openCanvas({ yes: false });
  const [window] = await form.agent.windows();
  const { bounds } = await form.button("Delete").info();
  const point = { x: bounds.x - window.bounds.x + 9, y: bounds.y - window.bounds.y + 9 };
  await assert.rejects(form.call("gui_click", point), { code: "denied" });
  await assert.rejects(form.app.getByRole("dialog").click({ position: point }), { code: "denied" });
  await form.button("One").click({ position: { x: 5, y: 7 } });
  const one = (await form.button("One").info()).bounds;
  assert.deepEqual(await form.agent.mouse.position(), { x: one.x + 5, y: one.y + 7 });
  await form.gets("click", ["One"]);
});
