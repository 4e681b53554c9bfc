/** The connection to UI Automation, with the requests and conditions that all calls share. */
import type { Deadline } from "../../../core/deadline.ts";
import { hasCode } from "../../../core/errors.ts";
import { usePhysicalPixels } from "../screen.ts";
import {
  adopt,
  type Argument,
  check,
  type Com,
  guid,
  type Interface,
  type Method,
  silent,
  unlessRefused,
} from "./com.ts";
import { ENUM, PROPERTY } from "./constants.ts";
import { CLSID, IID } from "./interfaces.ts";
import { CACHED, type Facts, factsOf, type Property, type Remote } from "./node.ts";
import { ole } from "./symbols.ts";
import { booleanVariant } from "./variant.ts";

export type Request = Com<"IUIAutomationCacheRequest">;
type Condition = Com<"IUnknown">;

/** The system refuses a shorter timeout than the first. */
const TIMEOUT_MS = { least: 50, most: 600_000 };

/** Gives `undefined` for work whose element no longer exists. */
export function ifThere<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!hasCode(error, "gone")) throw error;
  }
}

export class Client implements Disposable {
  readonly #held: DisposableStack;
  readonly api: Com<"IUIAutomation2">;
  readonly walker: Com<"IUIAutomationTreeWalker">;
  /** For one element. */
  readonly single: Request;
  /** For an element with all below it, unless the system refuses that. */
  readonly subtree?: Request;
  /** Matches lists, trees and grids, which may have any number of items. Wine refuses it too. */
  readonly collection?: Condition;
  readonly onScreen: Condition;

  constructor() {
    usePhysicalPixels();
    // Deno's other threads join this apartment unasked, and may still be in a call when we close. So it stays.
    check(ole().CoInitializeEx(null, ENUM.COINIT_MULTITHREADED), "CoInitializeEx");
    const out = new BigUint64Array(1);
    const [clsid, iid] = [guid(CLSID.CUIAutomation8), guid(IID.IUIAutomation2)];
    check(ole().CoCreateInstance(clsid, null, ENUM.CLSCTX_INPROC_SERVER, iid, out), "CoCreateInstance");
    using held = new DisposableStack();
    this.api = held.use(adopt("IUIAutomation2", out)!);
    const make = <I extends Interface>(
      type: I,
      method: Method<"IUIAutomation2">,
      ...args: Argument[]
    ): Com<I> => held.use(this.api.get(type, method, ...args)!);
    const where = (name: Property, value: boolean): Condition =>
      make("IUnknown", "CreatePropertyCondition", PROPERTY[name], booleanVariant(value));
    const request = (scope: number): Request => {
      const made = make("IUIAutomationCacheRequest", "CreateCacheRequest");
      made.call("put_TreeScope", scope);
      for (const name of CACHED) made.call("AddProperty", PROPERTY[name]);
      return made;
    };
    this.single = request(ENUM.TreeScope_Element);
    this.subtree = unlessRefused(() => request(ENUM.TreeScope_Subtree));
    // Wine, which refuses subtrees, also walks only the raw view.
    const view = make("IUnknown", this.subtree ? "get_ControlViewCondition" : "CreateTrueCondition");
    this.single.call("put_TreeFilter", view);
    this.walker = make("IUIAutomationTreeWalker", "CreateTreeWalker", view);
    this.collection = unlessRefused(() =>
      make(
        "IUnknown",
        "CreateOrCondition",
        where("IsGridPatternAvailable", true),
        where("IsSelectionPatternAvailable", true),
      )
    );
    this.onScreen = where("IsOffscreen", false);
    this.#held = held.move();
  }

  /** Makes the next requests end by the deadline. Throws if that has passed. */
  limit(deadline: Deadline): void {
    deadline.signal.throwIfAborted();
    if (!deadline.remaining()) throw silent();
    const ms = Math.min(Math.max(Math.ceil(deadline.remaining()), TIMEOUT_MS.least), TIMEOUT_MS.most);
    unlessRefused(() => {
      this.api.call("put_ConnectionTimeout", ms);
      this.api.call("put_TransactionTimeout", ms);
    });
  }

  /** A new reference to the element, with what the request asks for as it is now. */
  refresh(remote: Remote, request: Request = this.single): Remote | undefined {
    return remote.get("IUIAutomationElement", "BuildUpdatedCache", request);
  }

  /** `undefined` if the element is gone. Some programs tell that by a plain failure. */
  factsNow(remote: Remote): Facts | undefined {
    using fresh = ifThere(() => unlessRefused(() => this.refresh(remote)));
    return fresh && factsOf(fresh);
  }

  [Symbol.dispose](): void {
    this.#held.dispose();
  }
}
