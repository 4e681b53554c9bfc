/** The results of tools that the script API hands on as they are. This file holds types only. */
import type { Rect } from "../core/geometry.ts";

/** A picture, with the place on the screen that it shows. */
export interface Screenshot extends Rect {
  bytes: Uint8Array;
  format: "png" | "jpeg";
  /** Pixels of the picture for each pixel of the screen. */
  scale: number;
  /** Whether programs that are not granted were greyed out of it. */
  masked: boolean;
  /** With the option `marks`, one line for each ref that is drawn. */
  marks?: string;
  /** The picture shows only a region that was asked for. */
  enlarged?: true;
  /** Set in the task of a model that gives points in thousandths of the picture, and not in its pixels. */
  points?: "thousandths";
}

export interface WindowSummary {
  app: string;
  /** Every name that `agent.app` and `--allow-app` know its program by. */
  names: string[];
  pid: number;
  title: string;
  bounds: Rect;
  active: boolean;
  minimized: boolean;
  modal: boolean;
}

export interface FileEntry {
  name: string;
  type: "file" | "folder" | "link" | "other";
  /** In bytes. */
  size: number;
  /** The time of the last change, in ISO 8601. */
  modified: string | null;
}

export interface SearchMatch {
  path: string;
  /** Counted from 1. */
  line: number;
  /** The line, cut at 500 characters. */
  text: string;
}

export interface SearchResult {
  matches: SearchMatch[];
  /** Whether there may be more matches, because of `limit` or the timeout. */
  truncated: boolean;
  /** Set if the timeout ended the search. */
  timedOut?: true;
  /** How many entries were left out: not text, too large, unreadable, outside the grants, or oddly named. */
  skipped: number;
}

export interface GlobResult {
  paths: string[];
  /** Whether there may be more paths, because of the limit of 100,000 or the timeout. */
  truncated: boolean;
  /** Set if the timeout ended the listing. */
  timedOut?: true;
  /** How many folders could not be read, and how many names are not UTF-8. */
  skipped: number;
}

export interface RunResult {
  code: number;
  /** The signal that ended the program, if one did. */
  signal: string | null;
  stdout: string;
  stderr: string;
  /** Whether an output was cut at 8 MiB. */
  truncated: boolean;
}

/** The outcome of a task. Only `answer` comes from the model; Deskhand itself recorded the rest. */
export interface TaskResult {
  status: "done" | "gave_up" | "out_of_turns" | "out_of_tokens" | "stuck";
  answer: string;
  /** One `[ACTION]` or `[DRY-RUN]` line for each change. */
  actions: string[];
  /** What the file tools changed. What a command or a program wrote is not known. */
  files: string[];
  failedCalls: number;
  modelCalls: number;
  tokens: { input: number; output: number; cached: number };
  /** In dollars, as an estimate. It is missing if the model's prices are not known. */
  cost?: number;
  ms: number;
  /** The run's id in the journal. */
  run: string;
}

/** One piece of an answer: `text`, or base64 `data` with its `mimeType`, or a resource. */
export interface PluginContent {
  type: string;
  text?: string;
  data?: string;
  mimeType?: string;
  [key: string]: unknown;
}

export interface PluginResult<Data = unknown> {
  /** The text pieces of `content`, joined by line ends. */
  text: string;
  content: PluginContent[];
  /** The structured result, if the tool gives one. */
  data?: Data;
}

export interface PluginTool {
  name: string;
  description: string;
  /** The arguments, as JSON Schema. */
  inputSchema: object;
  /** The tool changes nothing, so it runs in a dry run too. */
  readOnly: boolean;
}

export interface PluginResource {
  uri: string;
  name: string;
  description?: string;
  mimeType?: string;
}

export interface PluginResourceContents {
  /** The text pieces of `contents`, joined by line ends. */
  text: string;
  /** A `blob` is base64. */
  contents: { uri: string; mimeType?: string; text?: string; blob?: string }[];
}

export interface PluginPrompt {
  name: string;
  description?: string;
  arguments?: { name: string; description?: string; required?: boolean }[];
}

export interface PluginMessages {
  /** The texts of `messages`, joined by line ends. */
  text: string;
  messages: { role: "user" | "assistant"; content: PluginContent }[];
}

/** What OCR read. A confidence goes from 0 to 100, and below 80 is doubtful. */
export interface OcrText {
  text: string;
  /** The lowest confidence of any phrase. It is missing if nothing was read. */
  confidence?: number;
  phrases: { text: string; confidence: number; bounds: Rect }[];
}
