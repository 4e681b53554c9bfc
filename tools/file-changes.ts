/** The tools that write, edit, copy, move and remove files. */
import { dirname } from "node:path";
import { z } from "zod";
import { unifiedDiff } from "../core/diff.ts";
import { explained, Problem } from "../core/errors.ts";
import { replaceText, withLineEndsOf } from "../core/lines.ts";
import { entryInfo, isInside, realPath } from "../core/paths.ts";
import { NotYet } from "../core/retry.ts";
import type { Risk } from "../core/risk.ts";
import { quote } from "../core/text.ts";
import type { Plan } from "../core/tool.ts";
import { missingFolders, readRealFolder, readRealStart, readRealText, withoutBom } from "../runtime/disk.ts";
import {
  ChangedMeanwhile,
  type Destination,
  destinationAt,
  FileChanger,
  isSameFile,
} from "../runtime/files/changer.ts";
import { MAX_CONTENT_BYTES, MIB } from "../runtime/limits.ts";
import { bytes } from "./bytes.ts";
import { timeout } from "./timeout.ts";
import { type FileCall, fileTool } from "./tool.ts";

/** Quotes a path for a summary, where a path is never cut short. */
function quotePath(path: string): string {
  return quote(path, Infinity);
}

/** A plan whose failure is explained with its summary as the goal. */
function filePlan<Result>(
  call: FileCall,
  facts: Omit<Plan<Result>, "run">,
  change: (files: FileChanger) => Promise<Result>,
): Plan<Result> {
  const run = (): Promise<Result | NotYet> =>
    change(new FileChanger(call.undoLog, call.deadline)).catch((error) => {
      if (error instanceof ChangedMeanwhile) return new NotYet(error.found, { hint: error.hint });
      throw error;
    });
  return { ...facts, atomic: true, run: () => explained(facts.summary, run) };
}

/**
 * Makes the plan. If that fails only because a dry run skipped an earlier change, gives an unchecked plan.
 */
async function planOrUnchecked<Result>(
  call: FileCall,
  { summary, touches, source = touches[0] }: { summary: string; touches: string[]; source?: string },
  plan: () => Plan<Result> | Promise<Plan<Result>>,
): Promise<Plan<Result>> {
  try {
    return await plan();
  } catch (error) {
    if (![source, ...touches].some((path) => call.createdFiles.wouldDiffer(path))) throw error;
    return { summary, touches, unchecked: true, run: () => Promise.reject(error) };
  }
}

/** Returns `risk`, unless the run itself created all that is at `path`. Losing that needs no yes. */
export async function riskOfLosing(path: string, call: FileCall, risk: Risk): Promise<Risk | undefined> {
  return await call.createdFiles.owns(path, call.deadline.signal) ? undefined : risk;
}

export const OVERWRITE_RISK: Risk = { classes: ["overwrite"], reason: "that overwrites a file" };

/** Makes the folder if it is missing, and runs `work`. The new folders count as the run's. */
async function inFolder(
  folder: string,
  { call, files }: { call: FileCall; files: FileChanger },
  work?: () => Promise<void>,
): Promise<void> {
  const missing = missingFolders(folder);
  await files.inFolder(folder, work);
  for (const path of missing) call.createdFiles.claimEntry(path);
}

/**
 * Runs `work`, which writes to `path`. If the path was free or the run had created it, it counts as the
 * run's.
 */
async function writeAndClaim(
  path: string,
  { call, files }: { call: FileCall; files: FileChanger },
  work: () => Promise<void>,
): Promise<void> {
  const belongsToRun = await call.createdFiles.owns(path, call.deadline.signal);
  await inFolder(dirname(path), { call, files }, work);
  if (belongsToRun) await call.createdFiles.claim(path);
}

/** So much of a file's start shows its BOM and its line ends. */
const STYLE_SAMPLE_BYTES = 64 * 1024;
const BOM = "\uFEFF";

interface WriteArguments {
  path: string;
  content: Uint8Array | string;
  append: boolean;
  keepLineEnds?: boolean;
}

function bytesToWrite(
  { content, append, keepLineEnds }: WriteArguments,
  { path, info }: Destination,
  call: FileCall,
): Uint8Array {
  if (typeof content !== "string") return content;
  const sample = info && (keepLineEnds || !append) ? readRealStart(path, STYLE_SAMPLE_BYTES) : "";
  const lines = keepLineEnds ? withLineEndsOf(sample, content) : content;
  if (lines !== content) {
    call.remark({ text: 'The file keeps its CRLF line ends. To write LF, add "keepLineEnds": false.' });
  }
  const keepsBom = !append && sample.startsWith(BOM) && !content.startsWith(BOM);
  return new TextEncoder().encode(keepsBom ? BOM + lines : lines);
}

async function diffOfWrite(
  { content, append }: WriteArguments,
  { path, info }: Destination,
  call: FileCall,
): Promise<string | undefined> {
  if (typeof content !== "string" || Math.max(content.length, info?.size ?? 0) > MIB) return undefined;
  if (info && !call.permissions.allowsReal("read", path)) return undefined;
  // A file that is no text has no diff.
  const before = info ? await Promise.try(() => withoutBom(readRealText(path))).catch(() => undefined) : "";
  if (before === undefined) return undefined;
  const withLf = (text: string): string => text.replaceAll("\r\n", "\n");
  return await unifiedDiff(withLf(before), withLf(append ? before + content : content));
}

export function planWrite(args: WriteArguments, call: FileCall): Promise<Plan<void>> {
  const { path, append } = args;
  return explained(`write ${quote(path)}`, async () => {
    const real = await call.permissions.path("write", path);
    const destination = destinationAt(real);
    const { info } = destination;
    if (info && !info.isFile) {
      throw new Problem(info.isDirectory ? "it is a folder" : "it is not a regular file");
    }
    const content = bytesToWrite(args, destination, call);
    if (content.length > MAX_CONTENT_BYTES) {
      throw new Problem(
        `the content is over the limit of ${MAX_CONTENT_BYTES / MIB} MiB`,
        "Append it in parts.",
      );
    }
    let verb = "create";
    if (info) verb = append ? "append to" : "overwrite";
    const summary = `${verb} ${quotePath(real)} with ${content.length} bytes`;
    const risk = append ? undefined : await riskOfLosing(real, call, OVERWRITE_RISK);
    return filePlan(
      call,
      { summary, risk, touches: [real], diff: () => diffOfWrite(args, destination, call) },
      (files) =>
        writeAndClaim(
          real,
          { call, files },
          () => append ? files.append(real, content) : files.write(destination, content),
        ),
    );
  });
}

const append = z.boolean().default(false).describe("add to the end");

const write = fileTool.change({
  name: "fs_write",
  needs: ["write"],
  description: "Write a text file, making its folders.",
  argsForSmallModels: [],
  input: z.strictObject({
    path: z.string().describe("the file"),
    content: z.string().describe("its text"),
    append,
    keepLineEnds: z.boolean().optional(),
  }),
  // A model does not see which line ends a file has.
  modelArgs: { keepLineEnds: true },
  plan: planWrite,
});

const writeBytes = fileTool.change({
  name: "fs_write_bytes",
  needs: ["write"],
  description: "Write bytes to a file, making its folders if needed.",
  unlisted: true,
  input: z.strictObject({ path: z.string(), content: bytes, append }),
  plan: planWrite,
});

const edit = fileTool.change({
  name: "fs_edit",
  needs: ["write"],
  description: "Replace an exact text in a file.",
  argsForSmallModels: [],
  input: z.strictObject({
    path: z.string().describe("the file"),
    oldText: z.string().min(1).describe("must occur once, unless all"),
    newText: z.string().describe("its replacement"),
    all: z.boolean().default(false).describe("every occurrence"),
  }),
  dryRunResult: () => ({ replaced: 1 }),
  plan: ({ path, all, ...change }, call) =>
    explained(`edit ${quote(path)}`, async () => {
      const real = await call.permissions.path("write", await call.permissions.path("read", path));
      const quotedOld = quote(change.oldText, 60);
      const facts = {
        summary: `replace ${quotedOld} with ${quote(change.newText, 60)} in ${quotePath(real)}`,
        touches: [real],
      };
      return await planOrUnchecked(call, facts, () => {
        const destination = destinationAt(real);
        const before = readRealText(real);
        const { text, count } = replaceText(before, change);
        if (count === 0) {
          throw new Problem(`${quotedOld} is not in it`, "Give the text exactly, with its spaces.");
        }
        if (count > 1 && !all) {
          throw new Problem(`${quotedOld} occurs ${count} times`, 'Give more of the text, or set "all".');
        }
        return filePlan<{ replaced: number; diff?: string }>(call, {
          ...facts,
          expectedResult: { replaced: count },
          diff: () => unifiedDiff(before, text),
        }, async (files) => {
          await writeAndClaim(real, { call, files }, () =>
            files.write(destination, new TextEncoder().encode(text)));
          return { replaced: count, diff: await unifiedDiff(before, text) };
        });
      });
    }),
});

const mkdir = fileTool.change({
  name: "fs_mkdir",
  needs: ["write"],
  description: "Make a folder and its parents. It may exist already.",
  unlisted: true,
  input: z.strictObject({ path: z.string() }),
  plan: ({ path }, call) =>
    explained(`make the folder ${quote(path)}`, async () => {
      const real = await call.permissions.path("write", path);
      const makesFolder = entryInfo(real) ? undefined : real;
      return filePlan(call, { summary: `make the folder ${quotePath(real)}`, makesFolder }, (files) =>
        inFolder(real, { call, files }));
    }),
});

function leadsTo(link: string, path: string): boolean {
  const passed: string[] = [];
  try {
    passed.push(realPath(link, link, (other) => passed.push(other)));
  } catch {
    // Links that form a loop lead to no file.
  }
  return passed.includes(path);
}

/**
 * Throws unless `from` may be copied or moved to `to`, and returns what the summary must add about the target.
 * Only a file is ever replaced, never a folder, so nothing is written through the links inside a folder.
 */
function checkTarget(from: string, { path: to, info: target }: Destination, overwrite: boolean): string {
  const source = Deno.lstatSync(from);
  if (isInside(to, from)) throw new Problem("the target is the source or lies inside it");
  if (!target) return "";
  if (source.isDirectory || target.isDirectory) {
    throw new Problem("the target exists, and folders are not merged", "Name the full new path.");
  }
  if (source.isSymlink && leadsTo(from, to)) throw new Problem("the source is a link to the target");
  if (!overwrite) throw new Problem("the target exists", 'Set "overwrite" to replace it.');
  return ", replacing it";
}

const transfer = z.strictObject({
  from: z.string().describe("the path"),
  to: z.string().describe("the full new path"),
  overwrite: z.boolean().default(false).describe("replace what is there"),
  timeout,
});

const copy = fileTool.change({
  name: "fs_copy",
  needs: ["write"],
  description: "Copy a file or a folder.",
  unlisted: true,
  input: transfer,
  plan: (args, call) =>
    explained(`copy ${quote(args.from)} to ${quote(args.to)}`, async () => {
      const { permissions } = call;
      const from = await permissions.tree("read", await permissions.path("read", args.from));
      const to = await permissions.tree("write", await permissions.path("write", args.to));
      const facts = { summary: `copy ${quotePath(from)} to ${quotePath(to)}`, touches: [to] };
      return await planOrUnchecked(call, { ...facts, source: from }, async () => {
        const destination = destinationAt(to);
        if (isSameFile(Deno.lstatSync(from), destination.info)) {
          throw new Problem("the two are hard links to one file");
        }
        if (destination.info && !destination.info.isFile && !destination.info.isDirectory) {
          throw new Problem("the target is not a regular file");
        }
        const summary = facts.summary + checkTarget(from, destination, args.overwrite);
        const risk = await riskOfLosing(to, call, OVERWRITE_RISK);
        return filePlan(call, { ...facts, summary, risk }, (files) =>
          writeAndClaim(to, { call, files }, () =>
            files.copy(from, destination)));
      });
    }),
});

const move = fileTool.change({
  name: "fs_move",
  needs: ["write"],
  description: "Move or rename a file or a folder.",
  argsForSmallModels: [],
  input: transfer,
  plan: (args, call) =>
    explained(`move ${quote(args.from)} to ${quote(args.to)}`, async () => {
      const { permissions } = call;
      // Moving can bring a file to where it may be read, so a move also needs a read grant.
      const from = await permissions.tree("read", await permissions.tree("write", args.from));
      const to = await permissions.tree("write", args.to);
      const facts = { summary: `move ${quotePath(from)} to ${quotePath(to)}`, touches: [from, to] };
      return await planOrUnchecked(call, facts, async () => {
        const destination = destinationAt(to);
        const summary = facts.summary + checkTarget(from, destination, args.overwrite);
        const risk = await riskOfLosing(to, call, OVERWRITE_RISK);
        return filePlan(call, { ...facts, summary, risk }, (files) =>
          inFolder(dirname(to), { call, files }, () =>
            files.move(from, destination)));
      });
    }),
});

const remove = fileTool.change({
  name: "fs_remove",
  needs: ["write"],
  description: "Remove a file, a link or a folder.",
  input: z.strictObject({
    path: z.string().describe("the path"),
    recursive: z.boolean().default(false).describe("with its content"),
  }),
  plan: ({ path, recursive }, call) =>
    explained(`remove ${quote(path)}`, async () => {
      const entry = await call.permissions.tree("write", path);
      const facts = { summary: `remove ${quotePath(entry)}`, touches: [entry] };
      return await planOrUnchecked(call, facts, async () => {
        const { isDirectory } = Deno.lstatSync(entry);
        const hasEntries = isDirectory &&
          Object.values(readRealFolder(entry)).some(({ length }) => length > 0);
        if (hasEntries && !recursive) throw new Problem("the folder is not empty", 'Set "recursive".');
        const summary = facts.summary + (hasEntries ? " and all in it" : "");
        const risk = await riskOfLosing(entry, call, {
          classes: ["delete"],
          reason: `that deletes a ${isDirectory ? "folder" : "file"}`,
        });
        return filePlan(call, { ...facts, summary, risk }, (files) => files.remove(entry));
      });
    }),
});

export const fileChangeTools = [write, writeBytes, edit, mkdir, copy, move, remove];
