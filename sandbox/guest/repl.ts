import { messageFor } from "../../core/errors.ts";
import type { Failure, NumberedRequest, Reply, Source } from "../protocol.ts";
import { requestFromHost, sendToHost } from "./channel.ts";
import { rewriteReplEntry } from "./entry.ts";
import type { Modules } from "./modules.ts";
import { namesAt } from "./names.ts";
import { type Owner, owners } from "./owner.ts";
import { show } from "./show.ts";

export interface Realm {
  global: Record<string, unknown>;
  modules: Modules;
  failureOf(thrown: unknown): Failure;
}

/** Serves a REPL: evaluates, interrupts and completes on the host's request, until the guest is killed. */
export async function serveRepl({ global, modules, failureOf }: Realm): Promise<never> {
  const entries = new Map<number, Owner>();
  // `_` holds the last value, until the user declares a `_` of their own.
  let keepsLast = true;
  global._ = undefined;

  function prepare(text: string): string {
    const { code, declared } = rewriteReplEntry(text);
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

  while (true) {
    const request = await requestFromHost<NumberedRequest>({ type: "nextRequest" });
    const reply = (body: Reply): void => sendToHost({ ...body, type: "reply", id: request.id });
    if (request.type === "evaluate") {
      const owner = { entry: request.entry, interrupted: false };
      entries.set(request.entry, owner);
      owners.run(owner, () => evaluate(request.source, owner)).then(reply);
    } else if (request.type === "interrupt") {
      entries.get(request.entry)!.interrupted = true;
      // The reply comes from a timer, which proves that no loop of microtasks is left.
      setTimeout(() => reply({}));
    } else {
      reply({ names: namesAt(global, request.path) });
    }
  }
}
