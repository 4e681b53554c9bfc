/** Sends queries and commands to other programs through the accessibility API, each bounded by a deadline. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError, hasCode, NoAnswer } from "../../core/errors.ts";
import type { Point, Rect } from "../../core/geometry.ts";
import { asElements, decode, Pool, type Ref, type Value } from "./pool.ts";
import { isRunning, programOf } from "./processes.ts";
import { requireAccessibility } from "./rights.ts";
import { AX_ERROR, services } from "./symbols.ts";

/** An action that opens a dialog or a menu may answer only when that closes. */
const ACTION_TIMEOUT_MS = 1000;
/** A timeout of zero would mean the system's own, which is six seconds. */
const MIN_TIMEOUT_MS = 1;
const MAX_TIMEOUT_MS = 3_600_000;

export const FRAME = ["AXPosition", "AXSize"] as const;

/** Returns the frame in points. */
export function frameOf(
  { AXPosition: position, AXSize: size }: Record<typeof FRAME[number], Value>,
): Rect | undefined {
  if (!Array.isArray(position) || !Array.isArray(size)) return undefined;
  const [x, y, width, height] = [...position, ...size] as number[];
  return { x, y, width, height };
}

export function pidOf(element: Ref): number {
  const pid = new Int32Array(1);
  services().AXUIElementGetPid(element, pid);
  return pid[0];
}

/** Runs `read`, and returns `undefined` if its element no longer exists. */
export function ignoreGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!hasCode(error, "gone")) throw error;
  }
}

/** Runs `read`, and returns `undefined` if its element no longer exists or the program does not answer. */
export function ifAnswered<T>(read: () => T): T | undefined {
  try {
    return ignoreGone(read);
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
  }
}

/** A client of the accessibility API. As a pool, it owns every reply and the elements in the reply. */
export class Ax extends Pool {
  readonly system: Ref;
  readonly #lists = new Map<string, Ref>();

  constructor(readonly deadline: Deadline) {
    requireAccessibility();
    super();
    this.system = this.ownCreated(services().AXUIElementCreateSystemWide());
  }

  app(pid: number): Ref {
    return this.ownCreated(services().AXUIElementCreateApplication(pid));
  }

  /** Reads several attributes in one message. An attribute that the element lacks is `undefined`. */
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
    this.query(
      element,
      () => services().AXUIElementGetAttributeValueCount(element, this.string(name), count),
    );
    return Number(count[0]);
  }

  /** Reads part of an attribute that is a list of elements. `from` must lie inside the list. */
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

  isSettable(element: Ref, name: string): boolean {
    const answer = new Uint8Array(1);
    this.query(element, () => services().AXUIElementIsAttributeSettable(element, this.string(name), answer));
    return answer[0] !== 0;
  }

  actions(element: Ref): Value[] {
    const names = this.#copy(element, (out) => services().AXUIElementCopyActionNames(element, out));
    return Array.isArray(names) ? names : [];
  }

  /**
   * Returns the element that a click would reach. `scope` is a program or the system, and the unit is points.
   */
  elementAt(scope: Ref, { x, y }: Point): Ref | undefined {
    return this.ownCopied((out) =>
      this.query(scope, () => services().AXUIElementCopyElementAtPosition(scope, x, y, out))
    ) ?? undefined;
  }

  /** Returns the window server's number for a window element, or 0 if it has none. */
  windowNumber(element: Ref): number {
    const number = new Uint32Array(1);
    this.query(element, () => services()._AXUIElementGetWindow(element, number));
    return number[0];
  }

  set(element: Ref, name: string, value: Ref): boolean {
    return this.#command(
      element,
      () => services().AXUIElementSetAttributeValue(element, this.string(name), value),
    );
  }

  perform(element: Ref, action: string): boolean {
    return this.#command(element, () => services().AXUIElementPerformAction(element, this.string(action)));
  }

  /** Sends a message that changes nothing. Returns false if the program does not support it. */
  query(element: Ref, send: () => number): boolean {
    const status = this.#send(element, MAX_TIMEOUT_MS, send);
    if (status === AX_ERROR.cannotComplete) throw this.#noAnswerError(element);
    return status === 0;
  }

  #copy(element: Ref, copy: (out: BigUint64Array<ArrayBuffer>) => number): Value {
    return decode(this.ownCopied((out) => this.query(element, () => copy(out))));
  }

  /**
   * Sends a message that changes something. It is never sent again, since it may have taken effect without an
   * answer.
   */
  #command(element: Ref, send: () => number): boolean {
    const pid = pidOf(element);
    // Only a program that has just answered can be assumed to receive the command.
    this.get(element, "AXRole");
    const status = this.#send(element, ACTION_TIMEOUT_MS, send);
    if (status !== AX_ERROR.cannotComplete) return status === 0;
    if (ifAnswered(() => this.get(this.app(pid), "AXRole")) || !isRunning(pid)) return true;
    throw new AgentError({
      goal: "confirm the action",
      found: `${programOf(pid).names[0]} has not answered since it was sent`,
      hint: "Look before you repeat it.",
    });
  }

  #send(element: Ref, maxMs: number, send: () => number): number {
    this.deadline.signal.throwIfAborted();
    const ms = Math.min(maxMs, this.deadline.remaining());
    if (!ms) throw this.#noAnswerError(element);
    // A timeout on the system-wide element applies to every element that this process uses.
    services().AXUIElementSetMessagingTimeout(this.system, Math.max(MIN_TIMEOUT_MS, ms) / 1000);
    const status = send();
    if (status === AX_ERROR.disabled) requireAccessibility();
    if (status === AX_ERROR.invalidElement) {
      throw new AgentError({ goal: "reach the element", found: "it has gone", code: "gone" });
    }
    return status;
  }

  #noAnswerError(element: Ref): AgentError {
    const pid = element === this.system ? 0 : pidOf(element);
    if (pid && !isRunning(pid)) {
      return new AgentError({ goal: "reach the element", found: "its program has exited", code: "gone" });
    }
    const name = pid ? programOf(pid).names[0] : undefined;
    return new NoAnswer(`${name || "a program"} does not answer; it may be stopped or busy`);
  }
}
