/** The page that lists past runs, and shows the report of one. */
import { ask, badge, fill, h } from "./parts.js";

const TONES = { done: "good", failed: "bad", denied: "bad", killed: "bad", stopped: "warn" };
const WHEN = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };

export async function runsPage() {
  const runs = await ask("runs");
  if (!runs.length) return h("p.empty", {}, "No run is recorded yet.");
  const report = h("div.card.report");

  async function open(run, entry) {
    for (const other of entries) other.ariaCurrent = other === entry ? "true" : null;
    const content = await ask("runs/report", { id: run.id }).then(
      (src) => h("iframe", { src, sandbox: "", title: "The run's steps" }),
      (error) => h("p.problem", { role: "alert" }, error.message),
    );
    if (entry.ariaCurrent) fill(report, content);
  }

  const entries = runs.map((run) =>
    h(
      "button.run",
      { onclick: ({ currentTarget }) => open(run, currentTarget) },
      h("code", { title: run.command }, run.command),
      h(
        "span.hint",
        {},
        badge(run.dryRun ? `${run.status} (dry)` : run.status, TONES[run.status]),
        ` ${new Date(run.started).toLocaleString([], WHEN)}`,
        ` · ${run.calls} ${run.calls === 1 ? "call" : "calls"}`,
      ),
    )
  );
  await open(runs[0], entries[0]);
  return h("div.panes", {}, h("div.card.list", { role: "group", "aria-label": "Runs" }, entries), report);
}
