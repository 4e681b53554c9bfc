import { AgentError } from "./errors.ts";
import { quote } from "./text.ts";

/** One of the parts into which test files or a job's items are split. */
export interface Shard {
  /** Counts from 1. */
  index: number;
  count: number;
}

export function parseShard(text: string): Shard {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  const hint = index === 0
    ? "Shards count from 1, so add 1 to an index such as JOB_COMPLETION_INDEX."
    : "Write I/N with I from 1 to N, such as 2/4.";
  throw new AgentError({
    goal: "use --shard",
    found: `${quote(text)} is no shard`,
    hint,
    code: "usage",
  });
}
