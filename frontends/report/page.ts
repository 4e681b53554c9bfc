/** Renders a run as one HTML page that needs no script and no other file. */
import { createHash } from "node:crypto";
import type { Usage } from "../../core/model.ts";
import type { Database } from "../../runtime/journal/database.ts";
import { callsOf, isCall, type RecordedCall, type Run, stepsOf } from "../../runtime/journal/runs.ts";
import { MODEL_REQUEST, type Step, type Subject } from "../../runtime/journal/steps.ts";
import { evidence } from "../../tools/gui/evidence.ts";
import { findBuiltInTool } from "../../tools/table.ts";
import { type Entry, groupCalls, withOnly } from "./groups.ts";
import { type JobRows, jobRowsOf } from "./items.ts";
import { Markup, markup } from "./markup.ts";
import { STYLE } from "./style.ts";
import { describeCall, localTime, localZone } from "./wording.ts";

type Picture = NonNullable<Subject["picture"]>;

/** What the journal keeps of a `model_request`. */
interface Turn {
  model?: string;
  said?: string;
  text?: string;
  calls?: string[];
  usage?: Usage;
}

/** A long run's report shows this many calls of its start, as many of its end, and as many failed ones. */
const CALLS_PER_PART = 500;

/** The page's Content-Security-Policy, which the page also states in a meta tag. */
export const REPORT_POLICY = `default-src 'none'; img-src data:; style-src 'sha256-${
  createHash("sha256").update(STYLE).digest("base64")
}'; base-uri 'none'; form-action 'none'`;

function formatDuration(ms: number | null): string {
  if (ms === null) return "–";
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

function statusTag(status: string): Markup {
  return markup`<span class="tag ${status}">${status}</span>`;
}

function errorText(error: string | null): Markup | undefined {
  return error ? markup`<pre class="error">${error}</pre>` : undefined;
}

function callLog(lines: string[] = []): Markup | undefined {
  if (lines.length === 0) return undefined;
  return markup`<pre class="log">Call log:${lines.map((line) => markup`\n  - ${line}`)}</pre>`;
}

function picturesOf(step?: Step): Picture[] {
  return step?.subjects?.flatMap((subject) => subject?.picture ?? []) ?? [];
}

function pictureSvg({ bytes, width, height, outline }: Picture): Markup {
  const size = markup`width="${width}" height="${height}"`;
  const label = outline ? "The window, with the target outlined" : "The window";
  const box = outline &&
    markup`<rect x="${outline.x}" y="${outline.y}" width="${outline.width}" height="${outline.height}" rx="3"/>`;
  return markup`<svg role="img" aria-label="${label}" viewBox="0 0 ${width} ${height}" ${size}><image ${size}
    href="data:image/png;base64,${bytes.toBase64()}"/>${box}</svg>`;
}

function turnOf(call: RecordedCall): Turn | undefined {
  return call.tool === MODEL_REQUEST ? { ...Object(call.arguments), ...Object(call.result) } : undefined;
}

function describeTurn({ calls }: Turn, { error }: RecordedCall): string {
  if (calls?.length) return `calls ${calls.join(", ")}`;
  return error ? "is asked" : "answers";
}

function headline(call: RecordedCall): Markup {
  const turn = turnOf(call);
  if (turn) {
    const tokens = turn.usage &&
      markup` <code>${turn.usage.input} tokens in, ${turn.usage.output} out</code>`;
    return markup`<b>${turn.model}</b> ${describeTurn(turn, call)}${tokens}`;
  }
  return markup`${describeCall(call)}`;
}

function callItem(call: RecordedCall, run: Run, step?: Step): Markup {
  const { tool, status, route, started, durationMs, error, result } = call;
  const turn = turnOf(call);
  const json = (value: unknown): string => typeof value === "string" ? value : JSON.stringify(value, null, 2);
  const offsetMs = Date.parse(started) - Date.parse(run.started);
  return markup`<li><details><summary><span class="what">${headline(call)}</span>${[
    route && markup`<span class="tag route">${route}</span>`,
    status !== "done" && statusTag(status),
  ]}<span class="time" title="When it began">${offsetMs >= 0 && `+${(offsetMs / 1000).toFixed(1)} s`}</span>
<span class="time" title="How long it took">${formatDuration(durationMs)}</span></summary>
<div class="inside"><pre>${tool} ${json(call.arguments)}</pre>${
    result !== null && markup`<pre>${json(result)}</pre>`
  }</div></details>
<div class="inside">${[
    turn?.said && markup`<blockquote class="said">${turn.said}</blockquote>`,
    turn?.text && markup`<blockquote>${turn.text}</blockquote>`,
    errorText(error),
    callLog(step?.failure?.log),
    picturesOf(step).map(pictureSvg),
  ]}</div></li>\n`;
}

function entryList(entries: Entry[], item: (call: RecordedCall) => Markup): Markup {
  const items = entries.map((entry) =>
    "tool" in entry ? item(entry) : markup`<li class="group"><details open><summary>
<span class="what">${entry.name}</span>${statusTag(entry.status)}
<span class="time">${formatDuration(entry.durationMs)}</span></summary>${
      entryList(entry.entries, item)
    }</details></li>\n`
  );
  return markup`<ol>${items}</ol>`;
}

function jobTable({ name, summary = "The run ended before this job did.", items }: JobRows): Markup {
  const rows = items.map(({ number, label, status, durationMs, error }) =>
    markup`<tr><td>${number}</td><td>${label}${errorText(error ?? null)}</td><td>${statusTag(status)}</td>
<td class="time">${formatDuration(durationMs)}</td></tr>\n`
  );
  return markup`<h2>Job ${name}</h2><p class="empty">${summary}</p>${
    rows.length > 0 &&
    markup`<table><tr><th>No.</th><th>Item</th><th>Status</th><th class="time">Time</th></tr>${rows}</table>`
  }`;
}

function runTotals(run: Run, calls: RecordedCall[]): Markup[] {
  const turns = calls.flatMap((call) => turnOf(call) ?? []);
  const tokens = turns.reduce((sum, { usage }) => sum + (usage ? usage.input + usage.output : 0), 0);
  const totals: Record<string, string | number> = {
    Time: formatDuration(run.durationMs),
    Calls: calls.filter(isCall).length,
    "Failed calls": calls.filter((call) => isCall(call) && call.error).length,
    "Model turns": turns.length,
  };
  if (turns.length > 0) totals.Tokens = tokens;
  return Object.entries(totals).map(([name, value]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`);
}

/** Returns the whole document. Everything that comes from the journal is escaped. */
export function reportPage(db: Database, run: Run): string {
  const calls = callsOf(db, run);
  const shown = new Set([
    ...calls.slice(0, CALLS_PER_PART),
    ...calls.filter(({ error }) => error).slice(-CALLS_PER_PART),
    ...calls.filter(({ tool }) => tool === evidence.name).slice(-CALLS_PER_PART),
    ...calls.slice(-CALLS_PER_PART),
  ]);
  const leftOut = calls.filter((call) => isCall(call) && !shown.has(call)).length;
  const stepById = new Map(stepsOf(db, run, [...shown]).map(({ id, step }) => [id, step]));
  const lacksPictures = calls.some(({ tool }) => findBuiltInTool(tool)?.surface === "desktop") &&
    !stepById.values().some((step) => picturesOf(step).length > 0);
  const steps = entryList(
    withOnly(groupCalls(calls, run.status), shown),
    (call) => callItem(call, run, stepById.get(call.id)),
  );
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Markup(REPORT_POLICY)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Run ${run.id}: ${run.status}</title>
<style>${new Markup(STYLE)}</style></head>
<body><header><h1>Run ${run.id} ${statusTag(run.status)}${run.dryRun && statusTag("dry run")}</h1>
<p><code>agent ${run.command}</code></p>
<p>${localTime(run.started)} ${localZone(run.started)}, in ${run.cwd}</p>
<dl>${runTotals(run, calls)}</dl></header>
<main>${run.error && markup`<h2>Error</h2>${errorText(run.error)}`}
${jobRowsOf(calls, run.status).map(jobTable)}<h2>Steps</h2>${[
    lacksPictures &&
    markup`<p class="empty">This run has no pictures. Add <code>--trace</code> to record them.</p>`,
    leftOut > 0 &&
    markup`<p class="empty">${leftOut} calls from the middle of the run are left out.
<code>agent history ${run.id}</code> lists all.</p>`,
    calls.length ? steps : markup`<p class="empty">This run made no call.</p>`,
  ]}</main></body></html>
`.text;
}
