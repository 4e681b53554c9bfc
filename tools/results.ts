/** The results of tools that the script API hands on as they are. This file holds types only. */
import type { Rect } from "../core/geometry.ts";

/** An image, together with the rectangle of the screen that it shows. */
export interface Screenshot extends Rect {
  /** The content of the image file. */
  bytes: Uint8Array;
  /** The format of `bytes`. */
  format: "png" | "jpeg";
  /** The number of image pixels for each screen pixel. It is 1 unless the image was enlarged or shrunk. */
  scale: number;
  /** Whether programs for which the run has no permission were greyed out. */
  masked: boolean;
  /** One line for each control that is outlined, with its ref. It is set only with the option `marks`. */
  marks?: string;
  /** Set if the image shows only the `region` that was requested. */
  enlarged?: true;
  /** Set only in the task of a model that expresses points in thousandths of the image instead of pixels. */
  points?: "thousandths";
}

/** One window in the result of {@link Agent.windows}. */
export interface WindowSummary {
  /** The main name of the window's program. */
  app: string;
  /** All the names of the program that {@link Agent.app} and `--allow-app` accept. */
  names: string[];
  /** The id of the process that owns the window. */
  pid: number;
  /** The window's title. */
  title: string;
  /** The position and the size of the window's content on the screen. */
  bounds: Rect;
  /** Whether the window receives the keyboard input. */
  active: boolean;
  /** Whether the window is minimised. */
  minimized: boolean;
  /** Whether the window is a modal dialog. */
  modal: boolean;
}

/** One entry in the result of {@link Files.list}. */
export interface FileEntry {
  /** The entry's name, without its folder. */
  name: string;
  /** The kind of entry. A symbolic link is a `"link"`, whatever it points to. */
  type: "file" | "folder" | "link" | "other";
  /** The size in bytes. */
  size: number;
  /** The time of the last change in ISO 8601 format, or `null` if the system does not report it. */
  modified: string | null;
}

/** One line that {@link Files.search} has found. */
export interface SearchMatch {
  /** The path of the file, starting with the path that was searched. */
  path: string;
  /** The number of the line, counted from 1. */
  line: number;
  /** The text of the line, cut at 500 characters. */
  text: string;
}

/** The result of {@link Files.search}. */
export interface SearchResult {
  /** The lines that match. */
  matches: SearchMatch[];
  /** Whether there may be more matches, because the search reached `limit` or the timeout. */
  truncated: boolean;
  /** Set if the timeout ended the search. */
  timedOut?: true;
  /**
   * The number of entries that were skipped because they are not text, are too large, cannot be read, are not
   * permitted, or have a name that is not UTF-8.
   */
  skipped: number;
}

/** The result of {@link Files.glob} with `partial: true`. */
export interface GlobResult {
  /** The matching paths that were found. */
  paths: string[];
  /** Whether there may be more paths, because the call reached 100,000 paths or the timeout. */
  truncated: boolean;
  /** Set if the timeout ended the listing. */
  timedOut?: true;
  /** The number of folders that could not be read and of names that are not UTF-8. */
  skipped: number;
}

/** The result of {@link System.run}. */
export interface RunResult {
  /** The program's exit code. */
  code: number;
  /** The name of the signal that ended the program, or `null` if it exited by itself. */
  signal: string | null;
  /** The text that the program wrote to its standard output. */
  stdout: string;
  /** The text that the program wrote to its standard error. */
  stderr: string;
  /** Whether `stdout` or `stderr` was cut at 8 MiB. */
  truncated: boolean;
}

/** The outcome of a model's task. The model writes `answer`, and Deskhand records the other fields. */
export interface TaskResult {
  /** How the task ended. {@link Tasks.do} returns only `"done"`, and throws in the other cases. */
  status: "done" | "gave_up" | "out_of_turns" | "out_of_tokens" | "stuck";
  /** The model's final message. */
  answer: string;
  /** One `[ACTION]` or `[DRY-RUN]` line for each change. */
  actions: string[];
  /** The paths that the file tools changed. Files that a command or a program wrote are not included. */
  files: string[];
  /** The number of tool calls that failed. */
  failedCalls: number;
  /** The number of requests to the model. */
  modelCalls: number;
  /** The numbers of input tokens, output tokens, and input tokens that came from the provider's cache. */
  tokens: { input: number; output: number; cached: number };
  /** The estimated cost in dollars. It is missing if the model's prices are not known. */
  cost?: number;
  /** The duration of the task in milliseconds. */
  ms: number;
  /** The id of the run in the journal. */
  run: string;
}

/**
 * One part of a plugin's answer, as MCP defines it. A part may have further fields, depending on its type.
 */
export interface PluginContent {
  /** The kind of part, such as `"text"`, `"image"` or `"resource"`. */
  type: string;
  /** The text of a text part. */
  text?: string;
  /** The content of an image or audio part, in base64. */
  data?: string;
  /** The media type of `data`. */
  mimeType?: string;
  [key: string]: unknown;
}

/** The result of {@link PluginHandle.call}. */
export interface PluginResult<Data = unknown> {
  /** The text parts of `content`, joined by line breaks. */
  text: string;
  /** All the parts of the tool's answer. */
  content: PluginContent[];
  /** The structured result, if the tool returns one. */
  data?: Data;
}

/** One tool in the result of {@link PluginHandle.tools}. */
export interface PluginTool {
  /** The name to pass to {@link PluginHandle.call}. */
  name: string;
  /** The plugin's description of the tool. */
  description: string;
  /** The JSON Schema of the tool's arguments. */
  inputSchema: object;
  /** Whether the plugin says that the tool changes nothing. Such a tool also runs in a dry run. */
  readOnly: boolean;
}

/** One resource in the result of {@link PluginHandle.resources}. */
export interface PluginResource {
  /** The address to pass to {@link PluginHandle.readResource}. */
  uri: string;
  /** The resource's name. */
  name: string;
  /** The plugin's description of the resource. */
  description?: string;
  /** The media type of the resource's content. */
  mimeType?: string;
}

/** The result of {@link PluginHandle.readResource}. */
export interface PluginResourceContents {
  /** The text parts of `contents`, joined by line breaks. */
  text: string;
  /** The parts of the resource. Each part has either a `text` or a `blob` in base64. */
  contents: { uri: string; mimeType?: string; text?: string; blob?: string }[];
}

/** One template in the result of {@link PluginHandle.prompts}. */
export interface PluginPrompt {
  /** The name to pass to {@link PluginHandle.prompt}. */
  name: string;
  /** The plugin's description of the template. */
  description?: string;
  /** The arguments that the template accepts. */
  arguments?: { name: string; description?: string; required?: boolean }[];
}

/** The result of {@link PluginHandle.prompt}. */
export interface PluginMessages {
  /** The texts of `messages`, joined by line breaks. */
  text: string;
  /** The messages of the filled-in template, in order. */
  messages: { role: "user" | "assistant"; content: PluginContent }[];
}

/** The text that OCR has read. A confidence ranges from 0 to 100, and a reading below 80 is doubtful. */
export interface OcrText {
  /** All the text, line by line. */
  text: string;
  /** The lowest confidence of any phrase. It is missing if no text was found. */
  confidence?: number;
  /** The phrases in reading order, each with its confidence and its rectangle on the screen. */
  phrases: { text: string; confidence: number; bounds: Rect }[];
}
