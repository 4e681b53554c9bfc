/** The little that the layers below `model/` know of a model. */

export interface Usage {
  input: number;
  output: number;
  /** The part of `input` that the provider had cached. */
  cached: number;
  /** The part of `input` that the provider has added to its cache. */
  cacheWrites?: number;
  /** In dollars, if the provider says so or the model's prices are known. */
  cost?: number;
}

/** The tokens that one task may spend. Every request that the task causes counts, also a tool's. */
export interface TokenBudget {
  /** Throws if the budget is spent. */
  check(): void;
  replied(usage: Usage): void;
}

export interface Question {
  system: string;
  text: string;
  /** `data` is base64. */
  pictures?: { data: string; mimeType: string }[];
}

/** The user's model, for single questions. */
export interface AskableModel {
  name: string;
  seesPictures: boolean;
  /** How the model points at a picture, if the config says so. */
  coordinates?: "pixels" | "thousandths";
  ask(question: Question, signal: AbortSignal): Promise<string>;
}

/** How one call reaches the user's model. */
export interface ModelAccess {
  /** The caller has a grant for some model. */
  granted: boolean;
  /** The call belongs to a task of that model, so points in its arguments are in that model's units. */
  inTask: boolean;
  /** Throws unless a model is set and the caller may use it. */
  open(): Promise<AskableModel>;
}
