// Data jobs in a real program, which logs what it saves.
import assert from "node:assert/strict";
import { decodeImage } from "../../vision/image.ts";
import { spawnAgent } from "../support/cli.ts";
import { guiTest } from "../support/desktop.ts";
import { FLAGS, placeWithOrders } from "../support/orders.ts";
import { openPage } from "../support/page.ts";
import { readUntil, waitUntil } from "../support/processes.ts";

const LAUNCH = 'const app = await agent.launch("orders");';

async function picturesInReport(place) {
  await place.agent("report", "last", "-o", "r.html");
  return [...place.work.read("r.html").matchAll(/base64,([^"]+)/g)].map(([, data]) =>
    Uint8Array.fromBase64(data)
  );
}

const enter = ({ before = "", options = "" } = {}) =>
  `${LAUNCH}
  const outcomes = await agent.each("orders", await agent.fs.readTable("orders.csv"), async (row) => {
    await app.getByRole("tab", { name: "Notes" }).click();
    for (const name of ["Order", "Customer", "Amount"]) await app.getByLabel(name).fill(row[name]);
    ${before}
    await app.getByRole("button", { name: "Save" }).click();
    const timeout = row.Customer === "Ann" ? undefined : 500;
    await agent.expect(app.getByText("Saved " + row.Order)).toBeVisible({ timeout });
  }, { key: "Order", ${options} });
  console.log(outcomes.map(({ status }) => status).join());`;

guiTest(
  "each: an item that failed before Save is repeated, and one that failed after Save is not",
  async () => {
    using place = placeWithOrders({
      "orders.csv": "Order;Customer;Amount\n001;Ann;1,50\n002;Quiet;2\n003;Ann;3\n",
    });
    const first = await place.job(enter({ before: 'if (row.Order === "003") throw new Error("not yet");' }));
    assert.deepEqual([first.code, first.stdout], [1, "done,failed,failed\n"], first.stderr);
    assert.equal((await picturesInReport(place)).length, 3);
    const second = await place.job(enter());
    assert.deepEqual([second.code, second.stdout], [1, "skipped,unsure,done\n"], second.stderr);
    assert.deepEqual(place.saved(), ["001", "002", "003"]);
  },
);

guiTest(
  "each: retryIf lets a refused item be repeated, and a missing await marks no item as done",
  async () => {
    using place = placeWithOrders({ "orders.csv": "Order,Customer,Amount\n1,Bob,ten\n" });
    assert.equal((await place.job(enter({ options: "retryIf: () => true" }))).stdout, "failed\n");
    Deno.writeTextFileSync(place.work.at("orders.csv"), "Order,Customer,Amount\n1,Ann,10\n");
    assert.equal((await place.job(enter())).stdout, "done\n");
    assert.deepEqual(place.saved(), ["1"]);
    const hasty = await place.job(
      `${LAUNCH} await agent.each("hasty", [1], () => { app.getByText("Absent").click(); });`,
    );
    assert.match(hasty.stderr, /Add the missing await/);
    assert.match((await place.agent("jobs", "show", "hasty")).stdout, /"1" unsure/);
  },
);

guiTest("a script that throws leaves a picture of its program without --trace", async () => {
  using place = placeWithOrders();
  const { stdout } = await place.job(`${LAUNCH} throw new Error("own");`, "--json");
  assert.partialDeepStrictEqual(JSON.parse(stdout), { status: "failed", hasPicture: true });
  const [picture] = await picturesInReport(place);
  assert.ok((await decodeImage(picture)).height > 200);
});

guiTest("--watch shows the private desktop live, only with its token, and takes no input", async () => {
  using place = placeWithOrders();
  const script = place.script(
    `const wait = async (file) => { while (!await agent.fs.exists(file)) await agent.sleep(50); };
    await wait("launch"); ${LAUNCH} await wait("end");`,
  );
  const child = spawnAgent([...FLAGS, "--watch", script], place.options);
  const [url] = /http:\S+/.exec(await readUntil(child.stderr, "\n"));
  const { origin, hostname, hash } = new URL(url);
  assert.equal(hostname, "127.0.0.1");
  const status = async (method, headers) => (await fetch(`${origin}/screen.jpg`, { method, headers })).status;
  const authorization = `Bearer ${hash.replace("#token=", "")}`;
  assert.equal(await status("GET", {}), 401);
  assert.equal(await status("GET", { authorization, origin: "http://other.test" }), 403);
  assert.equal(await status("POST", { authorization }), 405);

  await using view = await openPage(url);
  const brightPixels = () => {
    const canvas = document.querySelector("canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((value, at) => at % 4 === 0 && value > 200).length;
  };
  await view.says("Live");
  assert.equal(await view.page.evaluate(brightPixels), 0);
  Deno.writeTextFileSync(place.work.at("launch"), "");
  await waitUntil("see the program", async () => await view.page.evaluate(brightPixels) > 20_000);
  Deno.writeTextFileSync(place.work.at("end"), "");
  await view.says("The run has ended.");
  await Promise.all([child.stdout.cancel(), child.stderr.cancel()]);
  assert.equal((await child.status).code, 0);
  assert.equal((await place.agent("--watch", script)).code, 2);
});

guiTest("each: an item that keys may have submitted is not repeated", async () => {
  using place = placeWithOrders();
  const code = `${LAUNCH}
    const [amount, save] = [app.getByLabel("Amount"), app.getByRole("button", { name: "Save" })];
    const ways = {
      async space() { await amount.fill("1"); await save.type(" "); },
      async keysThenSearch() { await amount.press("2"); await save.click(); await app.getByLabel("Customer").fill("x"); },
    };
    const outcomes = await agent.each("keys", Object.keys(ways), async (way) => { await ways[way](); throw 1; });
    console.log(outcomes.map(({ status }) => status).join());`;
  assert.equal((await place.job(code)).stdout, "failed,failed\n");
  assert.equal((await place.job(code)).stdout, "unsure,unsure\n");
  assert.equal(place.saved().length, 2);
});

guiTest("the absence of an element is not taken from a crash of its program", async () => {
  using place = placeWithOrders();
  const { stdout, stderr } = await place.job(
    `for (const end of ["KILL", "TERM", "own"]) {
    ${LAUNCH}
    const [{ pid }] = await agent.windows();
    await (end === "own" ? app.kill() : agent.run("sh", ["-c", "kill -" + end + " $0; while kill -0 $0; do :; done", String(pid)]));
    console.log(await app.getByText("Ready").waitFor({ state: "hidden" }).then(() => "hidden", ({ found }) => found));
    await app.waitFor({ state: "hidden" });
  }`,
    "--allow-run=sh",
    "--yes",
  );
  assert.equal(stdout, "orders has exited by SIGKILL\nhidden\nhidden\n", stderr);
});
