/** Answers the calls of a resumed script from the journal, with their true results or not at all. */
import { AgentError, headlineOf } from "../../core/errors.ts";
import { stringify } from "../../core/messages.ts";
import { fitsParts, printable } from "../../core/text.ts";
import { isCalled } from "../../core/tool.ts";
import { unknownResult } from "../../core/unknown.ts";
import { isDone, type RecordedStep } from "../../runtime/journal/runs.ts";
import { digest } from "../../runtime/journal/steps.ts";
import { HIDDEN, holdsMask, mapTexts, textOfBytes } from "../../runtime/masks.ts";
import type { Session } from "../../session/session.ts";
import type { ToolHost } from "../../tools/host.ts";
import { callParts, partsOf } from "../../tools/parts.ts";
import { findBuiltInTool } from "../../tools/table.ts";
import type { Resumption } from "./resume.ts";

type Redact = (text: string) => string;

/** Whether `text` could be what the journal has masked. A mask of an unknown value stands for part of one line. */
function fitsMasked(masked: string, text: string, redact: Redact): boolean {
  const redacted = redact(text);
  if (redacted === masked) return true;
  const [maskedLines, lines] = [masked, redacted].map((whole) => whole.split("\n"));
  return maskedLines.length === lines.length &&
    maskedLines.every((line, index) => fitsParts(line.split(HIDDEN), lines[index]));
}

const NO_FIT = Symbol("no fit");

/** The recorded data with each masked text taken from `fresh`, or `NO_FIT` if one of those differs there. */
function fillMasks(recorded: unknown, fresh: unknown, redact: Redact): unknown {
  if (!holdsMask(recorded)) return recorded;
  if (typeof recorded === "string" || recorded instanceof Uint8Array) {
    const [masked, text] = [recorded, fresh].map((value) =>
      value instanceof Uint8Array ? textOfBytes(value) : value
    );
    return typeof text === "string" && fitsMasked(masked as string, text, redact) ? fresh : NO_FIT;
  }
  const fields = Object.entries(recorded as object)
    .map(([key, value]) => [key, fillMasks(value, Object(fresh)[key], redact)]);
  if (fields.some(([, value]) => value === NO_FIT)) return NO_FIT;
  return Array.isArray(recorded) ? fields.map(([, value]) => value) : Object.fromEntries(fields);
}

/** The result of an action, in which each part that the journal lacks is marked as unknown. */
function knownPartsOf({ summary, tool, step: { kept } }: RecordedStep): unknown {
  const unknown = unknownResult(summary ?? tool);
  if (!kept) return unknown;
  const { result } = kept;
  if (!holdsMask(result)) return result;
  if (Object.getPrototypeOf(result) !== Object.prototype) return unknown;
  return Object.fromEntries(
    Object.entries(result as object).map(([key, value]) => [key, holdsMask(value) ? unknown : value]),
  );
}

/** The script API of version 0.1.0 did not send these arguments with the same calls on the desktop. */
const NEWER_ARGUMENTS = ["exact", "pointer"];

function isSameCall(recorded: RecordedStep, name: string, args: object, redact: Redact): boolean {
  if (hasSameArguments(recorded, name, args, redact)) return true;
  if (findBuiltInTool(name)?.surface !== "desktop") return false;
  const older = JSON.stringify(args, (key, value) => NEWER_ARGUMENTS.includes(key) ? undefined : value);
  return hasSameArguments(recorded, name, JSON.parse(older), redact);
}

function hasSameArguments(recorded: RecordedStep, name: string, args: object, redact: Redact): boolean {
  const { tool, step } = recorded;
  if (tool !== name) return false;
  // The journal keeps neither very large arguments nor the text for a field that was not found.
  if (!step.arguments) return true;
  if (!isDone(recorded) && findBuiltInTool(tool)?.secretArgs !== undefined) return true;
  const unmasked = fillMasks(step.arguments, args, redact);
  return unmasked !== NO_FIT && stringify(unmasked) === stringify(args);
}

/**
 * Returns the `callByName` for a script that is run again from its start. It answers the finished steps from
 * the journal, and passes all other calls to the session.
 */
export function createResumingCall(
  session: ToolHost & Pick<Session, "stop" | "recorder">,
  resumption: Resumption,
): ToolHost["callByName"] {
  const { run, reread } = resumption;
  const remaining = [...resumption.steps];
  const open = [...resumption.open];
  const redact: Redact = (text) => session.recorder?.redact(text) ?? session.secrets.redact(text);
  const describeCall = (tool: string, args: unknown): string => {
    const { secretArgs = [], maskForJournal = <T>(data: T): T => data } = findBuiltInTool(tool) ?? {};
    const publicArgs = Object.entries(Object(args)).filter(([key]) => !secretArgs.includes(key));
    const json = stringify(mapTexts(maskForJournal(Object.fromEntries(publicArgs)), redact));
    return `${tool} ${printable(json).slice(0, 300)}`;
  };
  const refuse = (found: string, hint = "Start it anew."): never => {
    const error = new AgentError({ goal: `resume run ${run.id}`, found, hint });
    // The session is stopped too, so that the script cannot catch the error and go on.
    session.stop(error);
    throw error;
  };
  const callByName: ToolHost["callByName"] = async (name, args, options) => {
    const callSession = (): Promise<unknown> => session.callByName(name, args, options);
    if (!remaining.length) return await callSession();
    const tool = (await session.tools(name)).find((tool) => isCalled(tool, name));
    if (tool?.privateResult) return await callSession();
    // The journal has a step for each part of a call, and none for the whole.
    const parts = partsOf(tool, args);
    if (parts) {
      const pause = { pauseMs: session.waits.effectOfEnter, signal: options?.signal };
      return await callParts(parts, (part) => callByName(name, part, options), pause);
    }
    const [next] = remaining;
    // Calls that ran concurrently may come in another order this time.
    const nextEndedAt = Date.parse(next.started) + (next.durationMs ?? 0);
    const isThisCall = (step: RecordedStep): boolean => isSameCall(step, tool?.name ?? name, args, redact);
    const index = remaining.findIndex((step) =>
      (step === next || Date.parse(step.started) < nextEndedAt - 1) && isThisCall(step)
    );
    if (index < 0) {
      const openIndex = open.findIndex((step) => step.id < next.id && isThisCall(step));
      if (openIndex < 0) {
        const expected = describeCall(next.tool, next.step.arguments);
        const actual = describeCall(name, args);
        return refuse(`the script takes another path. Its next step was ${expected}, and is now ${actual}`);
      }
      open.splice(openIndex, 1);
      return await callSession();
    }
    const [recalled] = remaining.splice(index, 1);
    const { kept, resultDigest, change, code, acted, failure } = recalled.step;
    if (!isDone(recalled)) throw new AgentError({ found: recalled.error ?? "It failed.", ...failure, code });
    if (!kept && tool?.startsApp) return tool.dryRunResult?.(args);
    if (change || acted || kept && !holdsMask(kept)) return knownPartsOf(recalled);

    // A read whose result was masked or too large is made again, and must give the same.
    const read = session.callByName(name, args, { ...options, origin: "observer" });
    if (reread) return await read;
    const hint = "Put back what it read, or add --reread to go on with what is there now.";
    const lost = `the journal does not have the whole result of ${describeCall(name, args)}`;
    const fresh = await read.catch((error) => refuse(`${lost}, which now fails: ${headlineOf(error)}`, hint));
    const masked = { result: mapTexts(tool?.maskForJournal?.(fresh) ?? fresh, redact) };
    if (!kept && resultDigest === digest(stringify(masked))) return fresh;
    const result = kept ? fillMasks(kept.result, fresh, redact) : NO_FIT;
    return result === NO_FIT ? refuse(`${lost}, which may read differently now`, hint) : result;
  };
  return callByName;
}
