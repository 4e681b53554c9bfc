import type { FileEntry, GlobResult, RunResult, SearchResult } from "../tools/results.ts";
import type { CallTool, ToolArgs } from "../tools/signatures.ts";

export interface WalkOptions {
  /** Leaves out these files and folders. A pattern without a slash, such as `node_modules`, matches at any depth. */
  exclude?: string[];
  /** Leaves out `.git`, and what the `.gitignore` files of the folder and its repository name. */
  gitignore?: boolean;
  /** In milliseconds. */
  timeout?: number;
}

export interface SearchOptions extends WalkOptions {
  /** The file or folder to search; by default the working folder. */
  path?: string;
  /** Searches only these files. A pattern without a slash, such as `*.csv`, matches names at any depth. */
  glob?: string;
  ignoreCase?: boolean;
  /** The maximum number of matches; 1000 by default. */
  limit?: number;
}

export interface ReadTableOptions {
  /** The sheet of a workbook, by name or by index from 0. By default it is the first visible one with data. */
  sheet?: string | number;
  /** The encoding of a CSV or TSV file, such as "windows-1252", "gbk" or "utf-16". By default it is UTF-8. */
  encoding?: string;
  /** The character between the cells of a CSV file. By default it is found. */
  separator?: string;
  /** The number of the header's row, counted from 1. By default, a title above the header is skipped. */
  headerRow?: number;
  /** The locale in which a workbook's dates and numbers are shown, such as "de-DE". By default it is "en-US". */
  locale?: string;
}

export interface TransferOptions {
  /** Replaces a file that is at the target. A folder is never replaced. */
  overwrite?: boolean;
  /** In milliseconds. */
  timeout?: number;
}

/**
 * Files, under `--allow-read` and `--allow-write`. Relative paths start at the working folder, and a
 * link counts as what it leads to. One call reads or writes at most 64 MiB.
 */
export interface Files {
  /** Reads UTF-8 text without its BOM. Lines count from 1, and `endLine` is included. */
  readText(path: string, options?: { startLine?: number; endLine?: number }): Promise<string>;
  /**
   * Writes UTF-8 text, making the file's folders if needed. A file that has a BOM keeps it. With
   * `keepLineEnds`, a text with LF gets CRLF if the file has that.
   */
  writeText(
    path: string,
    text: string,
    options?: { append?: boolean; keepLineEnds?: boolean },
  ): Promise<void>;
  readBytes(path: string): Promise<Uint8Array>;
  /** Writes bytes, making the file's folders if needed. */
  writeBytes(path: string, bytes: Uint8Array, options?: { append?: boolean }): Promise<void>;
  /** Reads a CSV, TSV or XLSX file. Each row is an object of the texts that a spreadsheet shows, by header. */
  readTable(path: string, options?: ReadTableOptions): Promise<Record<string, string>[]>;
  /**
   * Writes objects as the rows of a `.csv`, `.tsv` or `.xlsx` file. Their keys are the header, unless `columns`
   * chooses and orders the keys. No text becomes a formula.
   */
  writeTable(path: string, rows: object[], options?: { columns?: string[] }): Promise<void>;
  /** Whether there is a file or a folder at the path. A link counts as what it leads to. */
  exists(path: string): Promise<boolean>;
  /**
   * Replaces an exact text, which must occur once unless `all` is set, and returns the number replaced.
   * The file keeps its line ends and its BOM.
   */
  edit(path: string, change: { oldText: string; newText: string; all?: boolean }): Promise<number>;
  /** A folder's entries in order of name; by default the working folder's. */
  list(path?: string): Promise<FileEntry[]>;
  /** The paths that match a pattern such as `reports/*.csv`. A wildcard matches no leading dot. */
  glob(pattern: string, options?: WalkOptions & { partial?: false }): Promise<string[]>;
  /** Gives the paths found so far where the other form fails: at the timeout, and at 100,000 paths. */
  glob(pattern: string, options: WalkOptions & { partial: true }): Promise<GlobResult>;
  /** Finds the lines that hold a text or match a RegExp. At the timeout it gives those found so far. */
  search(pattern: string | RegExp, options?: SearchOptions): Promise<SearchResult>;
  /** Makes a folder and its parents. It may exist already. */
  mkdir(path: string): Promise<void>;
  /** Copies a file or folder to the full path `to`. Links inside a folder stay links. */
  copy(from: string, to: string, options?: TransferOptions): Promise<void>;
  /** Moves a file, link or folder to the full path `to`. `from` must be readable and writable. */
  move(from: string, to: string, options?: TransferOptions): Promise<void>;
  /** Removes a file, a link (not its target) or an empty folder; with `recursive`, a full one. */
  remove(path: string, options?: { recursive?: boolean }): Promise<void>;
}

export interface RunOptions {
  /** The program's working folder. */
  cwd?: string;
  /** The text of the program's standard input, which is otherwise empty. */
  stdin?: string;
  /** In milliseconds. At the timeout the program and its children are killed, and the call fails. */
  timeout?: number;
}

export interface System {
  /**
   * Runs a program to its end, under `--allow-run`. No shell reads the arguments, and an exit code
   * other than 0 is a result, not an error.
   */
  run(command: string, args?: string[], options?: RunOptions): Promise<RunResult>;
  /** Reads an environment variable, under `--allow-env`. */
  env(name: string): Promise<string | undefined>;
  /**
   * Reads a password or key from an environment variable, under `--allow-env`, and fails if it is not set.
   * From then on the value is hidden in output, errors, snapshots and the journal, and no started program
   * inherits the variable.
   */
  secret(name: string): Promise<string>;
}

function patternArguments(
  pattern: string | RegExp,
): Pick<ToolArgs<"fs_search">, "pattern" | "regex" | "ignoreCase" | "unicode"> {
  if (!(pattern instanceof RegExp)) return { pattern };
  return {
    pattern: pattern.source,
    regex: true,
    ignoreCase: pattern.ignoreCase,
    unicode: /[uv]/.test(pattern.flags),
  };
}

/** A call's arguments travel as JSON, which would empty a cell of NaN, and drop a column of `undefined`. */
function asJsonRow(row: object): Record<string, unknown> {
  if (typeof row !== "object" || row === null || Array.isArray(row)) return row as never;
  const asJson = (value: unknown): unknown =>
    typeof value === "number" && !Number.isFinite(value) ? String(value) : value ?? null;
  return Object.fromEntries(Object.entries(row).map(([key, value]) => [key, asJson(value)]));
}

export function createFiles(call: CallTool): Files {
  return {
    readText: (path, options) => call("fs_read", { ...options, path }),
    writeText: (path, content, options) => call("fs_write", { ...options, path, content }),
    readBytes: (path) => call("fs_read_bytes", { path }),
    writeBytes: (path, content, options) => call("fs_write_bytes", { ...options, path, content }),
    readTable: (path, options) => call("fs_read_table", { ...options, path }),
    writeTable: (path, rows, options) =>
      call("fs_write_table", {
        ...options,
        path,
        rows: Array.isArray(rows) ? rows.map(asJsonRow) : rows,
      }),
    exists: (path) => call("fs_exists", { path }),
    edit: async (path, change) => (await call("fs_edit", { ...change, path })).replaced,
    list: (path) => call("fs_list", { path }),
    glob: ((pattern, options) => call("fs_glob", { ...options, pattern })) as Files["glob"],
    search: (pattern, options) => call("fs_search", { ...patternArguments(pattern), ...options }),
    mkdir: (path) => call("fs_mkdir", { path }),
    copy: (from, to, options) => call("fs_copy", { ...options, from, to }),
    move: (from, to, options) => call("fs_move", { ...options, from, to }),
    remove: (path, options) => call("fs_remove", { ...options, path }),
  };
}

export function createSystem(call: CallTool): System {
  return {
    run: (command, args, options) => call("shell_run", { ...options, command, args }),
    env: async (name) => await call("env_get", { name }) ?? undefined,
    secret: (name) => call("env_secret", { name }),
  };
}
