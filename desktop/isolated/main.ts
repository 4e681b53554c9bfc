/**
 * The entry point of a driver process. It serves requests until its stdin closes, and then releases all keys.
 */
import { Deadline } from "../../core/deadline.ts";
import { descendants, type Element } from "../../core/element.ts";
import { AgentError, factsOf, NoAnswer } from "../../core/errors.ts";
import { writeAllSync } from "../../core/io.ts";
import { encode, Inbox } from "../../core/messages.ts";
import { systemDriver } from "../open.ts";
import type { DriverMessage, DriverRequest, DriverResponse, Method } from "./protocol.ts";

const driver = await systemDriver(Deno.env.toObject());
/** The calls that are running, by the id of their request. */
const running = new Map<number, AbortController>();

function send(message: DriverMessage): void {
  try {
    writeAllSync(Deno.stdout, encode(message));
  } catch {
    // The host has gone, so stdin is about to close and end this process.
  }
}

async function callDriver(method: Method, args: unknown[]): Promise<Omit<DriverResponse, "id">> {
  if (method === "watchInput") {
    return { value: driver.watchInput((input) => send({ input }), (notice) => send({ notice })) };
  }
  // A driver may lack an optional method.
  const value = await (driver[method] as ((...args: unknown[]) => Promise<unknown>) | undefined)?.(...args);
  if (method !== "tree" || "noTree" in (value as object)) return { value };
  // `inPopup` is synchronous, so the proxy needs its answers together with the tree.
  return {
    value,
    popups: descendants(value as Element).map(({ id }) => id).filter((id) => driver.inPopup(id)),
  };
}

function cancel(id: number): void {
  running.get(id)?.abort(new AgentError("Stopped.", "stopped"));
}

async function handle(request: DriverRequest): Promise<void> {
  if ("cancel" in request) return cancel(request.cancel);
  const { id, method, ms } = request;
  const controller = new AbortController();
  running.set(id, controller);
  // JSON has turned each `undefined` argument into `null`.
  const args: unknown[] = request.args.map((arg) => arg ?? undefined);
  if (ms !== undefined) args.unshift(new Deadline(ms, controller.signal));
  let response: Omit<DriverResponse, "id">;
  try {
    response = await callDriver(method, args);
  } catch (error) {
    response = { failure: { ...factsOf(error), noAnswer: error instanceof NoAnswer } };
  }
  running.delete(id);
  send({ id, ...response });
}

// Ctrl+C reaches every process of the console, but only the host may end this one.
Deno.addSignalListener("SIGINT", () => {});
const inbox = new Inbox<DriverRequest>();
for await (const chunk of Deno.stdin.readable) {
  // Requests are not awaited, so that they run concurrently and can be cancelled.
  for (const request of inbox.take(chunk)) handle(request);
}
for (const id of running.keys()) cancel(id);
await driver.close();
Deno.exit(0);
