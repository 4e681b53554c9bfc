import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { fixture, guiTest } from "../support/desktop.ts";
import { call, scriptedModel } from "../support/model.ts";
import { openPage } from "../support/page.ts";
import { workplace } from "../support/workplace.ts";

const HTML = `<img src=x onerror=alert(1)>"'</pre></summary>`;

async function reportOf(place) {
  const { code, stdout, stderr } = await place.agent("report", "last");
  assert.equal(code, 0, stderr);
  const name = stdout.trim();
  return Object.assign(await openPage(pathToFileURL(place.work.at(name)).href), {
    text: place.work.read(name),
  });
}

guiTest(
  "report: shows steps, routes, outlined targets and the error, all as text and without secrets",
  async () => {
    using place = workplace({}, { PIN: "token-9876" });
    const form = fixture("gtk3-form");
    const { code, stdout, stderr } = await place.run(
      `const form = await agent.launch(${JSON.stringify(form)}, ["log"]);
    const agree = form.getByRole("checkbox", { name: "Agree" });
    console.log(JSON.stringify(await agent.step(${JSON.stringify(HTML)}, async () => {
      await form.getByLabel("Name").fill(${JSON.stringify(HTML)});
      await agent.step(await agent.secret("PIN"), () => form.getByLabel("Password").fill("hunter-22"));
      await agree.click({ via: "pointer" });
      return [(await agree.info()).bounds, (await agent.windows())[0].bounds];
    })));
    await agent.step("Send", () => form.getByText(${JSON.stringify(HTML + "?")}).click({ timeout: 1500 }));`,
      "--virtual",
      "--trace",
    );
    assert.equal(code, 1, stderr);
    assert.match(stderr, /^\[STEP\] "\[secret\]" done$[^]*^\[STEP\] "Send" failed$/m);
    await using report = await reportOf(place);
    const { page, text } = report;
    const texts = (selector) => page.locator(selector).allInnerTexts();
    assert.deepEqual(await texts(".group > details > summary .what"), [HTML, "[secret]", "Send"]);
    assert.deepEqual(await texts(".group > details > summary .tag"), ["done", "done", "failed"]);
    assert.deepEqual(await texts(".route"), ["keyboard", "keyboard", "pointer"]);
    assert.match((await texts(".group .group .what"))[1], /^fill textbox "Password:"/);
    assert.match((await texts("main > .error"))[0], /^Cannot click .*<img src=x/);
    assert.ok((await texts(".time")).every((time) => /^\+?[\d.]+ m?s$/.test(time)));
    assert.equal(await page.locator("img, script, link, [src], [href]:not([href^='data:'])").count(), 0);
    assert.doesNotMatch(text, /hunter|token-9876/);

    assert.deepEqual([await page.locator("svg").count(), await page.locator("svg rect").count()], [5, 3]);
    const [box, window] = JSON.parse(stdout);
    const outline = await page.locator("rect").last().evaluate((rect) =>
      ["x", "y", "width", "height"].map((name) => Number(rect.getAttribute(name)))
    );
    assert.deepEqual(outline, [box.x - window.x, box.y - window.y, box.width, box.height]);
    const picture = page.locator("svg").first();
    assert.ok((await picture.boundingBox()).height < window.height);
    await page.getByText('fill textbox "Name:"').click();
    assert.ok((await picture.boundingBox()).height >= window.height - 4, "an open row shows it at full size");

    const colours = [];
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      colours.push(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    }
    assert.deepEqual(colours, ["rgb(245, 246, 248)", "rgb(17, 20, 24)"]);
  },
);

guiTest("report: shows the model's turns, whatever arguments it made up", async () => {
  using place = workplace();
  await using model = scriptedModel([
    { text: HTML, ...call("fs_read", { path: { toString: 1 } }) },
    "Nothing is there.",
  ]);
  assert.equal((await place.agent("do", "look <b>", ...model.flags, "--allow-read=.")).code, 0);
  await using report = await reportOf(place);
  const texts = (selector) => report.page.locator(selector).allInnerTexts();
  const [said, ...answers] = await texts("blockquote");
  assert.match(said, /look <b>$/);
  assert.deepEqual(answers, [HTML, "Nothing is there."]);
  assert.match(
    (await texts(".what")).join("\n"),
    /calls fs_read \d+ tokens in.*\nread\n.* answers/,
  );
});

Deno.test("report: a missing run or a bad place is explained, and no other file is replaced", async () => {
  using place = workplace({ "task.ts": "1" });
  assert.match((await place.agent("report", "last")).stderr, /^Cannot find the run "last"/);
  await place.agent("task.ts");
  assert.match((await place.agent("report", "last", "-o", "no/r.html")).stderr, /^Cannot write "no\/r.html"/);
  assert.equal((await place.agent("report", "last", "-o", "task.ts")).code, 2);
  assert.equal(place.work.read("task.ts"), "1");
});

Deno.test("step: a script with steps resumes without repeating them", async () => {
  using place = workplace();
  const first = await place.run(`await agent.step("one", () => agent.fs.writeText("a", "first"));
    await agent.step("two", () => agent.fs.readText("b"));`);
  assert.equal(first.code, 1);
  for (const name of ["a", "b"]) Deno.writeTextFileSync(place.work.at(name), "mine");
  const { code, stderr } = await place.agent("resume", "last");
  assert.deepEqual([code, place.work.read("a")], [0, "mine"], stderr);
});
