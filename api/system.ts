import type { FileEntry, GlobResult, RunResult, SearchResult } from "../tools/results.ts";
import type { CallTool, ToolArgs } from "../tools/signatures.ts";

/** The options of the methods that go through a folder tree. */
export interface WalkOptions {
  /**
   * Glob patterns of files and folders to leave out. A pattern without a slash, such as `node_modules`,
   * matches at any depth. By default nothing is excluded.
   */
  exclude?: string[];
  /**
   * Leaves out `.git` and everything that the `.gitignore` files of the folder and its repository ignore. The
   * default is `false`.
   */
  gitignore?: boolean;
  /** The time limit in milliseconds. The default is the run's `--timeout`, or else 15000. */
  timeout?: number;
}

/** The options of {@link Files.glob} for a complete list. */
export interface GlobOptions extends WalkOptions {
  /** Whether an incomplete list is acceptable. The default is `false`. */
  partial?: false;
}

/** The options of {@link Files.glob} for a list that may be incomplete. */
export interface PartialGlobOptions extends WalkOptions {
  /** Accepts an incomplete list, and changes the type of the result. */
  partial: true;
}

/** The options of {@link Files.search}. */
export interface SearchOptions extends WalkOptions {
  /** The file or folder to search. The default is the working folder. */
  path?: string;
  /**
   * Searches only the files that match this pattern. A pattern without a slash, such as `*.csv`, matches
   * names at any depth. By default all files are searched.
   */
  glob?: string;
  /**
   * Ignores the difference between upper and lower case. The default is `false` for a string, and the `i`
   * flag for a RegExp.
   */
  ignoreCase?: boolean;
  /** The maximum number of matches. The default is 1000. */
  limit?: number;
}

/** The options of {@link Files.readText}. */
export interface ReadTextOptions {
  /** The first line to return, counted from 1. The default is 1. */
  startLine?: number;
  /** The last line to return, which is included. The default is the last line of the file. */
  endLine?: number;
}

/** The options of {@link Files.writeBytes}. */
export interface WriteOptions {
  /** Adds the content to the end of the file instead of replacing the file. The default is `false`. */
  append?: boolean;
}

/** The options of {@link Files.writeText}. */
export interface WriteTextOptions extends WriteOptions {
  /** Converts the text's LF line ends to CRLF if the existing file uses CRLF. The default is `false`. */
  keepLineEnds?: boolean;
}

/** The options of {@link Files.readTable}. */
export interface ReadTableOptions {
  /**
   * The sheet of a workbook, by its name or by its index from 0. The default is the first visible sheet that
   * has data.
   */
  sheet?: string | number;
  /**
   * The encoding of a CSV or TSV file, such as `"windows-1252"`, `"gbk"` or `"utf-16"`. The default is UTF-8.
   */
  encoding?: string;
  /**
   * The character between the cells of a CSV file. By default Deskhand detects a comma, a semicolon, a tab or
   * a vertical bar.
   */
  separator?: string;
  /**
   * The number of the row that holds the headers, counted from 1. By default Deskhand detects that row and
   * skips a title above it.
   */
  headerRow?: number;
  /**
   * The locale in which a workbook's dates and numbers are formatted, such as `"de-DE"`. The default is
   * `"en-US"`.
   */
  locale?: string;
}

/** The options of {@link Files.writeTable}. */
export interface WriteTableOptions {
  /** The keys to write, in the order of the columns. By default every key that occurs in a row is written. */
  columns?: string[];
}

/** The replacement that {@link Files.edit} makes. */
export interface TextChange {
  /** The exact text to replace, including its white space. It must not be empty. */
  oldText: string;
  /** The text to put in its place. */
  newText: string;
  /** Replaces every occurrence. The default is `false`, with which the text must occur exactly once. */
  all?: boolean;
}

/** The options of {@link Files.remove}. */
export interface RemoveOptions {
  /** Removes a folder together with its content. The default is `false`. */
  recursive?: boolean;
}

/** The options of {@link Files.copy} and {@link Files.move}. */
export interface TransferOptions {
  /** Replaces a file that exists at the destination. A folder is never replaced. The default is `false`. */
  overwrite?: boolean;
  /** The time limit in milliseconds. The default is the run's `--timeout`, or else 15000. */
  timeout?: number;
}

/**
 * The methods for files and folders, which {@link Agent.fs} holds. Reading needs `--allow-read` for the path,
 * and changing needs `--allow-write`. Permissions are checked against the real path, after symbolic links are
 * resolved. Relative paths start at the working folder, and `~/` at the home folder.
 *
 * Overwriting or removing a file that the run did not create needs confirmation at the terminal or `--yes`.
 * One call reads or writes at most 64 MiB.
 */
export interface Files {
  /**
   * Reads a UTF-8 text file, or some of its lines. The method throws if the file does not exist or is not
   * UTF-8 text.
   *
   * @param path - The file, which needs `--allow-read`.
   * @returns The text, without a byte order mark.
   * @example
   * ```ts
   * const text = await agent.fs.readText("notes.txt", { startLine: 2, endLine: 2 });
   * console.log(text.trim()); // "Pay the rent"
   * ```
   */
  readText(path: string, options?: ReadTextOptions): Promise<string>;

  /**
   * Writes a text to a file as UTF-8, and creates the file's folders if they are missing. A file that has a
   * byte order mark keeps it. Overwriting a file that the run did not create needs confirmation.
   *
   * @param path - The file, which needs `--allow-write`.
   * @param text - The text to write.
   * @example
   * ```ts
   * await agent.fs.writeText("logs/run.txt", "Started\n", { append: true });
   * ```
   */
  writeText(path: string, text: string, options?: WriteTextOptions): Promise<void>;

  /**
   * Reads a whole file as bytes. The method throws if the file does not exist.
   *
   * @param path - The file, which needs `--allow-read`.
   * @returns The content of the file.
   * @example
   * ```ts
   * const bytes = await agent.fs.readBytes("icons/print.png");
   * console.log(bytes[0]); // 0x89
   * ```
   */
  readBytes(path: string): Promise<Uint8Array>;

  /**
   * Writes bytes to a file, and creates the file's folders if they are missing. Overwriting a file that the
   * run did not create needs confirmation.
   *
   * @param path - The file, which needs `--allow-write`.
   * @param bytes - The bytes to write.
   * @example
   * ```ts
   * await agent.fs.writeBytes("hello.bin", new Uint8Array([72, 105]));
   * ```
   */
  writeBytes(path: string, bytes: Uint8Array, options?: WriteOptions): Promise<void>;

  /**
   * Reads a CSV, TSV or XLSX file. Every value is the text that a spreadsheet would show, so `007` stays
   * `007`. Empty rows and a workbook's hidden rows are left out. The method throws if two headers are the
   * same, a row has more cells than the header, or a formula has no stored result.
   *
   * @param path - The file, which needs `--allow-read`.
   * @returns One object for each row, whose keys are the headers.
   * @example
   * ```ts
   * const [first] = await agent.fs.readTable("orders.csv");
   * console.log(first); // { Order: "007", Customer: "Ada" }
   * ```
   */
  readTable(path: string, options?: ReadTableOptions): Promise<Record<string, string>[]>;

  /**
   * Writes objects as the rows of a table, with their keys as the headers. A text is never written in a way
   * that a spreadsheet would run as a formula. Overwriting a file that the run did not create needs
   * confirmation.
   *
   * @param path - The file, which needs `--allow-write`. Its extension chooses the format: `.csv`, `.tsv` or
   *   `.xlsx`.
   * @param rows - One object for each row.
   * @example
   * ```ts
   * await agent.fs.writeTable("totals.csv", [{ Customer: "Ada", Total: 12.5 }]);
   * ```
   */
  writeTable(path: string, rows: object[], options?: WriteTableOptions): Promise<void>;

  /**
   * Checks whether there is a file or a folder at a path. The method follows symbolic links.
   *
   * @param path - The path, which needs `--allow-read`. Without that permission the method throws.
   * @returns `true` if the file or folder exists.
   * @example
   * ```ts
   * console.log(await agent.fs.exists("archive.csv")); // false
   * ```
   */
  exists(path: string): Promise<boolean>;

  /**
   * Replaces an exact text in a file. The file keeps its line ends and its byte order mark. The method throws
   * if the text does not occur, or if it occurs several times and `all` is not set.
   *
   * @param path - The file, which needs both `--allow-read` and `--allow-write`.
   * @param change - The replacement to make.
   * @returns The number of occurrences that were replaced.
   * @example
   * ```ts
   * await agent.fs.edit("settings.ini", { oldText: "theme=light", newText: "theme=dark" });
   * ```
   */
  edit(path: string, change: TextChange): Promise<number>;

  /**
   * Lists the entries of one folder, without those of its subfolders.
   *
   * @param path - The folder, which needs `--allow-read`. The default is the working folder.
   * @returns The entries, sorted by name.
   * @example
   * ```ts
   * const entries = await agent.fs.list("reports");
   * console.log(entries.map(({ name }) => name)); // ["april.csv", "may.csv"]
   * ```
   */
  list(path?: string): Promise<FileEntry[]>;

  /**
   * Finds the paths that match a glob pattern. The method needs `--allow-read` for the folder in which the
   * pattern starts, and does not descend through symbolic links. It throws at the timeout, and if more than
   * 100,000 paths match.
   *
   * @param pattern - The pattern, in which `**` stands for any number of folders. A wildcard does not match a
   *   leading dot.
   * @returns The matching paths.
   * @example
   * ```ts
   * console.log(await agent.fs.glob("reports/*.csv", { exclude: ["april.*"] })); // ["reports/may.csv"]
   * ```
   */
  glob(pattern: string, options?: GlobOptions): Promise<string[]>;

  /**
   * With `partial: true`, the method does not throw at the timeout or at 100,000 paths, and returns the paths
   * that it has found so far.
   *
   * @param pattern - The pattern, as in the first form.
   * @example
   * ```ts
   * const { paths, truncated } = await agent.fs.glob("reports/**", { partial: true, timeout: 5000 });
   * console.log(truncated ? `At least ${paths.length} paths` : `${paths.length} paths`);
   * ```
   */
  glob(pattern: string, options: PartialGlobOptions): Promise<GlobResult>;

  /**
   * Finds the lines that contain a text, in one file or in all the files below a folder. The method needs
   * `--allow-read`, and skips files that are not text. At the timeout it does not throw, but returns the
   * matches that it has found so far.
   *
   * @param pattern - The literal text to find, or a RegExp that is tested against each line.
   * @example
   * ```ts
   * const { matches } = await agent.fs.search(/rent$/, { glob: "*.txt" });
   * console.log(matches); // [{ path: "notes.txt", line: 2, text: "Pay the rent" }]
   * ```
   */
  search(pattern: string | RegExp, options?: SearchOptions): Promise<SearchResult>;

  /**
   * Creates a folder and any missing parent folders. It is not an error if the folder already exists.
   *
   * @param path - The folder, which needs `--allow-write`.
   * @example
   * ```ts
   * await agent.fs.mkdir("archive/2031");
   * ```
   */
  mkdir(path: string): Promise<void>;

  /**
   * Copies a file, or a folder with its content. Symbolic links inside a folder are copied as links. The
   * method throws if the destination exists, unless it is a file and `overwrite` is set. Folders are never
   * merged.
   *
   * @param from - The source, which needs `--allow-read`.
   * @param to - The full path of the copy, and not the folder to put it in. It needs `--allow-write`.
   * @example
   * ```ts
   * await agent.fs.copy("orders.csv", "backup/orders.csv");
   * ```
   */
  copy(from: string, to: string, options?: TransferOptions): Promise<void>;

  /**
   * Moves or renames a file, a symbolic link or a folder, also to another file system. The method throws if
   * the destination exists, unless it is a file and `overwrite` is set. Folders are never merged.
   *
   * @param from - The source, which needs both `--allow-read` and `--allow-write`.
   * @param to - The full new path, and not the folder to move into. It needs `--allow-write`.
   * @example
   * ```ts
   * await agent.fs.move("inbox/scan.txt", "done/scan.txt");
   * ```
   */
  move(from: string, to: string, options?: TransferOptions): Promise<void>;

  /**
   * Removes a file, a folder, or a symbolic link without its target. Removing something that the run did not
   * create needs confirmation. The method throws if the path does not exist, or if a folder is not empty and
   * `recursive` is not set.
   *
   * @param path - The path to remove, which needs `--allow-write`.
   * @example
   * ```ts
   * await agent.fs.remove("cache", { recursive: true });
   * ```
   */
  remove(path: string, options?: RemoveOptions): Promise<void>;
}

/** The options of {@link System.run}. */
export interface RunOptions {
  /** The program's working folder. The default is the script's working folder. */
  cwd?: string;
  /** The text for the program's standard input. By default the input is empty. */
  stdin?: string;
  /**
   * The time in milliseconds after which the program and its children are killed. The default is the run's
   * `--timeout`, or else 15000.
   */
  timeout?: number;
}

/** The methods for command-line programs and environment variables. */
export interface System {
  /**
   * Runs a command-line program and waits until it exits. An exit code other than 0 is returned and is not an
   * error. The method throws if the program does not exist or does not exit in time.
   *
   * @param command - The name of a program on the `PATH`, or the path of a program. It needs `--allow-run`.
   * @param args - The program's arguments. No shell interprets them.
   * @example
   * ```ts
   * const { code, stdout } = await agent.run("sort", ["-r"], { stdin: "a\nb\n" });
   * console.log([code, stdout]); // [0, "b\na\n"]
   * ```
   */
  run(command: string, args?: string[], options?: RunOptions): Promise<RunResult>;

  /**
   * Reads an environment variable. Use {@link System.secret} for a password or a key.
   *
   * @param name - The name of the variable, which needs `--allow-env`.
   * @returns The value, or `undefined` if the variable is not set.
   * @example
   * ```ts
   * const user = await agent.env("USER") ?? "unknown";
   * console.log(`Run by ${user}`);
   * ```
   */
  env(name: string): Promise<string | undefined>;

  /**
   * Reads a password or a key from an environment variable. From then on, Deskhand masks the value in output,
   * errors, snapshots and the journal, and programs that it starts do not inherit the variable. The method
   * throws if the variable is not set or is empty.
   *
   * @param name - The name of the variable, which needs `--allow-env`.
   * @returns The real value.
   * @example
   * ```ts
   * await app.getByLabel("Password").fill(await agent.secret("SHOP_PASSWORD"));
   * ```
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
