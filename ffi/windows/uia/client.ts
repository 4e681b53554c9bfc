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
  noAnswerError,
  unlessRefused,
} from "./com.ts";
import { ENUM, PROPERTY } from "./constants.ts";
import { CLSID, IID } from "./interfaces.ts";
import { CACHED, type Facts, factsOf, type Property, type Remote } from "./node.ts";
import { ole } from "./symbols.ts";
import { booleanVariant } from "./variant.ts";

export type Request = Com<"IUIAutomationCacheRequest">;
type Condition = Com<"IUnknown">;

/** The system refuses a timeout below `min`. */
const TIMEOUT_MS = { min: 50, max: 600_000 };

/** Runs `work`, and returns `undefined` if its element no longer exists. */
export function ignoreGone<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!hasCode(error, "gone")) throw error;
  }
}

export class Client implements Disposable {
  readonly #references: DisposableStack;
  readonly api: Com<"IUIAutomation2">;
  readonly walker: Com<"IUIAutomationTreeWalker">;
  /** The cache request for one element. */
  readonly single: Request;
  /** The cache request for an element and all its descendants, unless the system refuses that. */
  readonly subtree?: Request;
  /** Matches lists, trees and grids, which may have any number of items. Wine refuses this condition too. */
  readonly collection?: Condition;
  readonly onScreen: Condition;

  constructor() {
    usePhysicalPixels();
    // Deno's other threads join this apartment implicitly and may still be in a call when we close, so COM is
    // never uninitialised.
    check(ole().CoInitializeEx(null, ENUM.COINIT_MULTITHREADED), "CoInitializeEx");
    const out = new BigUint64Array(1);
    const [clsid, iid] = [guid(CLSID.CUIAutomation8), guid(IID.IUIAutomation2)];
    check(ole().CoCreateInstance(clsid, null, ENUM.CLSCTX_INPROC_SERVER, iid, out), "CoCreateInstance");
    using references = new DisposableStack();
    this.api = references.use(adopt("IUIAutomation2", out)!);
    const make = <I extends Interface>(
      type: I,
      method: Method<"IUIAutomation2">,
      ...args: Argument[]
    ): Com<I> => references.use(this.api.get(type, method, ...args)!);
    const where = (name: Property, value: boolean): Condition =>
      make("IUnknown", "CreatePropertyCondition", PROPERTY[name], booleanVariant(value));
    const request = (scope: number): Request => {
      const created = make("IUIAutomationCacheRequest", "CreateCacheRequest");
      created.call("put_TreeScope", scope);
      for (const name of CACHED) created.call("AddProperty", PROPERTY[name]);
      return created;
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
    this.#references = references.move();
  }

  /** Sets the timeouts of the next requests so that they end by the deadline. Throws if it has passed. */
  applyDeadline(deadline: Deadline): void {
    deadline.signal.throwIfAborted();
    if (!deadline.remaining()) throw noAnswerError();
    const ms = Math.min(Math.max(Math.ceil(deadline.remaining()), TIMEOUT_MS.min), TIMEOUT_MS.max);
    unlessRefused(() => {
      this.api.call("put_ConnectionTimeout", ms);
      this.api.call("put_TransactionTimeout", ms);
    });
  }

  /** Returns a new reference to the element, with current values of the properties in the request. */
  refresh(remote: Remote, request: Request = this.single): Remote | undefined {
    return remote.get("IUIAutomationElement", "BuildUpdatedCache", request);
  }

  /** Returns `undefined` if the element is gone, which some programs report as an ordinary failure. */
  currentFacts(remote: Remote): Facts | undefined {
    using fresh = ignoreGone(() => unlessRefused(() => this.refresh(remote)));
    return fresh && factsOf(fresh);
  }

  [Symbol.dispose](): void {
    this.#references.dispose();
  }
}
