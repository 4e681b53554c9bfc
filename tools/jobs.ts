/** The tools by which `agent.each` learns which items are left, and stores what became of each. */
import { z } from "zod";
import { AgentError, explained, Problem } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { ItemState, Job } from "../runtime/jobs/job.ts";
import { JOB_ITEMS, JOB_MARK } from "../runtime/journal/steps.ts";
import { MAX_JOB_ITEMS } from "../runtime/limits.ts";
import { type Activity, InputWatch } from "./activity.ts";
import { keepEvidence } from "./gui/evidence.ts";
import { type CompositeCall, compositeTool } from "./tool.ts";

interface OpenJob {
  job: Job;
  /** Follows the item that is being worked on. */
  watch: InputWatch;
  failures: number;
  close(): void;
}

/** Only so many failed items of a job get a picture, since all may fail for one reason. */
const MAX_PICTURED_FAILURES = 20;

/** The open jobs of each caller, by name. */
const openJobs = new WeakMap<Activity, Map<string, OpenJob>>();

const name = z.string().trim().min(1).max(200);

/** Keeps the job open until its last mark, or until the script that began it ends. */
function keepOpen(
  name: string,
  job: Job,
  { host: { activity }, nestedOptions: { signal } }: CompositeCall,
): void {
  const jobs = openJobs.get(activity) ?? new Map<string, OpenJob>();
  openJobs.set(activity, jobs);
  const open: OpenJob = {
    job,
    watch: new InputWatch(),
    failures: 0,
    close() {
      signal.removeEventListener("abort", open.close);
      activity.watches.delete(open.watch);
      jobs.delete(name);
      job[Symbol.dispose]();
    },
  };
  signal.addEventListener("abort", open.close);
  jobs.set(name, open);
}

const jobItems = compositeTool.read({
  name: JOB_ITEMS,
  description: "Begin a job of agent.each, and tell which of its items are left.",
  unlisted: true,
  privateResult: true,
  maskForJournal: (data) => "items" in Object(data) ? { ...data, items: undefined } : data,
  input: z.strictObject({
    name,
    keyedBy: z.string(),
    items: z.array(z.strictObject({ key: z.string().optional(), content: z.string(), label: z.string() }))
      .max(MAX_JOB_ITEMS),
  }),
  run: ({ name, keyedBy, items }, call): Promise<ItemState[]> =>
    explained(`begin the job ${quote(name)}`, async () => {
      const { Job } = await import("../runtime/jobs/job.ts");
      const { host: { cwd, runId, shard }, dryRun, secrets } = call;
      call.deadline.signal.throwIfAborted();
      using untilOpen = new DisposableStack();
      const job = untilOpen.use(new Job({ name, folder: cwd, run: runId, dryRun, shard }));
      const states = job.open(items.map((item) => ({ ...item, label: secrets.redact(item.label) })), {
        keyedBy,
        hasKeys: items.some(({ key }) => key !== undefined),
        warn: (text) => call.remark({ text: `In the job ${quote(name)}, ${text}`, warns: true }),
      });
      keepOpen(name, job, call);
      untilOpen.move();
      return states;
    }),
});

const itemMark = { name, index: z.int().min(0), label: z.string() };

const markInput = z.discriminatedUnion("state", [
  z.strictObject({ ...itemMark, state: z.literal("begun") }),
  z.strictObject({ ...itemMark, state: z.literal("done") }),
  z.strictObject({ ...itemMark, state: z.literal("failed"), error: z.string(), mayRepeat: z.boolean() }),
  // These two only put a row in the journal, for the report.
  z.strictObject({ ...itemMark, state: z.literal("unsure"), error: z.string() }),
  z.strictObject({ name, state: z.literal("ended"), summary: z.string() }),
]);

export type JobMark = z.output<typeof markInput>;

const jobMark = compositeTool.read({
  name: JOB_MARK,
  description: "Store that an item of a job begins, is done or has failed, or that the job has ended.",
  unlisted: true,
  privateResult: true,
  input: markInput,
  run: (mark, { host, secrets }): Promise<{ isUnsure?: boolean }> =>
    explained(`store the progress of the job ${quote(mark.name)}`, async () => {
      const open = openJobs.get(host.activity)?.get(mark.name);
      if (!open) throw new Problem("it has not begun");
      const { job, watch } = open;
      if (mark.state === "ended") open.close();
      if (mark.state === "ended" || mark.state === "unsure") return {};
      host.activity.watches.delete(watch);
      if (mark.state === "begun") {
        job.begin(mark.index);
        open.watch = new InputWatch();
        host.activity.watches.add(open.watch);
        return {};
      }
      if (watch.openCalls > 0) {
        throw new AgentError({
          goal: `finish the item ${quote(mark.label)}`,
          found: "its function ended while one of its calls was still running",
          hint:
            'Add the missing await. The next run leaves the item out, until you decide with "agent jobs".',
          details: mark.state === "failed" ? mark.error : undefined,
        });
      }
      if (mark.state === "done") {
        job.finish(mark.index, "done");
        return {};
      }
      const isUnsure = watch.mayHaveSubmitted && !mark.mayRepeat;
      job.finish(mark.index, isUnsure ? "unsure" : "failed", secrets.redact(mark.error));
      // A failure to take the picture must not end the job.
      if (host.hasJournal && open.failures++ < MAX_PICTURED_FAILURES) {
        await keepEvidence(host).catch(() => {});
      }
      return { isUnsure };
    }),
});

export const jobTools = [jobItems, jobMark];
