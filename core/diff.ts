const MAX_DIFF_MS = 500;

/** The hunks that turn one text into another, for a person or a model to read. */
export async function unifiedDiff(before: string, after: string): Promise<string> {
  const { structuredPatch } = await import("diff");
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, timeout: MAX_DIFF_MS });
  if (!patch) return "(too many changes to show)";
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines.map((line) => line.replace(/\r$/, "")),
  ]).join("\n");
}
