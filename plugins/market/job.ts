/** The signal that stops a lengthy operation, and the way in which the operation reports to the user. */
export interface Progress {
  signal: AbortSignal;
  progress(line: string): void;
}

/** What a change to the installed plugins needs from its front end. */
export interface Job extends Progress {
  /** Shows what is about to happen and asks for a yes. Throws without one, and returns false in a dry run. */
  consent(action: string, details: string[]): Promise<boolean>;
  /** The names of the config's servers. */
  configuredNames: string[];
}
