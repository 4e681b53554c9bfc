/** Serves one client with one session. */
import { join } from "node:path";
import { createLibraryAgent } from "../../api/library.ts";
import { unlessAborted } from "../../core/deadline.ts";
import { AgentError, explained, factsOf, messageOf, messageWithLog } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { openSession, type Session } from "../../session/session.ts";
import type { ToolHost } from "../../tools/host.ts";
import type { TestFiles } from "../test-runner/evidence.ts";
import { Expressions } from "./expressions.ts";
import { checkOptions } from "./options.ts";
import {
  type Answer,
  type ClientMessage,
  type ClientRequest,
  type Failure,
  type HostMessage,
  PROTOCOL_VERSION,
  type TestSettings,
} from "./protocol.ts";

/** An exception in one of the client's functions. */
class ClientError extends AgentError {
  constructor(readonly failure: Failure) {
    super(failure);
  }
}

function failureOf(error: unknown): Failure {
  const facts = error instanceof ClientError ? error.failure : factsOf(error);
  return { ...facts, message: messageOf(error), messageWithLog: messageWithLog(error) };
}

async function testFilesFor(test: TestSettings, { runId }: Session): Promise<TestFiles> {
  const { TestFiles } = await import("../test-runner/evidence.ts");
  return new TestFiles({ ...test, folder: join(test.folder, runId) });
}

interface OpenSession {
  session: Session;
  caller: ToolHost;
  testFiles?: TestFiles;
}

export class ClientHost {
  readonly #expressions = new Expressions((number, args) => this.#callBack(number, args));
  readonly #awaitedAnswers = new Map<number, (answer: Answer) => void>();
  #nextId = 0;
  /** Requests wait for this, because a client need not wait for the answer to "open". */
  #opening?: Promise<OpenSession>;

  constructor(private readonly send: (message: HostMessage) => void) {}

  /** Returns when the message has been answered, and never rejects. */
  async receive(message: ClientMessage): Promise<void> {
    const { id } = message;
    if (message.type === "answer") return this.#awaitedAnswers.get(id)?.(message);
    try {
      this.send({ type: "answer", id, value: await this.#serve(message) });
    } catch (error) {
      this.send({ type: "answer", id, failure: failureOf(error) });
    }
  }

  /** The journal records `error` as how the run ended. Closing again changes nothing. */
  async close(error?: unknown): Promise<void> {
    const opened = await this.#opening?.catch(() => undefined);
    await opened?.session.close(error);
  }

  async #serve(request: ClientRequest): Promise<unknown> {
    if (request.type === "close") return await this.close(request.failure && new AgentError(request.failure));
    if (request.type === "open") this.#opening ??= this.#open(request);
    const { session, caller, testFiles } = await this.#opening!;
    switch (request.type) {
      case "open":
        return undefined;
      case "evaluate":
        return await this.#expressions.evaluate(request.expression);
      case "redact":
        return session.redact(request.text);
      case "saveScreen":
        await testFiles?.saveScreen(caller);
        return testFiles?.evidence ?? [];
    }
  }

  async #open({ version, options, test }: ClientRequest & { type: "open" }): Promise<OpenSession> {
    if (version !== PROTOCOL_VERSION) {
      throw new AgentError({
        goal: "start agent",
        found:
          `it speaks version ${PROTOCOL_VERSION} of the protocol, and the client speaks version ${version}`,
        hint: "Install the same version of both.",
        code: "usage",
      });
    }
    const checked = checkOptions(this.#expressions.decode(options) as object);
    const session = await explained(`work in ${quote(checked.cwd ?? ".", Infinity)}`, () =>
      openSession({
        ...checked,
        // The signal that `confirm` is also given cannot cross to the client.
        confirm: checked.confirm && ((question) => Reflect.apply(checked.confirm!, undefined, [question])),
        onAction: (line) => this.send({ type: "action", line }),
        onNotice: (line) => this.send({ type: "notice", line }),
      }));
    const testFiles = test ? await testFilesFor(test, session) : undefined;
    const caller = testFiles ? session.withCaller({ baselines: testFiles }) : session;
    const agent = createLibraryAgent({ callByName: caller.callByName, close: session.close }, {
      args: [],
      onProgress: (line) => this.send({ type: "notice", line: session.redact(line) }),
      expectValue() {
        throw new AgentError({ goal: "make the assertion", found: "expected a locator, window or app" });
      },
    });
    this.#expressions.setAgent(agent);
    return { session, caller, testFiles };
  }

  async #callBack(number: number, args: unknown[]): Promise<unknown> {
    const { session } = await this.#opening!;
    const id = this.#nextId++;
    const answer = new Promise<Answer>((resolve) => this.#awaitedAnswers.set(id, resolve));
    this.send({ type: "callback", id, function: number, args });
    const { value, failure } = await unlessAborted(session.signal, answer)
      .finally(() => this.#awaitedAnswers.delete(id));
    if (failure) throw new ClientError(failure);
    return value;
  }
}
