import { messageFor } from "../../core/errors.ts";
import type { Failure, Order, Reply, Source } from "../protocol.ts";
import { ask, tell } from "./channel.ts";
import { persisting } from "./entry.ts";
import type { Modules } from "./modules.ts";
import { namesAt } from "./names.ts";
import { type Owner, owners } from "./owner.ts";
import { show } from "./show.ts";

export interface Realm {
  global: Record<string, unknown>;
  modules: Modules;
  failureOf(thrown: unknown): Failure;
}

/** Serves a REPL: evaluates, interrupts and completes as the host orders, until it is killed. */
export async function takeOrders({ global, modules, failureOf }: Realm): Promise<never> {
  const entries = new Map<number, Owner>();
  let keepsLast = true;
  global._ = undefined;

  function prepare(text: string): string {
    const { code, declared } = persisting(text);
    if (declared.includes("_")) keepsLast = false;
    return code;
  }

  async function evaluate(source: Source, owner: Owner): Promise<Reply> {
    try {
      const last = await modules.runText(source, prepare) as [unknown] | undefined;
      if (!last) return {};
      const awaited = last[0] instanceof Promise;
      const value = awaited ? await last[0] : last[0];
      if (keepsLast && !owner.interrupted) global._ = value;
      if (value === undefined) return { awaited };
      return { awaited, result: { text: show(value, (error) => messageFor(failureOf(error))) } };
    } catch (error) {
      return { failure: failureOf(error) };
    }
  }

  for (;;) {
    const order = await ask<Order>({ type: "order" });
    const reply = (body: Reply): void => tell({ ...body, type: "reply", id: order.id });
    if (order.type === "evaluate") {
      const owner = { entry: order.entry, interrupted: false };
      entries.set(order.entry, owner);
      owners.run(owner, () => evaluate(order.source, owner)).then(reply);
    } else if (order.type === "interrupt") {
      entries.get(order.entry)!.interrupted = true;
      // By a timer, which proves that no loop of microtasks is left.
      setTimeout(() => reply({}));
    } else {
      reply({ names: namesAt(global, order.path) });
    }
  }
}
