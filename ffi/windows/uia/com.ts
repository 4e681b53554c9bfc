/** Calls COM objects, and owns each reference to one. */
import { Buffer } from "node:buffer";
import { AgentError, NoAnswer } from "../../../core/errors.ts";
import { HRESULT } from "./constants.ts";
import { IID, METHODS, type Signature } from "./interfaces.ts";

export type Interface = keyof typeof METHODS;
export type Method<I extends Interface> = keyof typeof METHODS[I] & string;
export type Argument = number | bigint | ArrayBufferView | Deno.PointerValue | Com;

const GONE: number[] = [
  HRESULT.UIA_E_ELEMENTNOTAVAILABLE,
  HRESULT.RPC_E_SERVER_DIED,
  HRESULT.RPC_E_DISCONNECTED,
  HRESULT.CO_E_OBJNOTCONNECTED,
  HRESULT["HRESULT_FROM_WIN32(RPC_S_SERVER_UNAVAILABLE)"],
  HRESULT["HRESULT_FROM_WIN32(RPC_S_CALL_FAILED)"],
];

/** The program was in the middle of something else, and did not take the call. */
export const BUSY: number[] = [
  HRESULT.RPC_E_CALL_REJECTED,
  HRESULT.RPC_E_SERVERCALL_RETRYLATER,
  HRESULT.RPC_E_CANTCALLOUT_ININPUTSYNCCALL,
];
const MAX_ATTEMPTS = 3;
const BUSY_PAUSE_MS = 50;

export const isFailure = (result: number): boolean => result >= 0x80000000;
export const isGone = (result: number): boolean => GONE.includes(result);
export const hex = (result: number): string => `0x${result.toString(16)}`;
export const goneError = (): AgentError =>
  new AgentError({ goal: "reach the element", found: "it is gone", code: "gone" });
export const noAnswerError = (): NoAnswer => new NoAnswer("its program does not answer");

/** A call that the system or the program failed or does not support. */
export class Refusal extends AgentError {}

export function check(result: number, call: string): void {
  if (!isFailure(result)) return;
  if (isGone(result)) throw goneError();
  if (result === HRESULT.UIA_E_TIMEOUT || BUSY.includes(result)) throw noAnswerError();
  throw new Refusal({
    goal: "use UI Automation",
    found: `${call} gave ${hex(result)}`,
    hint: result === HRESULT.E_ACCESSDENIED
      ? "If the program runs as administrator, run agent so too."
      : "Try again, or work the program by sight.",
  });
}

/** Runs `work`, and returns `undefined` if it throws a `Refusal`. */
export function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

export function guid(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(Buffer.from(text.replaceAll("-", ""), "hex"));
  for (const [from, to] of [[0, 4], [4, 6], [6, 8]]) bytes.subarray(from, to).reverse();
  return bytes;
}

type Native = (...args: unknown[]) => number | Promise<number>;
/**
 * Bound functions, by signature and address. Binding is costly, and objects of one class share their
 * functions.
 */
const bound = new Map<Signature, Map<bigint, Native>>();

function bind(object: Deno.PointerObject, signature: Signature, nonblocking: boolean): Native {
  const [slot, ...parameters] = signature;
  const table = new Deno.UnsafePointerView(object).getPointer(0)!;
  const address = new Deno.UnsafePointerView(table).getBigUint64(slot * 8);
  if (!bound.has(signature)) bound.set(signature, new Map());
  const known = bound.get(signature)!;
  const key = nonblocking ? -address : address;
  if (!known.has(key)) {
    const native = new Deno.UnsafeFnPointer(
      Deno.UnsafePointer.create(address) as Deno.PointerObject<Deno.ForeignFunction>,
      { parameters: ["pointer", ...parameters], result: "u32", nonblocking } as Deno.ForeignFunction,
    );
    known.set(key, native.call.bind(native) as Native);
  }
  return known.get(key)!;
}

/** One reference to a COM object. Using a released reference throws the code "gone". */
export class Com<I extends Interface = Interface> implements Disposable {
  #pointer: Deno.PointerValue;

  /** Takes over a reference that the caller has. */
  constructor(readonly type: I, pointer: Deno.PointerObject) {
    this.#pointer = pointer;
  }

  get #live(): Deno.PointerObject {
    if (!this.#pointer) throw goneError();
    return this.#pointer;
  }

  #run(signature: Signature, args: Argument[], nonblocking = false): number | Promise<number> {
    const native = args.map((arg) => arg instanceof Com ? arg.#live : arg);
    return bind(this.#live, signature, nonblocking)(this.#live, ...native);
  }

  #signature(method: string): Signature {
    return (METHODS[this.type] as Record<string, Signature>)[method];
  }

  /**
   * Calls a method that changes nothing in the program. The call is repeated if the program is busy, or says that
   * the element is not available, as Qt does now and then of an element that is there.
   */
  call(method: Method<I>, ...args: Argument[]): void {
    for (let attempt = 1;; attempt++) {
      const result = this.#run(this.#signature(method), args) as number;
      const isBusy = BUSY.includes(result);
      const mayPass = isBusy || result === HRESULT.UIA_E_ELEMENTNOTAVAILABLE;
      if (!mayPass || attempt === MAX_ATTEMPTS) return check(result, method);
      if (isBusy) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, BUSY_PAUSE_MS);
    }
  }

  /** Calls a method whose last parameter receives an object. The caller owns the returned reference. */
  get<R extends Interface>(type: R, method: Method<I>, ...args: Argument[]): Com<R> | undefined {
    const out = new BigUint64Array(1);
    this.call(method, ...args, out);
    return adopt(type, out);
  }

  /**
   * Calls a method on another thread, and returns the HRESULT. Its objects stay referenced until it returns.
   */
  async callAsync(method: Method<I>, ...args: Argument[]): Promise<number> {
    using references = new DisposableStack();
    for (const arg of [this, ...args]) if (arg instanceof Com) references.use(arg.copy());
    // This keeps the buffers from being collected during the call.
    references.defer(() => void args.splice(0));
    return await this.#run(this.#signature(method), args, true);
  }

  copy(): Com<I> {
    this.#run(METHODS.IUnknown.AddRef, []);
    return new Com(this.type, this.#live);
  }

  [Symbol.dispose](): void {
    if (this.#pointer) this.#run(METHODS.IUnknown.Release, []);
    this.#pointer = null;
  }
}

export function adopt<I extends Interface>(type: I, [address]: BigUint64Array): Com<I> | undefined {
  return address ? new Com(type, Deno.UnsafePointer.create(address)!) : undefined;
}

/** Returns a new reference to a borrowed object, or `undefined` if the object lacks the interface. */
export function query<I extends Interface & keyof typeof IID>(
  object: Deno.PointerObject,
  type: I,
): Com<I> | undefined {
  const out = new BigUint64Array(1);
  const result = bind(object, METHODS.IUnknown.QueryInterface, false)(object, guid(IID[type]), out) as number;
  return isFailure(result) ? undefined : adopt(type, out);
}
