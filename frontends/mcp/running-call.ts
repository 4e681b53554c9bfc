/**
 * A tool call that can outlast the request that began it. From the revision 2026-07-28 on, a server asks a question
 * by answering the request with it, and the client sends the answer in a new request. The call waits meanwhile,
 * so no part of it is done twice.
 */
import {
  type CallToolResult,
  type ElicitResult,
  inputRequired,
  type InputRequiredResult,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { CONFIRM_TIMEOUT_MS, type Elicit } from "./confirm.ts";

type Answer = CallToolResult | InputRequiredResult;
type McpRequest = ServerContext["mcpReq"];

/** The calls that wait for an answer, by the random state that the client has to send back. */
export type WaitingCalls = Map<string, RunningCall>;

/** A running call reports progress this often, so that the client does not time out. */
const HEARTBEAT_MS = 1000;
const QUESTION_KEY = "confirm";

export class RunningCall {
  readonly #stopper = new AbortController();
  /** The request that waits for the call's next answer, if one does. */
  #request?: McpRequest;
  #progress = 0;
  #outcome?: Promise<CallToolResult>;
  /** Resolves with the next question, and is renewed once that has been sent. */
  #question = Promise.withResolvers<InputRequiredResult>();
  #reply?: (answer: ElicitResult | undefined) => void;
  /** Calls in one script may ask at the same time, and the client gets their questions one by one. */
  #asking: Promise<unknown> = Promise.resolve();

  /** `key` stands for the tool and its arguments, which a request with an answer must repeat. */
  constructor(readonly key: string, private readonly waiting: WaitingCalls) {}

  get signal(): AbortSignal {
    return this.#stopper.signal;
  }

  start(request: McpRequest, work: () => Promise<CallToolResult>): Promise<Answer> {
    return this.#serve(request, () => this.#outcome = work());
  }

  /** Goes on with the answer that this request brings. */
  resume(request: McpRequest): Promise<Answer> {
    const response = inputResponse(request.inputResponses, QUESTION_KEY);
    return this.#serve(
      request,
      () => this.#reply?.(response.kind === "elicit" ? response as ElicitResult : undefined),
    );
  }

  stop(): void {
    this.#stopper.abort(new AgentError("Stopped by the client.", "stopped"));
  }

  reportProgress(message?: string): void {
    const progressToken = this.#request?._meta?.progressToken;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++this.#progress, message };
    this.#request!.notify({ method: "notifications/progress", params }).catch(() => {});
  }

  /** Asks by an `input_required` result. A client that never comes back has given up the whole call. */
  readonly askByResult: Elicit = (params, signal) => {
    const ask = async (): Promise<ElicitResult | undefined> => {
      signal.throwIfAborted();
      const requestState = crypto.randomUUID();
      const reply = Promise.withResolvers<{ answer?: ElicitResult }>();
      this.#reply = (answer) => reply.resolve({ answer });
      this.waiting.set(requestState, this);
      this.#question.resolve(
        inputRequired({ inputRequests: { [QUESTION_KEY]: inputRequired.elicit(params) }, requestState }),
      );
      try {
        const replied = await new Deadline(CONFIRM_TIMEOUT_MS, signal).race(reply.promise);
        if (!replied) this.stop();
        this.signal.throwIfAborted();
        return replied!.answer;
      } finally {
        this.waiting.delete(requestState);
      }
    };
    const asked = this.#asking.then(ask);
    this.#asking = asked.catch(() => {});
    return asked;
  };

  async #serve(request: McpRequest, begin: () => void): Promise<Answer> {
    const stop = (): void => this.stop();
    this.#request = request;
    if (request.signal.aborted) stop();
    request.signal.addEventListener("abort", stop);
    const heartbeat = setInterval(() => this.reportProgress(), HEARTBEAT_MS);
    try {
      begin();
      return await Promise.race([this.#outcome!, this.#question.promise]);
    } finally {
      this.#question = Promise.withResolvers();
      this.#request = undefined;
      request.signal.removeEventListener("abort", stop);
      clearInterval(heartbeat);
    }
  }
}
