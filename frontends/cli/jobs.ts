/** `agent jobs`: lists the jobs of `agent.each`, and takes the user's decision about an item that was cut off. */
import { AgentError, explained, headlineOf, Problem } from "../../core/errors.ts";
import { approves } from "../../core/risk.ts";
import { quote, shellWord } from "../../core/text.ts";
import { idOf } from "../../runtime/jobs/job.ts";
import { hashKey } from "../../runtime/jobs/match.ts";
import { type ItemRecord, jobsIn, JobStore } from "../../runtime/jobs/store.ts";
import type { Invocation } from "./command.ts";
import { columns, note, print, printJson } from "./output.ts";

const VERBS = ["show", "redo", "skip", "reset"];

function listJobs({ flags, session }: Invocation): void {
  const jobs = jobsIn(session.cwd);
  if (flags.json) return printJson(jobs);
  if (!jobs.length) return note("No job has run in this folder.");
  const rows = jobs.map((
    { name, done, failed, unsure },
  ) => [quote(name), ...[done, failed, unsure].map(String)]);
  print(columns([["JOB", "DONE", "FAILED", "UNSURE"], ...rows]));
}

function showJob(name: string, records: ItemRecord[], { flags }: Invocation): void {
  const unfinished = records.filter(({ status }) => status !== "done").map((record) => {
    const { label, status, run, error } = record;
    return { id: idOf(record), label, status, run, error };
  });
  if (flags.json) return printJson(unfinished);
  note(`Items done: ${records.length - unfinished.length}.`);
  for (const { id, label, status, run, error } of unfinished) {
    print(
      `${id} ${quote(label ?? "")} ${status} in run ${run}: ${error ? headlineOf(error) : "it was cut off."}`,
    );
  }
  if (unfinished.some(({ status }) => status === "unsure")) {
    note(
      `The next run leaves out an unsure item. Decide with: agent jobs redo|skip ${shellWord(name)} [ID…]`,
    );
  }
}

/** A word is an item's key or id, or the id of a run for all its items. Without a word, the unsure items are meant. */
function chooseRecords(records: ItemRecord[], words: string[]): ItemRecord[] {
  const chosen = words.flatMap((word) => {
    const key = hashKey(word);
    const record = records.find((record) => record.key === key || idOf(record) === word);
    if (record) return [{ ...record, label: record.label ?? word }];
    const ofRun = records.filter(({ run }) => run === word);
    if (ofRun.length) return ofRun;
    throw new Problem(
      `no run has begun an item ${quote(word)}`,
      'Give its key, the id that "agent jobs show" prints, or the id of a run.',
    );
  });
  if (chosen.length) return chosen;
  const unsure = records.filter(({ status }) => status === "unsure");
  if (unsure.length) return unsure;
  throw new Problem("none of its items is unsure", "Name an item by its key.");
}

async function reset(name: string, store: JobStore, { options, session }: Invocation): Promise<void> {
  const summary = `forget all ${store.records().length} items of the job ${
    quote(name)
  }, so that they are entered again`;
  if (options.dryRun) return note(`Would ${summary}.`);
  if (!approves(options.yes, "delete") && !await options.confirm?.(summary, session.signal)) {
    throw new AgentError({
      goal: summary,
      found: "that needs a yes",
      hint: "Add --yes=delete.",
      code: "denied",
    });
  }
  store.forgetAll();
  note(`The next run begins the job ${quote(name)} anew.`);
}

function decide(verb: string, store: JobStore, words: string[], { options: { dryRun } }: Invocation): void {
  for (const record of chooseRecords(store.records(), words)) {
    if (!dryRun && verb === "redo") store.forget(record.key);
    if (!dryRun && verb === "skip") store.put({ ...record, status: "done" });
    const effect = verb === "redo" ? "entered by the next run" : "taken as done";
    note(
      `${record.label === null ? idOf(record) : quote(record.label)} ${
        dryRun ? "would be" : "is"
      } ${effect}.`,
    );
  }
}

export default async function jobs(invocation: Invocation): Promise<void> {
  const { args: [verb, name, ...words], session: { cwd } } = invocation;
  if (verb === undefined) return await explained("list the jobs", () => listJobs(invocation));
  const takesItems = verb === "redo" || verb === "skip";
  if (!VERBS.includes(verb) || name === undefined || words.length && !takesItems) {
    const found = 'expected "show NAME", "redo NAME [ITEMS]", "skip NAME [ITEMS]" or "reset NAME"';
    throw new AgentError({ goal: 'start "jobs"', found, code: "usage" });
  }
  await explained(`${verb} ${takesItems ? "items of " : ""}the job ${quote(name)}`, async () => {
    if (!jobsIn(cwd).some((job) => job.name === name)) {
      throw new Problem("it has not run in this folder", '"agent jobs" lists those that have.');
    }
    using store = new JobStore(cwd, name);
    if (verb === "show") return showJob(name, store.records(), invocation);
    store.lock();
    if (verb === "reset") await reset(name, store, invocation);
    else decide(verb, store, words, invocation);
  });
}
