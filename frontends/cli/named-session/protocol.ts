/**
 * What a command and the process of a named session send each other, as lines of JSON over a port on this machine.
 * Any user can reach such a port, so both sides first prove that they can read the session's file.
 */
import { createHmac } from "node:crypto";
import { join } from "node:path";
import { AgentError } from "../../../core/errors.ts";
import { credentialsFolder } from "../../../core/folders.ts";
import { quote } from "../../../core/text.ts";
import { linesIn } from "../../../runtime/line-reader.ts";

/** The file outlives a session that has ended by itself, so that the next command knows which desktop is meant. */
export interface SessionFile {
  port: number;
  token: string;
  virtual: boolean;
}

export interface CommandRequest {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** A person at a terminal can be asked. */
  canAsk: boolean;
}

export type Message =
  | { challenge: string }
  | { proof: string; command?: CommandRequest; end?: true }
  | { stream: "stdout" | "stderr"; text: string }
  | { prompt: string }
  | { answer: string }
  | { status: number };

export function sessionsFolder(): string {
  return join(credentialsFolder(), "sessions");
}

/** The path of the session's file. Its process holds a lock on the same path with ".lock" added. */
export function sessionPath(name: string): string {
  if (/^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,39}$/u.test(name)) return join(sessionsFolder(), `${name}.json`);
  const found = "expected up to 40 letters, digits, spaces, dots or dashes";
  throw new AgentError({ goal: `use ${quote(name)} as a session's name`, found, code: "usage" });
}

export function readSessionFile(path: string): SessionFile | undefined {
  try {
    return JSON.parse(Deno.readTextFileSync(path));
  } catch {
    return undefined;
  }
}

/** Returns `undefined` if another process holds the lock. The system frees it however its holder ends. */
export function takeLock(path: string): Deno.FsFile | undefined {
  Deno.mkdirSync(sessionsFolder(), { recursive: true, mode: 0o700 });
  const file = Deno.openSync(`${path}.lock`, { create: true, write: true, mode: 0o600 });
  if (file.tryLockSync(true)) return file;
  file.close();
}

/** `side` keeps one side's proof from serving as the other's. */
export function proofOf(token: string, side: "session" | "command", challenge: string): string {
  return createHmac("sha256", token).update(`${side} ${challenge}`).digest("hex");
}

export class Channel implements Disposable {
  readonly #lines: AsyncIterator<Uint8Array>;
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;

  constructor(private readonly connection: Deno.Conn) {
    this.#lines = linesIn(connection.readable)[Symbol.asyncIterator]();
    this.#writer = connection.writable.getWriter();
  }

  /** Never rejects, since the other side may be gone at any time. */
  send(message: Message): Promise<void> {
    return this.#writer.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`)).catch(() => {});
  }

  /** Gives `undefined` once the other side has gone, or has sent something that is no message. */
  async receive(): Promise<Message | undefined> {
    try {
      const { value, done } = await this.#lines.next();
      return done ? undefined : Object(JSON.parse(new TextDecoder().decode(value)));
    } catch {
      return undefined;
    }
  }

  [Symbol.dispose](): void {
    this.connection[Symbol.dispose]();
  }
}
