/** Owns the thread that runs Tesseract. */
import { Worker } from "node:worker_threads";
import { AgentError } from "../../core/errors.ts";
import { engineFiles } from "./files.ts";
import { BUILT_IN_LANGUAGE, languageFile } from "./languages.ts";
import type { Grey } from "./strip.ts";

export interface Reading {
  text: string;
  confidence: number;
}

export interface Setup {
  core: string;
  /** The path of each language's data file. */
  languages: Record<string, string>;
}

export interface OcrRequest {
  id: number;
  language: string;
  picture: Grey;
}

export type OcrResponse = { id: number } & (Reading | { failure: string });

export class Engine {
  #worker?: Worker;
  #nextId = 0;
  readonly #pending = new Map<number, (outcome: Reading | { failure: string }) => void>();

  constructor(readonly languages: string[]) {}

  async recognise(picture: Grey, language: string, signal: AbortSignal): Promise<Reading> {
    signal.throwIfAborted();
    this.#worker ??= this.#start();
    const worker = this.#worker;
    const id = this.#nextId++;
    const { promise, resolve, reject } = Promise.withResolvers<Reading | { failure: string }>();
    const stop = (): void => reject(signal.reason);
    signal.addEventListener("abort", stop);
    this.#pending.set(id, resolve);
    worker.ref();
    worker.postMessage({ id, language, picture } satisfies OcrRequest);
    try {
      const outcome = await promise;
      if (!("failure" in outcome)) return { text: outcome.text, confidence: outcome.confidence };
      const hint = language === BUILT_IN_LANGUAGE ? "Try again." : `Run "agent ocr install ${language}".`;
      throw new AgentError({ goal: `read text in ${language}`, found: outcome.failure, hint });
    } finally {
      signal.removeEventListener("abort", stop);
      this.#pending.delete(id);
      if (this.#pending.size === 0) worker.unref();
    }
  }

  async close(failure = "the reader was closed"): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    for (const settle of this.#pending.values()) settle({ failure });
    await worker?.terminate();
  }

  #start(): Worker {
    const { worker, core, english } = engineFiles();
    const files = this.languages.map((
      name,
    ) => [name, name === BUILT_IN_LANGUAGE ? english : languageFile(name)]);
    return new Worker(worker, { workerData: { core, languages: Object.fromEntries(files) } satisfies Setup })
      .on("message", (response: OcrResponse) => this.#pending.get(response.id)?.(response))
      .on("error", (error: Error) => this.close(error.message));
  }
}
