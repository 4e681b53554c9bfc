/** The page that lists past runs, and shows the report of one. */
import { badge, fill, h } from "./parts.js";
import { callServer } from "./server.js";

const TONES = { done: "good", failed: "bad", denied: "bad", killed: "bad", stopped: "warn" };

export async function runsPage() {
  const runs = await callServer("runs");
  if (!runs.length) return h("p.empty", {}, "No run is recorded yet.");
  const report = h("div.card.report");

  async function showReport(run, entry) {
    for (const other of entries) other.ariaCurrent = other === entry ? "true" : null;
    let content;
    try {
      const src = await callServer("runs/report", { id: run.id });
      content = h("iframe", { src, sandbox: "", title: "The run's steps" });
    } catch (error) {
      content = h("p.problem", { role: "alert" }, error.message);
    }
    if (entry.ariaCurrent) fill(report, content);
  }

  const entries = runs.map((run) =>
    h(
      "button.run",
      { onclick: ({ currentTarget }) => showReport(run, currentTarget) },
      h("code", { title: run.command }, run.command),
      run.error && h("span.hint.headline", { title: run.error }, run.error.split("\n")[0]),
      h(
        "span.hint",
        {},
        badge(run.dryRun ? `${run.status} (dry)` : run.status, TONES[run.status]),
        ` ${run.localTime.slice(0, -":ss".length)}`,
        ` · ${run.toolCalls} ${run.toolCalls === 1 ? "call" : "calls"}`,
      ),
    )
  );
  await showReport(runs[0], entries[0]);
  return h("div.panes", {}, h("div.card.list", { role: "group", "aria-label": "Runs" }, entries), report);
}
