export interface Progress {
  signal: AbortSignal;
  progress(line: string): void;
}

/** What a change to the installed plugins needs from its front end. */
export interface Job extends Progress {
  /** Shows what is about to happen. It throws without a yes, and gives false in a dry run. */
  consent(action: string, details: string[]): Promise<boolean>;
  /** The names of the config's servers. */
  taken: string[];
}
