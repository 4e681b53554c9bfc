// A browser gets keys and requests for the focus on different ways, so a request can overtake the keys.
import assert from "node:assert/strict";
import { chromiumCommand, firefoxCommand } from "../../bench/browsers.ts";
import { servePage } from "../../bench/tasks/page.ts";
import { tempFolder } from "../support/folder.ts";
import { endProcess, guiTest, onVirtualDesktop, trustingAgent } from "../support/desktop.ts";
import { waitUntil } from "../support/processes.ts";

onVirtualDesktop();

const SLOW_PAGE = `<title>Dates</title>
<label>Day <input id="day" type="date"></label> <label>Time <input id="time" type="time" step="1"></label>
<script>
onkeydown = () => { for (const end = Date.now() + 60; Date.now() < end;); };
oninput = () => log("values", { Day: day.value, Time: time.value });
</script>`;

const FILLS = [
  ["Day", "2031-06-24"],
  ["Day", "2032-06-24"],
  ["Time", "14:30:15"],
  ["Time", "00:00:30"],
  ["Time", "00:00:00"],
  ["Time", "00:00:07"],
  ["Day", "2032-02-29"],
  ["Day", "2031-01-31"],
  ["Time", ""],
];

for (const [browser, commandOf] of [["Firefox", firefoxCommand], ["Chromium", chromiumCommand]]) {
  guiTest(`${browser}: a page that is slow to take keys gets each date and time`, async () => {
    using folder = tempFolder({ log: "", "profile/.keep": "" });
    await using server = servePage(SLOW_PAGE, folder.at("log"));
    await using agent = trustingAgent();
    const [command, ...args] = commandOf(folder.at("profile"), server.addr.port);
    const { app, pid } = await agent.call("gui_launch", { command, args, timeout: 60_000 });
    const logged = () => folder.read("log").split("\n").slice(0, -1).map((line) => JSON.parse(line)[1]);
    try {
      for (const [label, value] of FILLS) {
        const before = logged().length;
        await agent.app(app).getByRole("document").getByLabel(label).fill(value);
        await waitUntil(
          `receive ${value}`,
          () => logged().slice(before).some((held) => held[label] === value),
        );
      }
      assert.equal(await agent.app(app).getByRole("document").getByLabel("Day").value(), "2031-01-31");
    } finally {
      Deno.kill(-pid, "SIGKILL");
      await endProcess(pid);
    }
  });
}
