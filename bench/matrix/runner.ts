/** Plays rounds of actions against one toolkit's form, on a virtual desktop, and judges each action. */
import { Deadline } from "../../core/deadline.ts";
import { AgentError, createAgent, type LibraryAgent } from "../../mod.ts";
import { allGrants } from "../../runtime/permissions.ts";
import { FormLost, type Report } from "./channel.ts";
import { startCpuLoad } from "./cpu-load.ts";
import { controlNamed, type Disturbance, isBySight, type ToolkitName } from "./form.ts";
import { type Action, isBeyondSight, randomRound, sweepRounds } from "./generator.ts";
import { launchForm, type RunningForm } from "./launch.ts";
import {
  type Expectation,
  expectationFor,
  initialState,
  judge,
  mismatchOf,
  type State,
  type Verdict,
} from "./oracle.ts";
import { perform } from "./perform.ts";
import type { Result } from "./results.ts";
import { listsAsFailing, PAGE, parseTable } from "./table.ts";

export interface Job {
  toolkit: ToolkitName;
  seed: number;
  /** The number of random actions, or "sweep" for the rounds that try every cell of the table. */
  actions: number | "sweep";
  /** Plays only these rounds, which are in rising order. */
  rounds?: number[];
  disturbances: Disturbance[];
  /** The share of the actions, from 0 to 1, that run while every core is busy. */
  load: number;
  /** The timeout of an action that should work. By default it is short, to keep a long run quick. */
  timeout?: number;
  /** A folder for a screenshot and a snapshot of the form at the start, and after each failure. */
  evidence?: string;
  /** The executable of a form that had to be compiled. */
  program?: string;
}

/** The timeouts of an action that should work, and of one that is expected to fail. */
const TIMEOUTS_MS = { byTree: { usual: 4000, short: 1200 }, bySight: { usual: 7000, short: 2500 } };
const LOAD_FACTOR = 3;
const MS_PER_CHARACTER = 30;
/** How long the model may take to get input that was reported as sent. Only a wrong action uses this up. */
const ARRIVAL_MS = 1000;

class Runner implements AsyncDisposable {
  loaded = false;
  readonly #table = parseTable(Deno.readTextFileSync(PAGE));

  constructor(
    private readonly job: Job,
    private readonly agent: LibraryAgent,
    private form: RunningForm,
  ) {}

  timeoutFor({ action, mayFail }: Expectation): number {
    const { toolkit, actions, timeout } = this.job;
    const bySight = isBySight(toolkit);
    // A sweep makes the table, so it does not go by the table.
    const isKnownToFail = actions === "sweep"
      ? bySight && isBeyondSight(controlNamed(action.control), action.verb)
      : listsAsFailing(this.#table, { toolkit, action });
    const { usual, short } = TIMEOUTS_MS[bySight ? "bySight" : "byTree"];
    const factor = this.loaded ? LOAD_FACTOR : 1;
    const base = mayFail || isKnownToFail ? short * factor : timeout ?? usual * factor;
    return base + action.value.length * MS_PER_CHARACTER;
  }

  /** Asks for the model until it is as expected. The window manager may still hold a click back. */
  async awaitModel(expectation: Expectation): Promise<Report> {
    const deadline = new Deadline(this.job.timeout ?? ARRIVAL_MS * (this.loaded ? LOAD_FACTOR : 1));
    while (true) {
      const isLast = deadline.remaining() === 0;
      const report = await this.form.channel.ask("report");
      if (isLast || !mismatchOf(expectation, report)) return report;
    }
  }

  async saveEvidence(name: string): Promise<void> {
    const { evidence, toolkit } = this.job;
    if (!evidence) return;
    const path = `${evidence}/${toolkit}-${name}`;
    await Deno.mkdir(evidence, { recursive: true });
    await Deno.writeFile(`${path}.png`, (await this.agent.screen.screenshot()).bytes);
    await Deno.writeTextFile(`${path}.txt`, await this.form.app.snapshot().catch(String));
  }

  /** Closes a menu or a drop-down that a failed action may have left open. */
  async pressEscape(): Promise<void> {
    try {
      await this.agent.keyboard.press("Escape", { timeout: TIMEOUTS_MS.byTree.short });
    } catch (error) {
      if (!(error instanceof AgentError)) throw error;
    }
  }

  /** Performs and judges one action. Without a state afterwards, the form had to be started again. */
  async step(before: State, action: Action): Promise<{ verdict: Verdict; ms: number; after?: State }> {
    const { channel, toolkit } = this.form;
    const expectation = expectationFor(before, action, isBySight(toolkit));
    const start = performance.now();
    let ms = 0;
    try {
      const outcome = await perform(this.agent, this.form, { action, timeout: this.timeoutFor(expectation) });
      ms = Math.round(performance.now() - start);
      await (outcome.ok ? this.awaitModel(expectation) : channel.ask("report"));
      // One more look catches what follows the expected input, such as a second press.
      const report = await channel.ask("report");
      const verdict = judge(expectation, outcome, report, isBySight(toolkit));
      return { verdict, ms, after: { ...expectation.after, report } };
    } catch (error) {
      if (!(error instanceof FormLost)) throw error;
      await this.form[Symbol.asyncDispose]();
      this.form = await launchForm(this.agent, this.job);
      return { verdict: { ending: "wrong", reason: error.message }, ms };
    }
  }

  /** A round ends at the first action that does not end right, since the form's state is then unknown. */
  async *play(round: number, actions: Action[]): AsyncGenerator<Result> {
    const { toolkit, seed } = this.job;
    const sweep = this.job.actions === "sweep";
    let state = initialState(await this.form.channel.ask("reset"));
    for (const [index, action] of actions.entries()) {
      const { verdict, ms, after } = await this.step(state, action);
      yield { toolkit, seed, sweep, round, step: index + 1, action, loaded: this.loaded, ms, ...verdict };
      if (!after || verdict.ending !== "right") {
        if (verdict.ending !== "refused") await this.saveEvidence(String(round));
        if (action.verb === "select" || action.verb === "menu") await this.pressEscape();
        return;
      }
      state = after;
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.form[Symbol.asyncDispose]();
  }
}

function* roundsOf(job: Job): Generator<[round: number, actions: Action[]]> {
  const sweep = job.actions === "sweep" ? sweepRounds(job.toolkit, job.seed) : undefined;
  const last = job.rounds?.at(-1) ?? sweep?.length ?? Infinity;
  for (let round = 1; round <= last; round++) {
    if (job.rounds && !job.rounds.includes(round)) continue;
    yield [round, sweep ? sweep[round - 1] ?? [] : randomRound(job.toolkit, { ...job, round })];
  }
}

export async function* runJob(job: Job): AsyncGenerator<Result> {
  // A menu action has no timeout of its own, and takes the agent's.
  const timeout = job.timeout ?? TIMEOUTS_MS.bySight.usual;
  const isLinux = Deno.build.os === "linux";
  await using agent = createAgent({
    permissions: { allow: allGrants() },
    yes: true,
    virtual: isLinux,
    timeout,
  });
  await using runner = new Runner(job, agent, await launchForm(agent, job));
  await using load = new AsyncDisposableStack();
  await runner.saveEvidence("start");
  const total = job.actions === "sweep" || job.rounds ? Infinity : job.actions;
  let count = 0;
  for (const [round, actions] of roundsOf(job)) {
    if (count >= total) return;
    if (!runner.loaded && (job.load === 1 || count >= total * (1 - job.load))) {
      // Under Wine, the process that started this one adds the load.
      if (isLinux) load.use(startCpuLoad());
      runner.loaded = true;
    }
    for await (const result of runner.play(round, actions.slice(0, total - count))) {
      count++;
      yield result;
    }
  }
}
