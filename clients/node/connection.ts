/** Starts `agent` as a child process, and exchanges messages with it. This file runs in Node and in Deno. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import process from "node:process";
import { AgentError, type ErrorFacts, factsOf } from "../../core/errors.ts";
import { encode, Inbox } from "../../core/messages.ts";
import { printable, quote } from "../../core/text.ts";
import type {
  Answer,
  ClientMessage,
  ClientRequest,
  HostMessage,
} from "../../frontends/client-host/protocol.ts";
import { agentEnvironment } from "./environment.ts";

/** How much of the end of the child's error output is kept, to explain why the child has ended. */
const MAX_STDERR_LENGTH = 2000;

export interface Listeners {
  onAction?(line: string): void;
  onNotice?(line: string): void;
  onCallback(number: number, args: unknown[]): unknown;
}

export class Connection {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #awaitedAnswers = new Map<number, (answer: Pick<Answer, "value" | "failure">) => void>();
  readonly #ended: Promise<void>;
  #nextId = 0;
  #closing?: Promise<void>;
  /** Why no more requests can be made. */
  #endFailure?: ErrorFacts;

  constructor([program, ...args]: string[], private readonly listeners: Listeners) {
    // The child leaves the terminal's process group, so that this program decides what Ctrl+C does.
    const detached = process.platform !== "win32";
    const child = this.#child = spawn(program, args, { detached, env: agentEnvironment() });
    const inbox = new Inbox<HostMessage>();
    let stderr = "";
    child.stdout.on("data", (chunk) => this.#read(inbox, chunk));
    child.stderr.setEncoding("utf8").on("data", (text) => stderr = (stderr + text).slice(-MAX_STDERR_LENGTH));
    // A write fails only if the child has ended, which its "close" event reports.
    child.stdin.on("error", () => {});
    child.on(
      "error",
      ({ message }) => this.#fail({ goal: `start ${quote(program, Infinity)}`, found: message }),
    );
    this.#ended = new Promise((resolve) =>
      child.on("close", (code, signal) => {
        const found = `the agent process has ended with ${signal ?? `status ${code}`}`;
        this.#fail({ goal: "go on", found, details: printable(stderr.trim()) || undefined, code: "stopped" });
        resolve();
      })
    );
    this.#updateKeepAlive();
  }

  async request(request: ClientRequest): Promise<unknown> {
    if (this.#endFailure) throw new AgentError(this.#endFailure);
    const id = this.#nextId++;
    this.#send({ ...request, id });
    const { value, failure } = await new Promise<Pick<Answer, "value" | "failure">>((resolve) => {
      this.#awaitedAnswers.set(id, resolve);
      this.#updateKeepAlive();
    });
    // The error is made after the wait, so that its stack leads to the line that awaits the call.
    if (failure) throw new AgentError(failure);
    return value;
  }

  /** Returns when the child has ended. */
  close(): Promise<void> {
    if (!this.#closing) {
      const answered = this.#endFailure ? Promise.resolve() : this.request({ type: "close" });
      this.#endFailure = { goal: "go on", found: "the session is closed", code: "stopped" };
      this.#closing = answered.then(() => {}).finally(() => this.#ended);
      this.#updateKeepAlive();
    }
    return this.#closing;
  }

  #send(message: ClientMessage): void {
    this.#child.stdin.write(encode(message));
  }

  #read(inbox: Inbox<HostMessage>, chunk: Uint8Array): void {
    try {
      for (const message of [...inbox.take(chunk)]) queueMicrotask(() => this.#receive(message));
    } catch {
      const found = "its output is not that of Deskhand's agent";
      this.#fail({ goal: `use ${quote(this.#child.spawnfile, Infinity)}`, found, code: "usage" });
      this.#child.kill();
    }
  }

  #receive(message: HostMessage): void {
    switch (message.type) {
      case "answer":
        this.#awaitedAnswers.get(message.id)?.(message);
        this.#awaitedAnswers.delete(message.id);
        return this.#updateKeepAlive();
      case "action":
        return this.listeners.onAction?.(message.line);
      case "notice":
        return this.listeners.onNotice?.(message.line);
      case "callback":
        this.#answer(message);
    }
  }

  async #answer({ id, function: number, args }: HostMessage & { type: "callback" }): Promise<void> {
    try {
      this.#send({ type: "answer", id, value: await this.listeners.onCallback(number, args) });
    } catch (error) {
      this.#send({ type: "answer", id, failure: factsOf(error) });
    }
  }

  #fail(failure: ErrorFacts): void {
    this.#endFailure ??= failure;
    for (const settle of this.#awaitedAnswers.values()) settle({ failure: this.#endFailure });
    this.#awaitedAnswers.clear();
  }

  /** An idle agent does not keep this program running. The child then sees its input end, and closes itself. */
  #updateKeepAlive(): void {
    const child = this.#child;
    const isBusy = this.#awaitedAnswers.size > 0 || this.#closing !== undefined;
    for (const handle of [child, child.stdin, child.stdout, child.stderr] as unknown as Socket[]) {
      if (isBusy) handle.ref();
      else handle.unref();
    }
  }
}
