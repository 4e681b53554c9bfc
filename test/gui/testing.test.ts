import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { decodeImage } from "../../vision/image.ts";
import { fixture, guiTest, onVirtualDesktop, openBlind, openForm } from "../support/desktop.ts";
import { casesIn } from "../support/junit.ts";
import { FLAGS, placeWithOrders } from "../support/orders.ts";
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

guiTest("test: toHaveScreenshot saves, compares, shows the difference and updates", async () => {
  using place = placeWithOrders({
    "a.test.ts": `let app;
    agent.test.beforeEach(async () => { app = await agent.launch("orders"); });
    agent.test.afterEach(() => app.close());
    agent.test("whole", async () => {
      await app.getByText(/^Ready/).waitFor();
      const timeout = await app.getByText("Ready").isVisible() || await agent.fs.exists("update") ? undefined : 2000;
      await agent.expect(app).toHaveScreenshot("form.png", { timeout, mask: [app.getByRole("textbox")] });
    });
    agent.test("masked", () => agent.expect(app).toHaveScreenshot({ mask: [app.getByText(/^Ready/), app.getByRole("textbox")] }));`,
  });
  const verdicts = async (...flags) => {
    const { stdout } = await place.agent("test", ...FLAGS, ...flags);
    return { words: stdout.match(/^[A-Z]{4,}/gm).join(), stdout };
  };
  assert.equal((await verdicts("--retries=1")).words, "FAIL,FAIL");
  const baseline = place.work.at("a.test.ts-snapshots", "form-linux.png");
  const saved = Deno.readFileSync(baseline);
  assert.equal((await verdicts()).words, "PASS,PASS");

  place.options.env.GREETING = "Ready.";
  const { words, stdout } = await verdicts();
  assert.equal(words, "FAIL,PASS");
  const { data } = await decodeImage(Deno.readFileSync(place.work.at(/diff: (.*)/.exec(stdout)[1])));
  const red = data.filter((value, at) => at % 4 === 0 && value === 255 && data[at + 1] + data[at + 2] === 0);
  assert.equal(red.length, Number(/(\d+) of its \d+×\d+ pixels differ/.exec(stdout)[1]));
  assert.match(
    stdout,
    /screenshot-1\.png/,
    "the picture of the failure is taken before the hook closes the program",
  );
  assert.deepEqual(Deno.readFileSync(baseline), saved);

  Deno.writeTextFileSync(place.work.at("update"), "");
  assert.equal((await verdicts("--update-snapshots", "--filter=whole")).words, "PASS");
  assert.equal((await verdicts("--filter=whole")).words, "PASS");
});

guiTest("toContainText, toBeSelected and toBeExpanded hold only when the program shows it", async () => {
  using place = placeWithOrders();
  const { stdout, stderr } = await place.job(`const app = await agent.launch("orders");
    const { expect } = agent;
    const [notes, history] = ["Notes", "History"].map((name) => app.getByRole("tab", { name }));
    const [details, customer] = [app.getByRole("button", { name: "Details" }), app.getByLabel("Customer")];
    await customer.fill("Ann  Lee");
    await expect(details).not.toBeExpanded();
    await details.expand();
    await expect(details).toBeExpanded();
    await expect(app.getByRole("window")).toContainText("Notes Details None History");
    await expect(notes).toHaveText("Notes");
    await expect(notes).toBeSelected();
    await expect(history).not.toBeSelected();
    await expect(customer).toContainText("n L");
    await expect(customer).not.toContainText("ann");
    for (const wrong of [
      (brief) => expect(history).toBeSelected(brief), (brief) => expect(notes).toBeExpanded(brief),
      (brief) => expect(customer).toContainText("Bob", brief), (brief) => expect(customer).not.toContainText(/Lee/, brief),
      (brief) => expect(app).toHaveScreenshot(brief),
    ]) await wrong({ timeout: 1500 }).catch((error) => console.log(error.found));`);
  assert.deepEqual(stdout.trimEnd().split("\n"), [
    "it is not selected",
    "it is not expanded",
    'its text is "Ann  Lee"',
    'its text is "Ann  Lee"',
    "this is no test run",
  ], stderr);
});
