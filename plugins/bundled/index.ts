export interface BundledPlugin {
  description: string;
  /** Returns the text of each file by name. A folder with these files is the plugin. */
  files(): Promise<Record<string, string>>;
}

/** The TypeScript plugins that ship inside the program. */
export const BUNDLED: Record<string, BundledPlugin> = {
  git: {
    description: "Git status, diff, log, branch, add, commit and push in the working folder.",
    files: async () => (await import("./texts.ts")).bundledTexts().git,
  },
};
