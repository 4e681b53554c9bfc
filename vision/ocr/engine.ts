/** Owns the thread that runs Tesseract. */
import { Worker } from "node:worker_threads";
import { AgentError } from "../../core/errors.ts";
import { engineFiles } from "./files.ts";
import { BUILT_IN, languageFile } from "./languages.ts";
import type { Grey } from "./strip.ts";

export interface Reading {
  text: string;
  confidence: number;
}

export interface Setup {
  core: string;
  /** The data file of each. */
  languages: Record<string, string>;
}

export interface Question {
  id: number;
  language: string;
  picture: Grey;
}

export type Answer = { id: number } & (Reading | { failure: string });

export class Engine {
  #worker?: Worker;
  #asked = 0;
  readonly #waiting = new Map<number, (outcome: Reading | { failure: string }) => void>();

  constructor(readonly languages: string[]) {}

  async recognise(picture: Grey, language: string, signal: AbortSignal): Promise<Reading> {
    signal.throwIfAborted();
    const worker = this.#worker ??= this.#start();
    const id = this.#asked++;
    const { promise, resolve, reject } = Promise.withResolvers<Reading | { failure: string }>();
    const stop = (): void => reject(signal.reason);
    signal.addEventListener("abort", stop);
    this.#waiting.set(id, resolve);
    worker.ref();
    worker.postMessage({ id, language, picture } satisfies Question);
    try {
      const outcome = await promise;
      if (!("failure" in outcome)) return { text: outcome.text, confidence: outcome.confidence };
      const mend = language === BUILT_IN ? "Try again" : `Run "agent ocr install ${language}"`;
      throw new AgentError({ goal: `read text in ${language}`, found: outcome.failure, hint: `${mend}.` });
    } finally {
      signal.removeEventListener("abort", stop);
      this.#waiting.delete(id);
      if (this.#waiting.size === 0) worker.unref();
    }
  }

  async close(failure = "the reader was closed"): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    for (const settle of this.#waiting.values()) settle({ failure });
    await worker?.terminate();
  }

  #start(): Worker {
    const { worker, core, english } = engineFiles();
    const files = this.languages.map((name) => [name, name === BUILT_IN ? english : languageFile(name)]);
    return new Worker(worker, { workerData: { core, languages: Object.fromEntries(files) } satisfies Setup })
      .on("message", (answer: Answer) => this.#waiting.get(answer.id)?.(answer))
      .on("error", (error: Error) => this.close(error.message));
  }
}
