/** The tools that read a file or list a folder. */
import { join } from "node:path";
import { z } from "zod";
import { AgentError, explained, Problem } from "../core/errors.ts";
import { lineRange } from "../core/lines.ts";
import { entryInfo } from "../core/paths.ts";
import { quote } from "../core/text.ts";
import type { Rendered } from "../core/tool.ts";
import { NOT_UTF8_NAME, readRealFile, readRealFolder, readRealText, withoutBom } from "../runtime/disk.ts";
import { MAX_ENTRIES } from "../runtime/limits.ts";
import { decodeImage, encodeImage } from "../vision/image.ts";
import { shrinkToFit } from "../vision/view.ts";
import type { FileEntry } from "./results.ts";
import { SkippedEntries } from "./skipped-entries.ts";
import { type FileCall, fileTool } from "./tool.ts";

/**
 * Returns the real path, if it may be read. In a dry run, explains why a file that the script wrote is
 * missing.
 */
export async function readablePath(path: string, call: FileCall): Promise<string> {
  const real = await call.permissions.path("read", path);
  if (call.createdFiles.wouldDiffer(real) && !entryInfo(real)) {
    throw new Problem(
      "this dry run skipped the change that would have made it",
      "Run without --dry-run to go further.",
    );
  }
  return real;
}

const PICTURE_FILE = /\.(png|jpe?g|gif|webp|tiff?)$/i;

interface PictureFile {
  bytes: Uint8Array;
  mimeType: string;
}

/** The picture is encoded anew, because a file's name may be wrong about its format. */
async function readPicture(path: string): Promise<PictureFile> {
  const frame = await shrinkToFit(await decodeImage(readRealFile(path)));
  return { bytes: await encodeImage(frame, "png"), mimeType: "image/png" };
}

const line = z.int().min(1).optional();

const read = fileTool.read({
  name: "fs_read",
  needs: ["read"],
  description: "Read a text file, or look at a picture file.",
  argsForSmallModels: [],
  modelArgs: { pictures: true },
  input: z.strictObject({
    path: z.string().describe("the file"),
    startLine: line.describe("from 1"),
    endLine: line.describe("included"),
    /** A picture file gives its bytes, where it would otherwise be refused as no text. */
    pictures: z.boolean().optional(),
  }),
  render(result: string | PictureFile): Rendered {
    if (typeof result === "string") return { text: result, pictures: [] };
    const { bytes, mimeType } = result;
    return { text: "A picture.", pictures: [{ data: bytes.toBase64(), mimeType }], structured: { mimeType } };
  },
  async run({ path, startLine = 1, endLine = Infinity, pictures }, call): Promise<string | PictureFile> {
    const goal = `read ${quote(path)}`;
    if (endLine < startLine) {
      throw new AgentError({ goal, found: "endLine is before startLine", code: "usage" });
    }
    return await explained(goal, async () => {
      const real = await readablePath(path, call);
      if (pictures && PICTURE_FILE.test(real)) return await readPicture(real);
      return lineRange(withoutBom(readRealText(real)), startLine, endLine);
    });
  },
});

const readBytes = fileTool.read({
  name: "fs_read_bytes",
  needs: ["read"],
  description: "Read a file as bytes.",
  unlisted: true,
  input: z.strictObject({ path: z.string() }),
  run: ({ path }, call): Promise<Uint8Array> =>
    explained(`read ${quote(path)}`, async () => readRealFile(await readablePath(path, call))),
});

const exists = fileTool.read({
  name: "fs_exists",
  needs: ["read"],
  description: "Tell whether there is a file or a folder at a path.",
  unlisted: true,
  input: z.strictObject({ path: z.string() }),
  run: ({ path }, call): Promise<boolean> =>
    explained(
      `look for ${quote(path)}`,
      async () => Boolean(entryInfo(await call.permissions.path("read", path))),
    ),
});

function typeOf(info: Deno.FileInfo): FileEntry["type"] {
  if (info.isSymlink) return "link";
  if (info.isDirectory) return "folder";
  return info.isFile ? "file" : "other";
}

/** Returns no entry for a name that has been removed since the folder was read. */
function describeEntry(folder: string, name: string): FileEntry[] {
  const info = entryInfo(join(folder, name));
  if (!info) return [];
  return [{ name, type: typeOf(info), size: info.size, modified: info.mtime?.toISOString() ?? null }];
}

const list = fileTool.read({
  name: "fs_list",
  needs: ["read"],
  description: "List a folder, with sizes and times of change.",
  argsForSmallModels: ["path"],
  plainText: (entries: FileEntry[]) =>
    entries.map(({ name, type, size, modified }) =>
      `${quote(name, Infinity)} ${type === "file" ? `${size} bytes` : type} ${
        modified?.replace(/\.\d+/, "") ?? ""
      }`
    ).join("\n") || "The folder is empty.",
  input: z.strictObject({ path: z.string().default(".").describe("the folder") }),
  run: ({ path }, call): Promise<FileEntry[]> =>
    explained(`list ${quote(path)}`, async () => {
      const folder = await readablePath(path, call);
      const { entries, foreignNames } = readRealFolder(folder);
      const skipped = new SkippedEntries();
      for (const name of foreignNames) skipped.add(join(path, name), NOT_UTF8_NAME);
      skipped.report(call);
      if (entries.length > MAX_ENTRIES) {
        throw new Problem(`it has over ${MAX_ENTRIES} entries`, "Use a glob.");
      }
      return entries.flatMap(({ name }) => describeEntry(folder, name));
    }),
});

export const fileReadTools = [read, readBytes, exists, list];
