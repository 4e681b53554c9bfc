/** A driver's process. It serves orders until its input closes, and then lets go of all keys. */
import { Deadline } from "../../core/deadline.ts";
import { descendants, type Element } from "../../core/element.ts";
import { AgentError, factsOf, NoAnswer } from "../../core/errors.ts";
import { writeAllSync } from "../../core/io.ts";
import { encode, Inbox } from "../../core/messages.ts";
import { systemDriver } from "../open.ts";
import type { Method, Order, Reply, Report } from "./protocol.ts";

const driver = await systemDriver(Deno.env.toObject());
const running = new Map<number, AbortController>();

function report(message: Report): void {
  try {
    writeAllSync(Deno.stdout, encode(message));
  } catch {
    // The host has gone, and the input is about to say so.
  }
}

async function answer(method: Method, args: unknown[]): Promise<Omit<Reply, "id">> {
  if (method === "watchInput") return { value: driver.watchInput((input) => report({ input })) };
  const value = await (driver[method] as (...args: unknown[]) => Promise<unknown>)(...args);
  if (method !== "tree" || "noTree" in (value as object)) return { value };
  return {
    value,
    popups: descendants(value as Element).map(({ id }) => id).filter((id) => driver.inPopup(id)),
  };
}

function obey(order: Order): void {
  if ("cancel" in order) return running.get(order.cancel)?.abort(new AgentError("Stopped.", "stopped"));
  const { id, method, ms } = order;
  const stopper = new AbortController();
  running.set(id, stopper);
  // JSON has no `undefined`.
  const args = order.args.map((arg) => arg ?? undefined);
  answer(method, ms === undefined ? args : [new Deadline(ms, stopper.signal), ...args]).catch((error) => {
    return { failure: { ...factsOf(error), noAnswer: error instanceof NoAnswer } };
  }).then((reply) => {
    running.delete(id);
    report({ id, ...reply });
  });
}

// Ctrl+C reaches the whole console, and it is the host that ends us.
Deno.addSignalListener("SIGINT", () => {});
const inbox = new Inbox<Order>();
for await (const chunk of Deno.stdin.readable) {
  for (const order of inbox.take(chunk)) obey(order);
}
for (const cancel of running.keys()) obey({ cancel });
await driver.close();
Deno.exit(0);
