import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { decodeImage } from "../../vision/image.ts";
import { fixture, guiTest, onVirtualDesktop, openBlind, openForm } from "../support/desktop.ts";
import { casesIn } from "../support/junit.ts";
import { workplace } from "../support/workplace.ts";

onVirtualDesktop();

const FORM = fixture("gtk3-form");

guiTest("test: workers run at once, each on a desktop of its own", async () => {
  const file = (own, other) =>
    `agent.test("${own}", async () => {
    const form = await agent.launch(${JSON.stringify(FORM)}, ["${own}.log"]);
    await agent.fs.writeText("${own}.up", "");
    while (await agent.fs.readText("${other}.up").catch(() => null) === null) await agent.sleep(20);
    await form.getByLabel("Name").type("${own}");
    await agent.expect(form.getByLabel("Name")).toHaveValue("${own}");
    await agent.fs.writeText("${own}.seen", String((await agent.windows()).length));
  });`;
  using place = workplace({ "a.test.ts": file("left", "right"), "b.test.ts": file("right", "left") });
  const { code, stdout, stderr } = await place.agent("test", "--workers=2", "-A", `--allow-app=${FORM}`);
  assert.equal(code, 0, stdout + stderr);
  for (const name of ["left", "right"]) {
    assert.match(place.work.read(`${name}.log`), new RegExp(`"${name}"`));
    assert.equal(place.work.read(`${name}.seen`), "1");
  }
});

guiTest("test: a failure leaves a picture and a snapshot of the granted program alone", async () => {
  await using form = await openForm("gtk3");
  await using _blind = await openBlind(form.agent);
  const { x, y } = (await form.agent.windows()).find(({ app }) => app === "gtk3-form").bounds;
  await form.agent.call("gui_window", { app: "blind", action: "move", x: x + 20, y: y + 60 });
  using place = workplace({
    "a.test.ts": `agent.test("fails", async () => {
      await agent.app("gtk3-form").getByLabel("Name").fill("is " + await agent.secret("PIN"));
      await agent.app("blind").snapshot().catch(() => {});
      throw new Error("wrong");
    });
    agent.test("denied", () => agent.app("blind").snapshot());`,
  }, { PIN: "hunter-22" });
  const flags = ["--allow-app=gtk3-form", "--allow-env=PIN", "--junit=j.xml", "-o", "out 结果"];
  const { code, stdout } = await place.agent("test", ...flags);
  assert.equal(code, 1);
  const [fails, denied] = casesIn(place.work.at("j.xml"));
  const paths = ["screenshot-1.png", "snapshot.txt"].map((name) =>
    place.work.at("out 结果", fails.run, name)
  );
  assert.equal(fails["system-out"], paths.map((path) => `[[ATTACHMENT|${path}]]`).join("\n"), stdout);
  assert.deepEqual([/not granted/.test(denied.failure), denied["system-out"]], [true, undefined]);
  const snapshot = Deno.readTextFileSync(paths[1]);
  assert.match(snapshot, /textbox "Name:?".*is \[secret\]/);
  assert.equal(snapshot.match(/^- window/gm).length, 1);
  const png = Deno.readFileSync(paths[0]);
  const { data, width } = await decodeImage(png);
  const red = data.some((value, at) => at % 4 === 0 && value > 240 && data[at + 1] + data[at + 2] < 20);
  assert.deepEqual([width > 300, red], [true, false]);
  await place.agent("report", fails.run, "-o", "r.html");
  assert.ok(place.work.read("r.html").includes(png.toBase64()));
});

guiTest("test: the example passes", async () => {
  using place = workplace();
  const folder = fileURLToPath(new URL("../../examples/tests", import.meta.url));
  const { code, stdout } = await place.agent("test", "--virtual", "--allow-app=gnome-calculator", folder);
  assert.deepEqual([code, stdout.split("\n").at(-2)], [0, "2 passed, 0 failed."], stdout);
});
