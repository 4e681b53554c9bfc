/** Questions and orders to other programs through the accessibility API, each bounded by a deadline. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError, hasCode, NoAnswer } from "../../core/errors.ts";
import type { Point, Rect } from "../../core/geometry.ts";
import { asElements, decode, Pool, type Ref, type Value } from "./pool.ts";
import { isRunning, programOf } from "./processes.ts";
import { needAccessibility } from "./rights.ts";
import { AX_ERROR, services } from "./symbols.ts";

/** An action that opens a dialog or a menu may answer only when that closes. */
const ACTION_MS = 1000;
/** A timeout of zero would mean the system's own, which is six seconds. */
const MIN_MS = 1;
const MAX_MS = 3_600_000;

export const FRAME = ["AXPosition", "AXSize"] as const;

/** In points. */
export function frameOf(
  { AXPosition: at, AXSize: size }: Record<typeof FRAME[number], Value>,
): Rect | undefined {
  if (!Array.isArray(at) || !Array.isArray(size)) return undefined;
  const [x, y, width, height] = [...at, ...size] as number[];
  return { x, y, width, height };
}

export function pidOf(element: Ref): number {
  const pid = new Int32Array(1);
  services().AXUIElementGetPid(element, pid);
  return pid[0];
}

/** Gives `undefined` for a question about an element that no longer exists. */
export function ifThere<T>(ask: () => T): T | undefined {
  try {
    return ask();
  } catch (error) {
    if (!hasCode(error, "gone")) throw error;
  }
}

/** The same, and also where the program does not answer. */
export function ifAnswered<T>(ask: () => T): T | undefined {
  try {
    return ifThere(ask);
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
  }
}

/** It owns every reply, and so every element that came in one. */
export class Ax extends Pool {
  readonly system: Ref;
  readonly #lists = new Map<string, Ref>();

  constructor(readonly deadline: Deadline) {
    needAccessibility();
    super();
    this.system = this.created(services().AXUIElementCreateSystemWide());
  }

  app(pid: number): Ref {
    return this.created(services().AXUIElementCreateApplication(pid));
  }

  /** Several attributes in one message. One that the element lacks is `undefined`. */
  read<const Name extends string>(element: Ref, ...names: Name[]): Record<Name, Value> {
    const list = this.#lists.get(names.join()) ?? this.strings(names);
    this.#lists.set(names.join(), list);
    const values = this.#copy(
      element,
      (out) => services().AXUIElementCopyMultipleAttributeValues(element, list, 0, out),
    );
    const slots = Array.isArray(values) ? values : [];
    return Object.fromEntries(names.map((name, index) => [name, slots[index]])) as Record<Name, Value>;
  }

  get(element: Ref, name: string): Value {
    return this.read(element, name)[name];
  }

  frame(element: Ref): Rect | undefined {
    return frameOf(this.read(element, ...FRAME));
  }

  count(element: Ref, name: string): number {
    const count = new BigInt64Array(1);
    this.ask(element, () => services().AXUIElementGetAttributeValueCount(element, this.string(name), count));
    return Number(count[0]);
  }

  /** A part of a list of elements, which must start inside it. */
  slice(element: Ref, name: string, from: number, count: number): Ref[] {
    if (count <= 0) return [];
    return asElements(
      this.#copy(element, (out) =>
        services().AXUIElementCopyAttributeValues(
          element,
          this.string(name),
          BigInt(from),
          BigInt(count),
          out,
        )),
    );
  }

  settable(element: Ref, name: string): boolean {
    const answer = new Uint8Array(1);
    this.ask(element, () => services().AXUIElementIsAttributeSettable(element, this.string(name), answer));
    return answer[0] !== 0;
  }

  actions(element: Ref): Value[] {
    const names = this.#copy(element, (out) => services().AXUIElementCopyActionNames(element, out));
    return Array.isArray(names) ? names : [];
  }

  /** What a click would reach, in one program or on the whole system. The point is in points. */
  at(scope: Ref, { x, y }: Point): Ref | undefined {
    return this.copied((out) =>
      this.ask(scope, () => services().AXUIElementCopyElementAtPosition(scope, x, y, out))
    ) ?? undefined;
  }

  /** Zero if it has none. */
  windowNumber(element: Ref): number {
    const number = new Uint32Array(1);
    this.ask(element, () => services()._AXUIElementGetWindow(element, number));
    return number[0];
  }

  set(element: Ref, name: string, value: Ref): boolean {
    return this.#order(
      element,
      () => services().AXUIElementSetAttributeValue(element, this.string(name), value),
    );
  }

  perform(element: Ref, action: string): boolean {
    return this.#order(element, () => services().AXUIElementPerformAction(element, this.string(action)));
  }

  /** Sends a message that changes nothing. False if the program does not support it. */
  ask(element: Ref, send: () => number): boolean {
    const status = this.#send(element, MAX_MS, send);
    if (status === AX_ERROR.cannotComplete) throw this.#silence(element);
    return status === 0;
  }

  #copy(element: Ref, copy: (out: BigUint64Array<ArrayBuffer>) => number): Value {
    return decode(this.copied((out) => this.ask(element, () => copy(out))));
  }

  /** An order that gets no answer may still have been carried out, so it is never sent again. */
  #order(element: Ref, send: () => number): boolean {
    const pid = pidOf(element);
    // Only a program that listens just before can be taken to have received it.
    this.get(element, "AXRole");
    const status = this.#send(element, ACTION_MS, send);
    if (status !== AX_ERROR.cannotComplete) return status === 0;
    if (ifAnswered(() => this.get(this.app(pid), "AXRole")) || !isRunning(pid)) return true;
    throw new AgentError({
      goal: "confirm the action",
      found: `${programOf(pid).names[0]} has not answered since it was sent`,
      hint: "Look before you repeat it.",
    });
  }

  #send(element: Ref, mostMs: number, send: () => number): number {
    this.deadline.signal.throwIfAborted();
    const ms = Math.min(mostMs, this.deadline.remaining());
    if (!ms) throw this.#silence(element);
    // Set on the system's element, it holds for every element of this process.
    services().AXUIElementSetMessagingTimeout(this.system, Math.max(MIN_MS, ms) / 1000);
    const status = send();
    if (status === AX_ERROR.disabled) needAccessibility();
    if (status === AX_ERROR.invalidElement) {
      throw new AgentError({ goal: "reach the element", found: "it has gone", code: "gone" });
    }
    return status;
  }

  #silence(element: Ref): AgentError {
    const pid = element === this.system ? 0 : pidOf(element);
    if (pid && !isRunning(pid)) {
      return new AgentError({ goal: "reach the element", found: "its program has exited", code: "gone" });
    }
    return new NoAnswer(
      `${pid && programOf(pid).names[0] || "a program"} does not answer; it may be stopped or busy`,
    );
  }
}
