/** Tasks in Firefox and Chromium, judged by what the page's server received or by the saved settings. */
import assert from "node:assert/strict";
import { chromiumCommand, firefoxCommand } from "../../browsers.ts";
import { assertSame, type Task } from "../task.ts";

const COUNTRIES = [
  "Austria",
  "Denmark",
  ...Array.from({ length: 80 }, (_, index) => `Island ${index + 1}`),
  "Norway",
];
const PAGE = `<title>Travel desk</title>
<form onsubmit="log('booking', { ...Object.fromEntries(new FormData(this)), wishes: wishes.innerText.trim().split(/\\n+/) }); return false">
  <p><label>Name <input name="name" value="Guest"></label>
  <p><label>Country <select name="country">${
  COUNTRIES.map((name) => `<option>${name}`).join("")
}</select></label>
  <p><label>Arrival <input name="day" type="date"></label> <label>Time <input name="time" type="time"></label>
  <p><label><input name="breakfast" type="checkbox"> Breakfast</label>
  <div id="wishes" contenteditable role="textbox" aria-multiline="true" aria-label="Wishes"><p>None <b>yet</b></p></div>
  <button>Book</button>
</form>
<p><label>Passport <input type="file" onchange="this.files[0].text().then((text) => log('upload', text))"></label>
<table border="1"><tr><th>Guest<th>Room<th>Action</tr>${
  Array.from({ length: 60 }, (_, index) =>
    `<tr><td>Guest ${index + 1}<td>${300 - index}<td><button onclick="log('check out', ${
      index + 1
    })">Check out</button>`).join("")
}</table>`;

const COMMANDS = { Firefox: firefoxCommand, Chromium: chromiumCommand };

function inBrowser(browser: keyof typeof COMMANDS, task: Pick<Task, "name" | "prompt" | "check">): Task {
  return {
    application: browser,
    grants: [`--allow-app=${browser === "Firefox" ? "firefox-esr" : "chromium"}`, "--allow-read=."],
    page: PAGE,
    files: { "Scans/护照 1.txt": "P<NOR" },
    open(workspace) {
      Deno.mkdirSync(workspace.pathOf("profile"));
      return COMMANDS[browser](workspace.pathOf("profile"), workspace.port);
    },
    ...task,
  };
}

function pageTasks(browser: keyof typeof COMMANDS): Task[] {
  const prefix = browser.toLowerCase();
  return [
    inBrowser(browser, {
      name: `${prefix}-form`,
      prompt:
        "On the open page, book for José Núñez from Norway, who arrives on 24 June 2031 at 14:30, with " +
        'breakfast. His wishes are the two lines "Quiet room" and "No feathers".',
      check: (workspace) =>
        assertSame("the bookings", workspace.logged("booking"), [{
          name: "José Núñez",
          country: "Norway",
          day: "2031-06-24",
          time: "14:30",
          breakfast: "on",
          wishes: ["Quiet room", "No feathers"],
        }]),
    }),
    inBrowser(browser, {
      name: `${prefix}-table-row`,
      prompt: "On the open page, check out the guest in room 247.",
      check: (workspace) => assertSame("the guests", workspace.logged("check out"), [54]),
    }),
    inBrowser(browser, {
      name: `${prefix}-upload`,
      prompt: 'On the open page, upload "~/Scans/护照 1.txt" as the passport.',
      check: (workspace) => assertSame("the uploads", workspace.logged("upload"), ["P<NOR"]),
    }),
  ];
}

export const BROWSERS: Task[] = [
  ...pageTasks("Firefox"),
  inBrowser("Firefox", {
    name: "firefox-settings",
    prompt: "In Firefox's Settings, make it always ask where to save files, and switch off smooth scrolling.",
    check(workspace) {
      const saved = workspace.read("profile/prefs.js");
      assert.ok(saved.includes('"browser.download.useDownloadDir", false'), "it does not ask where to save");
      assert.ok(saved.includes('"general.smoothScroll", false'), "smooth scrolling is on");
    },
  }),
  ...pageTasks("Chromium"),
];
